#pragma once

#include "smartscan/learn/classifier.h"

typedef struct {
    double count, mean, variance;
} moments;

enum { BOTH_CLASSES = 2 };

// Of a column, over the rows whose label is `class`.
static inline moments moments_of(const ss_samples *samples, size_t column, int class) {
    moments found = {0};
    for (size_t row = 0; row < samples->rows; row++) {
        if (class == BOTH_CLASSES || samples->labels[row] == class) {
            double value = ss_samples_row(samples, row)[column], step = value - found.mean;
            found.mean += step / ++found.count;
            found.variance += step * (value - found.mean);
        }
    }
    found.variance /= found.count;
    return found;
}
