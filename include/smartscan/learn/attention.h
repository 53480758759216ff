// Multi-head attention, without its projections. Each query names the rows that it attends to, so
// that sequences with a common beginning can share rows, and earlier rows serve as a cache.
#pragma once

#include "smartscan/learn/neural.h"

enum { SS_MOST_HEADS = 16, SS_MOST_KEYS = 16, SS_SHARES = SS_MOST_KEYS * SS_MOST_HEADS };

typedef struct {
    uint32_t count;
    uint32_t rows[SS_MOST_KEYS];
} ss_keys;

// All arrays come from ss_floats_new. Column c belongs to head c % heads.
typedef struct {
    size_t width, heads;
    float *queries;
    float *pairs;  // each row is a key and then a value
    float *shares; // the softmax: for each query, SS_MOST_KEYS rows of SS_MOST_HEADS
    float *out;
} ss_attention;

void ss_attention_forward(const ss_attention *attention, const ss_keys *keys, size_t rows,
                          ss_dropout dropout);
// Sets `d_queries`, and adds to `d_pairs`.
void ss_attention_backward(const ss_attention *attention, const ss_keys *keys, size_t rows,
                           ss_dropout dropout, const float *d_out, float *d_queries,
                           float *d_pairs);
