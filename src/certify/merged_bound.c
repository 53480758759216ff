#include "smartscan/certify/merged_bound.h"

#include "smartscan/certify/bounds.h"

#include <glib.h>
#include <math.h>

static const double MOST_STEPS = 1e9;
static const double RESCALE_AT = 1e100;

// From the generating function: n P(n) is the sum, over the scans and over j >= 1, of
// (unreached + 1) (1 - share)^j P(n - j). `tails` holds each scan's sum over j. P(0) can be far
// below the least double, so all terms are kept in units of exp(log_unit).
static uint64_t exact_percentile(const ss_control_count *counts, size_t size) {
    double *tails = g_new0(double, size);
    double log_unit = 0;
    for (size_t i = 0; i < size; i++) {
        log_unit += ((double)counts[i].unreached + 1) * log(counts[i].share);
    }
    double chance = 1;
    double total = 1;
    double goal = (1 - SS_RISK) * exp(-log_unit);
    uint64_t missing = 0;
    while (total < goal) {
        double sum = 0;
        for (size_t i = 0; i < size; i++) {
            tails[i] = (1 - counts[i].share) * (tails[i] + chance);
            sum += ((double)counts[i].unreached + 1) * tails[i];
        }
        chance = sum / (double)++missing;
        total += chance;
        if (total > RESCALE_AT) {
            for (size_t i = 0; i < size; i++) {
                tails[i] /= total;
            }
            log_unit += log(total);
            goal = (1 - SS_RISK) * exp(-log_unit);
            chance /= total;
            total = 1;
        }
    }
    g_free(tails);
    return missing;
}

uint64_t ss_merged_missing_bound(const ss_control_count *counts, size_t size) {
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < size; i++) {
        double own = ((double)counts[i].unreached + 1) * (1 - counts[i].share) / counts[i].share;
        mean += own;
        variance += own / counts[i].share;
    }
    // Cantelli's inequality: never below the percentile, and close to it for sums this large.
    double at_most = ceil(mean + sqrt(variance * (1 - SS_RISK) / SS_RISK));
    bool is_close = at_most < 1.001 * mean;
    return is_close || at_most * (double)size > MOST_STEPS ? (uint64_t)fmin(at_most, 0x1p63)
                                                           : exact_percentile(counts, size);
}
