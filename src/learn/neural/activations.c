#include "kernels.h"

SS_VECTORIZED void ss_relu_forward(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] > 0 ? values[i] : 0;
    }
}

SS_VECTORIZED void ss_relu_backward(const float *out, float *d_values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        d_values[i] = out[i] > 0 ? d_values[i] : 0;
    }
}

SS_VECTORIZED void ss_sigmoid_forward(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = 1 / (1 + exponential(-values[i]));
    }
}

SS_VECTORIZED void ss_sigmoid_backward(const float *out, float *d_values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        d_values[i] *= out[i] * (1 - out[i]);
    }
}

SS_VECTORIZED void ss_dropout_apply(ss_dropout dropout, float *values, size_t count) {
    for (size_t i = 0; dropout.rate > 0 && i < count; i++) {
        values[i] *= dropout_factor(dropout, (uint32_t)i);
    }
}
