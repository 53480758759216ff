#include "smartscan/learn/feed_forward.h"
#include "kernels.h"
#include "smartscan/base/random.h"

// Work goes in tiles of BLOCK rows by SPAN hidden units, which stay in the cache.
enum { BLOCK = 256, SPAN = 256, WIDE = SS_MOST_WIDTH, MASK_BITS = 64 };

ss_activity ss_activity_new(const ss_feed_forward *layer, size_t rows) {
    return (ss_activity){g_new(uint16_t, rows * (layer->hidden / SPAN + 1)),
                         g_new(uint8_t, rows * layer->hidden), g_new(float, rows * layer->hidden)};
}

void ss_activity_clear(ss_activity *activity) {
    g_free(activity->counts);
    g_free(activity->units);
    g_free(activity->values);
}

ss_feed_forward ss_feed_forward_make(size_t *size, size_t width, size_t hidden) {
    ss_feed_forward layer = {.width = width, .hidden = hidden};
    layer.first = ss_weights_reserve(size, hidden * WIDE);
    layer.first_bias = ss_weights_reserve(size, hidden);
    layer.second = ss_weights_reserve(size, hidden * WIDE);
    layer.second_bias = ss_weights_reserve(size, width);
    return layer;
}

void ss_feed_forward_randomize(const ss_feed_forward *layer, float *weights, uint64_t key) {
    ss_weights_randomize(weights + layer->first, layer->hidden, layer->width, WIDE,
                         ss_hash(key, layer->first));
    ss_weights_randomize(weights + layer->second, layer->hidden, layer->width, WIDE,
                         ss_hash(key, layer->second));
}

// Lists the units of one row of a tile that are positive and not dropped.
SS_INLINE size_t list_fired(const float *sums, const float *bias, size_t span, ss_dropout dropout,
                            size_t first_index, uint8_t *units, float *values) {
    size_t count = 0;
    for (size_t base = 0; base < span; base += MASK_BITS) {
        uint64_t mask = 0, bits = MIN(MASK_BITS, span - base);
        for (uint64_t i = 0; i < bits; i++) {
            mask |= (uint64_t)(sums[base + i] + bias[base + i] > 0) << i;
        }
        for (; mask; mask &= mask - 1) {
            size_t unit = base + (size_t)__builtin_ctzll(mask);
            float factor = dropout_factor(dropout, (uint32_t)(first_index + unit));
            units[count] = (uint8_t)unit;
            values[count] = (sums[unit] + bias[unit]) * factor;
            count += factor > 0;
        }
    }
    return count;
}

// Adds a weighted sum of rows of `matrix` to `padded`.
SS_INLINE void gather(const float *matrix, const uint8_t *units, const float *factors, size_t count,
                      float *padded) {
    float sum[WIDE] = {0};
    for (size_t k = 0; k < count; k++) {
        const float *row = matrix + (size_t)units[k] * WIDE;
        // Unrolled, the sums stay in registers; left as a loop, GCC 12 makes it scalar.
#pragma GCC unroll 112
        for (size_t i = 0; i < WIDE; i++) {
            sum[i] += factors[k] * row[i];
        }
    }
    add_scaled(padded, 1, sum, WIDE);
}

SS_INLINE void scatter(float *matrix, const uint8_t *units, const float *factors, size_t count,
                       const float *padded) {
    for (size_t k = 0; k < count; k++) {
        add_scaled(matrix + (size_t)units[k] * WIDE, factors[k], padded, WIDE);
    }
}

static void pad(const float *in, size_t rows, size_t width, float *padded) {
    for (size_t row = 0; row < rows; row++) {
        memcpy(padded + row * WIDE, in + row * width, width * sizeof *in);
    }
}

// Adds padded rows to `out`, and clears them.
static void unpad(float *padded, size_t rows, size_t width, float *out) {
    for (size_t row = 0; row < rows; row++) {
        ss_floats_add(out + row * width, padded + row * WIDE, width);
    }
    memset(padded, 0, rows * WIDE * sizeof *padded);
}

SS_VECTORIZED void ss_feed_forward_forward(const ss_feed_forward *layer, const float *weights,
                                           size_t rows, const float *in, ss_dropout dropout,
                                           const ss_activity *activity, float *out) {
    size_t width = layer->width, most_rows = MIN(rows, BLOCK);
    float *padded_out = ss_floats_new(most_rows * (WIDE + SPAN));
    float *tile = padded_out + most_rows * WIDE, values[SPAN];
    uint8_t units[SPAN];
    ss_activity at = activity ? *activity : (ss_activity){NULL, units, values};
    for (size_t row = 0; row < rows; row++) {
        memcpy(out + row * width, weights + layer->second_bias, width * sizeof *out);
    }
    for (size_t top = 0; top < rows; top += BLOCK) {
        size_t block = MIN(BLOCK, rows - top);
        for (size_t left = 0; left < layer->hidden; left += SPAN) {
            size_t span = MIN(SPAN, layer->hidden - left);
            ss_multiply((ss_factor){in + top * width, width, false},
                        (ss_factor){weights + layer->first + left * WIDE, WIDE, true}, block, width,
                        span, 0, tile, SPAN);
            for (size_t row = 0; row < block; row++) {
                size_t count =
                    list_fired(tile + row * SPAN, weights + layer->first_bias + left, span, dropout,
                               (top + row) * layer->hidden + left, at.units, at.values);
                gather(weights + layer->second + left * WIDE, at.units, at.values, count,
                       padded_out + row * WIDE);
                if (activity) {
                    *at.counts++ = (uint16_t)count;
                    at.units += count;
                    at.values += count;
                }
            }
        }
        unpad(padded_out, block, width, out + top * width);
    }
    ss_floats_free(padded_out);
}

SS_VECTORIZED void ss_feed_forward_backward(const ss_feed_forward *layer, const float *weights,
                                            float *gradient, size_t rows, const float *in,
                                            ss_dropout dropout, const ss_activity *activity,
                                            const float *d_out, float *d_in) {
    size_t width = layer->width, area = MIN(rows, BLOCK) * WIDE;
    float *padded_in = ss_floats_new(3 * area), *padded_d_out = padded_in + area;
    float *padded_d_in = padded_d_out + area, d_sums[SPAN], kept = 1 / (1 - dropout.rate);
    ss_activity at = *activity;
    for (size_t row = 0; row < rows; row++) {
        add_scaled(gradient + layer->second_bias, 1, d_out + row * width, width);
    }
    for (size_t top = 0; top < rows; top += BLOCK) {
        size_t block = MIN(BLOCK, rows - top);
        pad(in + top * width, block, width, padded_in);
        pad(d_out + top * width, block, width, padded_d_out);
        for (size_t left = 0; left < layer->hidden; left += SPAN) {
            size_t first = layer->first + left * WIDE, second = layer->second + left * WIDE;
            for (size_t row = 0; row < block * WIDE; row += WIDE) {
                size_t count = *at.counts++;
                for (size_t k = 0; k < count; k++) {
                    size_t unit = at.units[k];
                    d_sums[k] =
                        kept * dot(padded_d_out + row, weights + second + unit * WIDE, WIDE);
                    gradient[layer->first_bias + left + unit] += d_sums[k];
                }
                scatter(gradient + second, at.units, at.values, count, padded_d_out + row);
                scatter(gradient + first, at.units, d_sums, count, padded_in + row);
                gather(weights + first, at.units, d_sums, count, padded_d_in + row);
                at.units += count;
                at.values += count;
            }
        }
        unpad(padded_d_in, block, width, d_in + top * width);
    }
    ss_floats_free(padded_in);
}
