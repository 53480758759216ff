// Layers of neural networks, and Adam. Matrices are floats, row after row, one row per example.
// All of a network's weights lie in one array, and a layer only records where its own begin.
// Every backward function adds to `gradient`, which is laid out as the weights are.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>

// Call before anything else here, while no other thread reads the environment. Loads OpenBLAS
// without its threads; layers may then run on any number of the caller's.
bool ss_neural_load(GError **error);

// Zeroed, aligned for vectors, and with slack at the end that layers may read.
float *ss_floats_new(size_t count);
void ss_floats_free(float *floats);

// out (rows by columns) = a b + keep * out, where a and b share a side of length `inner`.
typedef struct {
    const float *cells;
    size_t stride;
    bool transposed;
} ss_factor;
void ss_multiply(ss_factor a, ss_factor b, size_t rows, size_t inner, size_t columns, float keep,
                 float *out, size_t out_stride);

// Makes room for `count` weights in a network of `*size`, and returns where they begin.
size_t ss_weights_reserve(size_t *size, size_t count);
// Xavier's uniform start, for a matrix whose rows are `stride` apart.
void ss_weights_randomize(float *matrix, size_t rows, size_t columns, size_t stride, uint64_t key);

typedef struct {
    size_t inputs, outputs;
    size_t matrix, bias; // the matrix has a row for each output
} ss_dense;

ss_dense ss_dense_make(size_t *size, size_t inputs, size_t outputs);
void ss_dense_randomize(const ss_dense *layer, float *weights, uint64_t key);
void ss_dense_forward(const ss_dense *layer, const float *weights, size_t rows, const float *in,
                      float *out);
// Adds to `d_in`, unless that is NULL.
void ss_dense_backward(const ss_dense *layer, const float *weights, float *gradient, size_t rows,
                       const float *in, const float *d_out, float *d_in);

// These work in place. A backward one takes the forward one's result.
void ss_relu_forward(float *values, size_t count);
void ss_relu_backward(const float *out, float *d_values, size_t count);
void ss_sigmoid_forward(float *values, size_t count);
void ss_sigmoid_backward(const float *out, float *d_values, size_t count);

// A key decides which values are dropped, so the backward pass is the same call.
typedef struct {
    float rate;
    uint32_t key;
} ss_dropout;
void ss_dropout_apply(ss_dropout dropout, float *values, size_t count);

// Layer normalisation.
typedef struct {
    size_t width;
    size_t gain, bias;
} ss_norm;

ss_norm ss_norm_make(size_t *size, size_t width);
void ss_norm_reset(const ss_norm *layer, float *weights);
// Standardises `values` in place, and keeps each row's factor in `scales`.
void ss_norm_forward(const ss_norm *layer, const float *weights, size_t rows, float *values,
                     float *scales, float *out);
void ss_norm_backward(const ss_norm *layer, const float *weights, float *gradient, size_t rows,
                      const float *values, const float *scales, float *d_values);

// Losses of one row. The cross entropy of softmax(logits) against `targets`, which need not sum to
// 1; it replaces the logits with their gradient.
double ss_softmax_loss(float *logits, const float *targets, size_t count);
// `weight` times (1 - cosine), for a `target` of length 1. Adds the gradient to `d_values`.
double ss_cosine_loss(const float *values, const float *target, size_t count, float weight,
                      float *d_values);

float ss_dot(const float *a, const float *b, size_t count);
void ss_floats_add(float *sum, const float *values, size_t count);

typedef struct {
    float beta1, beta2, epsilon;
    float *mean, *square; // the caller's, as long as the weights; zero at first
} ss_adam;

// `step` counts from 1. Clears the gradient.
void ss_adam_step(const ss_adam *adam, uint64_t step, double rate, size_t count, float *weights,
                  float *gradient);
