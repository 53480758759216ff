// Watches one series of feature windows, using only its past.
#pragma once

#include "smartscan/base/error.h"

typedef struct ss_detector ss_detector;

// `names` are the columns of each window. `model` is a file from `bgp train`, or NULL for the
// untrained rule; a column that it needs and `names` lacks is an error.
ss_detector *ss_detector_new(const char *const *names, size_t count, const char *model,
                             GError **error);
void ss_detector_free(ss_detector *detector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_detector, ss_detector_free)

typedef struct {
    bool alarm; // never while the baseline warms up
    double score;
    const double *deviations; // by column: robust z-scores, valid until the next step
    const bool *moved;        // by column: those that raised the alarm
} ss_detection;

// A value is NAN while the AS is absent; after the warm-up, that is the largest possible fall.
ss_detection ss_detector_step(ss_detector *detector, const double *values);
