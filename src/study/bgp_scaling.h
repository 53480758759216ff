#pragma once

#include "smartscan/learn/classifier.h"

// A column's mean and standard deviation over the first rows, where the AS is present.
typedef struct {
    double mean, deviation;
} z_scale;

z_scale z_scale_of(const ss_samples *raw, size_t column, size_t rows);
// An absent AS has fallen as far as a z-score goes.
double z_score(z_scale scale, double value);

// These leave out the warm-up. The causal z-scores are the detector's.
ss_samples *scale_by_whole_event(const ss_samples *raw);
ss_samples *scale_causally(const ss_samples *raw);
