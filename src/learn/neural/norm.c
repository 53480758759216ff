#include "kernels.h"

#include <math.h>

static const float EPSILON = 1e-5F;

ss_norm ss_norm_make(size_t *size, size_t width) {
    size_t gain = ss_weights_reserve(size, width);
    return (ss_norm){width, gain, ss_weights_reserve(size, width)};
}

void ss_norm_reset(const ss_norm *layer, float *weights) {
    for (size_t i = 0; i < layer->width; i++) {
        weights[layer->gain + i] = 1;
    }
}

SS_VECTORIZED void ss_norm_forward(const ss_norm *layer, const float *weights, size_t rows,
                                   float *values, float *scales, float *out) {
    size_t width = layer->width;
    const float *gain = weights + layer->gain, *bias = weights + layer->bias;
    g_autofree float *equal_parts = g_new(float, width);
    for (size_t i = 0; i < width; i++) {
        equal_parts[i] = 1 / (float)width;
    }
    for (size_t row = 0; row < rows; row++, values += width, out += width) {
        float mean = dot(values, equal_parts, width);
        for (size_t i = 0; i < width; i++) {
            values[i] -= mean;
        }
        float scale = 1 / sqrtf(dot(values, values, width) / (float)width + EPSILON);
        for (size_t i = 0; i < width; i++) {
            values[i] *= scale;
            out[i] = values[i] * gain[i] + bias[i];
        }
        scales[row] = scale;
    }
}

SS_VECTORIZED void ss_norm_backward(const ss_norm *layer, const float *weights, float *gradient,
                                    size_t rows, const float *values, const float *scales,
                                    float *d_values) {
    size_t width = layer->width;
    const float *gain = weights + layer->gain;
    float *d_gain = gradient + layer->gain;
    for (size_t row = 0; row < rows; row++, values += width, d_values += width) {
        float mean = dot(d_values, gain, width) / (float)width, scale = scales[row];
        add_scaled(gradient + layer->bias, 1, d_values, width);
        for (size_t i = 0; i < width; i++) {
            d_gain[i] += d_values[i] * values[i];
            d_values[i] *= gain[i];
        }
        float along = dot(d_values, values, width) / (float)width;
        for (size_t i = 0; i < width; i++) {
            d_values[i] = scale * (d_values[i] - mean - values[i] * along);
        }
    }
}
