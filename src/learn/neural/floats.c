#include "kernels.h"
#include "smartscan/base/random.h"

#include <math.h>

enum { LINE = 16 }; // floats in a cache line

float *ss_floats_new(size_t count) {
    // g_aligned_alloc0 would touch every page, and much of a work area is never used.
    char *block = g_malloc0_n(count + 3 * (size_t)LINE, sizeof(float));
    size_t line_bytes = LINE * sizeof(float);
    char *start = block + line_bytes - (uintptr_t)block % line_bytes;
    start[-1] = (char)(start - block);
    return (float *)start;
}

void ss_floats_free(float *floats) {
    if (floats) {
        uint8_t *start = (uint8_t *)floats;
        g_free(start - start[-1]);
    }
}

size_t ss_weights_reserve(size_t *size, size_t count) {
    size_t start = *size;
    *size += (count + LINE - 1) / LINE * LINE;
    return start;
}

void ss_weights_randomize(float *matrix, size_t rows, size_t columns, size_t stride, uint64_t key) {
    double bound = sqrt(6 / (double)(rows + columns));
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = row * stride; i < row * stride + columns; i++) {
            matrix[i] = (float)(bound * (2 * ss_uniform(key, i) - 1));
        }
    }
}

SS_VECTORIZED float ss_dot(const float *a, const float *b, size_t count) {
    return dot(a, b, count);
}

SS_VECTORIZED void ss_floats_add(float *sum, const float *values, size_t count) {
    add_scaled(sum, 1, values, count);
}
