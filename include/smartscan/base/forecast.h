// What a planner expects the rest of a scan to cost. It sizes the control sample, so a wrong
// forecast costs probes and nothing else.
#pragma once

#include <stddef.h>

enum { SS_FORECAST_STEPS = 32 };

typedef struct {
    double responders;
    double responders_at_least;
    // The pairs probed, in all, once the share of responders still missing is 2^(-step/2).
    double probes[SS_FORECAST_STEPS];
} ss_forecast;

// Pairs that are probed together, and the responders expected among them.
typedef struct {
    double pairs, responders;
} ss_band;

// Sets `probes` from bands in probing order; the first may stand for all that is already done.
void ss_forecast_set_curve(ss_forecast *forecast, const ss_band *bands, size_t count);

double ss_forecast_probes(const ss_forecast *forecast, double missing_share);
