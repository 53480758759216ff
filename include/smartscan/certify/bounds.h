// The statistics of a control sample. With `unreached` responders of a sample of share `share`
// not yet reached by the planner, the number still missing is negative binomial.
#pragma once

#include "smartscan/base/forecast.h"

#include <stdbool.h>
#include <stdint.h>

// The chance that a bound fails.
#define SS_RISK 0.05

// The chance that at most `missing` responders are missing.
double ss_missing_cdf(uint64_t missing, uint64_t unreached, double share);

// The 95th percentile of the number missing.
uint64_t ss_missing_bound(uint64_t unreached, double share);

// Whether that percentile is small enough for a recall of `tpr`.
bool ss_may_stop(double found, uint64_t unreached, double share, double tpr);

// The share between `least` and `most` that makes a scan of `pairs` cheapest, or 0 when probing
// everything is cheaper or there are too few responders to certify.
double ss_best_share(const ss_forecast *forecast, double pairs, double tpr, double least,
                     double most);
