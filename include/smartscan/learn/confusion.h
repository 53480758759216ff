// How well a two-class decision did. A measure that the counts do not define is NAN.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    size_t counts[2][2]; // by label, then by decision
} ss_confusion;

double ss_accuracy(const ss_confusion *confusion);
double ss_recall(const ss_confusion *confusion);
double ss_precision(const ss_confusion *confusion);
double ss_false_alarm_rate(const ss_confusion *confusion);
// The mean of both classes' recalls.
double ss_balanced_accuracy(const ss_confusion *confusion);
double ss_f1(const ss_confusion *confusion);

// Returns the area under the ROC curve. Appends the curve's corners to two GArrays of double,
// unless they are NULL.
double ss_roc(const double *scores, const bool *labels, size_t count, GArray *false_rates,
              GArray *true_rates);
