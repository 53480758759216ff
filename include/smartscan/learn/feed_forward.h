// A Transformer's dense, ReLU, dropout and dense, fused. Most hidden units are silent, and only the
// first of the six matrix products has to look at those.
#pragma once

#include "smartscan/learn/neural.h"

enum { SS_MOST_WIDTH = 112 };

typedef struct {
    size_t width, hidden;
    // Both matrices have a row for each hidden unit, padded with zeros to SS_MOST_WIDTH.
    size_t first, first_bias, second, second_bias;
} ss_feed_forward;

// The units that fired in a forward pass.
typedef struct {
    uint16_t *counts;
    uint8_t *units;
    float *values;
} ss_activity;

ss_activity ss_activity_new(const ss_feed_forward *layer, size_t rows);
void ss_activity_clear(ss_activity *activity);

ss_feed_forward ss_feed_forward_make(size_t *size, size_t width, size_t hidden);
void ss_feed_forward_randomize(const ss_feed_forward *layer, float *weights, uint64_t key);
// `activity` may be NULL, when no backward pass follows.
void ss_feed_forward_forward(const ss_feed_forward *layer, const float *weights, size_t rows,
                             const float *in, ss_dropout dropout, const ss_activity *activity,
                             float *out);
// Adds to `d_in`.
void ss_feed_forward_backward(const ss_feed_forward *layer, const float *weights, float *gradient,
                              size_t rows, const float *in, ss_dropout dropout,
                              const ss_activity *activity, const float *d_out, float *d_in);
