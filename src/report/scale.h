// An axis fitted to its data: where each value lies, and where the ticks are.
#pragma once

#include "plot.h"

typedef struct {
    double value;
    char *label;
} ss_tick;

// Start with {.axis = ...}, include the data, then fit.
typedef struct {
    const ss_axis *axis;
    bool has_data, fractional;
    double least, most;
    size_t categories;
    GArray *ticks; // of ss_tick, ascending
} ss_scale;

// False for a gap: NAN, infinity, or a value that has no logarithm where one is needed.
bool ss_scale_accepts(const ss_scale *scale, double value);
void ss_scale_include(ss_scale *scale, double value);

typedef enum {
    SS_FIT_PADDED,    // leaves room for markers
    SS_FIT_FROM_ZERO, // for the length of bars
    SS_FIT_TIGHT,
} ss_fit;

void ss_scale_fit(ss_scale *scale, ss_fit fit);
void ss_scale_clear(ss_scale *scale);

// 0 at the least value and 1 at the most.
double ss_scale_position(const ss_scale *scale, double value);
bool ss_scale_shows(const ss_scale *scale, double value);
