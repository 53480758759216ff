// Arithmetic that the layers' loops inline, written so that it vectorises.
#pragma once

#include "smartscan/base/vectorize.h"
#include "smartscan/learn/neural.h"

#include <string.h>

typedef float eight_floats __attribute__((vector_size(32), aligned(4), may_alias));

SS_INLINE float dot(const float *a, const float *b, size_t count) {
    eight_floats sums = {0};
    size_t whole = count / 8 * 8;
    for (size_t i = 0; i < whole; i += 8) {
        sums += *(const eight_floats *)(a + i) * *(const eight_floats *)(b + i);
    }
    float sum =
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (size_t i = whole; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

SS_INLINE void add_scaled(float *restrict sum, float factor, const float *restrict values,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        sum[i] += factor * values[i];
    }
}

// Within 1e-5 of e^x. The limits keep products of the result away from subnormal numbers.
SS_INLINE float exponential(float x) {
    x = x > -40.0F ? x : -40.0F;
    x = x < 40.0F ? x : 40.0F;
    int32_t biased_power = (int32_t)(x * (float)(1 / G_LN2) + 127.5F);
    float rest = x - (float)(biased_power - 127) * (float)G_LN2;
    float series = 1.0F / 24 + rest * (1.0F / 120 + rest * (1.0F / 720));
    series = 1 + rest * (1 + rest * (0.5F + rest * (1.0F / 6 + rest * series)));
    union {
        int32_t bits;
        float value;
    } power = {biased_power << 23};
    return series * power.value;
}

// 0 for a dropped value, and otherwise what keeps the mean.
SS_INLINE float dropout_factor(ss_dropout dropout, uint32_t index) {
    uint32_t x = index * 0x9e3779b9U + dropout.key;
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return (int32_t)(x >> 8) < (int32_t)(dropout.rate * 0x1p24F) ? 0 : 1 / (1 - dropout.rate);
}
