#include "smartscan/certify/bounds.h"

#include <math.h>

static double log_factorial(double n) {
    int sign;
    return lgamma_r(n + 1, &sign);
}

// The chance of at most `k` successes in `n` trials, for `k` below the mean: the terms then only
// shrink on the way down, and the sum can end early.
static double binomial_lower_tail(double k, double n, double p) {
    double term = exp(log_factorial(n) - log_factorial(k) - log_factorial(n - k) + k * log(p) +
                      (n - k) * log1p(-p));
    double sum = 0;
    for (; k >= 0 && term > sum * 1e-12; k--) {
        sum += term;
        term *= k * (1 - p) / ((n - k + 1) * p);
    }
    return sum;
}

// At most m are missing if the last m + k + 1 responders hold more than k of the sample.
double ss_missing_cdf(uint64_t missing, uint64_t unreached, double share) {
    if (share >= 1 || share <= 0) {
        return share >= 1;
    }
    double k = (double)unreached;
    double n = (double)missing + k + 1;
    return k < n * share ? 1 - binomial_lower_tail(k, n, share)
                         : binomial_lower_tail((double)missing, n, 1 - share);
}

uint64_t ss_missing_bound(uint64_t unreached, double share) {
    uint64_t low = 0;
    uint64_t high = (uint64_t)((2 * (double)unreached + 4) / share);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (ss_missing_cdf(middle, unreached, share) >= 1 - SS_RISK) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

bool ss_may_stop(double found, uint64_t unreached, double share, double tpr) {
    double allowed = floor(found * (1 - tpr) / tpr);
    double expected = (double)unreached * (1 - share) / share;
    return allowed >= 1 && allowed >= expected &&
           ss_missing_cdf((uint64_t)allowed, unreached, share) >= 1 - SS_RISK;
}

// The smallest share at which a scan may stop with `unreached` left.
static double least_share(double found, uint64_t unreached, double tpr) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < 30; step++) {
        double middle = (low + high) / 2;
        *(ss_may_stop(found, unreached, middle, tpr) ? &high : &low) = middle;
    }
    return high;
}

// The scan stops at the sample's (unreached+1)-th responder from the end. How many responders lie
// beyond that one is close to a gamma variable, taken here at five quantiles (Wilson-Hilferty).
static double expected_probes(const ss_forecast *forecast, double pairs, uint64_t unreached,
                              double share) {
    static const double NORMAL_QUANTILES[] = {-1.2816, -0.5244, 0, 0.5244, 1.2816};
    double shape = (double)unreached + 1;
    double planned = 0;
    for (int i = 0; i < 5; i++) {
        double gamma = shape * pow(1 - 1 / (9 * shape) + NORMAL_QUANTILES[i] / sqrt(9 * shape), 3);
        planned += ss_forecast_probes(forecast, gamma / share / forecast->responders) / 5;
    }
    return planned + share * (pairs - planned);
}

double ss_best_share(const ss_forecast *forecast, double pairs, double tpr, double least,
                     double most) {
    double best_share = 0;
    double best_probes = pairs;
    for (uint64_t unreached = 0;; unreached += 1 + unreached / 8) {
        // With none to spare, a sample that is a little too small can never stop the scan.
        double found =
            fmax(forecast->responders_at_least, unreached > 2 ? forecast->responders * tpr : 0);
        double share = fmax(least, least_share(found, unreached, tpr));
        if (share > most || share >= 1) {
            return best_share;
        }
        double probes = expected_probes(forecast, pairs, unreached, share);
        if (probes < best_probes) {
            best_probes = probes;
            best_share = share;
        }
    }
}
