// One vector holds a column of every head. Its spare lanes read into the next columns, and are
// multiplied by zero before anything is added to memory.
#include "smartscan/learn/attention.h"
#include "kernels.h"

#include <math.h>

typedef float lanes
    __attribute__((vector_size(SS_MOST_HEADS * sizeof(float)), aligned(4), may_alias));
#define LANES(floats) (*(lanes *)(floats))

// For each key, the heads' products of `row` with that key's part of `pairs`.
SS_INLINE void compare(const ss_attention *attention, const ss_keys *keys, const float *row,
                       const float *pairs, lanes *products) {
    for (size_t k = 0; k < keys->count; k++) {
        const float *other = pairs + 2 * attention->width * keys->rows[k];
        lanes sum = {0};
        for (size_t c = 0; c < attention->width; c += attention->heads) {
            sum += LANES(row + c) * LANES(other + c);
        }
        products[k] = sum;
    }
}

// Spills past the end of `row`, so rows must be written in order.
SS_INLINE void blend(const ss_attention *attention, const ss_keys *keys, const lanes *factors,
                     const float *pairs, float *row) {
    size_t width = attention->width, heads = attention->heads;
    for (size_t c = 0; c < width; c += heads) {
        lanes sum = {0};
        for (size_t k = 0; k < keys->count; k++) {
            sum += factors[k] * LANES(pairs + 2 * width * keys->rows[k] + c);
        }
        LANES(row + c) = sum;
    }
}

SS_INLINE void scatter(const ss_attention *attention, const ss_keys *keys, const lanes *factors,
                       const float *row, float *pairs) {
    size_t width = attention->width, heads = attention->heads, count = keys->count;
    for (size_t c = 0; c < width; c += heads) {
        lanes column = LANES(row + c);
        for (size_t k = 0; k < count; k++) {
            LANES(pairs + 2 * width * keys->rows[k] + c) += factors[k] * column;
        }
    }
}

SS_INLINE void softmax(const ss_attention *attention, size_t count, float scale, float *shares) {
    float most[SS_MOST_HEADS], sum[SS_MOST_HEADS] = {0};
    memcpy(most, shares, sizeof most);
    for (const float *key = shares; key < shares + count * SS_MOST_HEADS; key += SS_MOST_HEADS) {
#pragma GCC unroll 1
        for (size_t h = 0; h < SS_MOST_HEADS; h++) {
            most[h] = MAX(most[h], key[h]);
        }
    }
    for (float *key = shares; key < shares + count * SS_MOST_HEADS; key += SS_MOST_HEADS) {
#pragma GCC unroll 1
        for (size_t h = 0; h < SS_MOST_HEADS; h++) {
            key[h] = exponential((key[h] - most[h]) * scale);
            sum[h] += key[h];
        }
    }
#pragma GCC unroll 1
    for (int h = 0; h < SS_MOST_HEADS; h++) {
        sum[h] = h < (int)attention->heads ? 1 / sum[h] : 0;
    }
    for (size_t k = 0; k < count; k++) {
        LANES(shares + k * SS_MOST_HEADS) *= LANES(sum);
    }
}

static void drop(ss_dropout dropout, size_t row, lanes *values, size_t count) {
    dropout.key += (uint32_t)row * 0x632be5abU;
    ss_dropout_apply(dropout, (float *)values, count * SS_MOST_HEADS);
}

static float scale_of(const ss_attention *attention) {
    return sqrtf((float)attention->heads / (float)attention->width);
}

SS_VECTORIZED void ss_attention_forward(const ss_attention *attention, const ss_keys *keys,
                                        size_t rows, ss_dropout dropout) {
    size_t width = attention->width;
    for (size_t row = 0; row < rows; row++, keys++) {
        float *shares = attention->shares + row * SS_SHARES;
        lanes kept[SS_MOST_KEYS];
        compare(attention, keys, attention->queries + row * width, attention->pairs,
                (lanes *)shares);
        softmax(attention, keys->count, scale_of(attention), shares);
        memcpy(kept, shares, sizeof kept);
        drop(dropout, row, kept, keys->count);
        blend(attention, keys, kept, attention->pairs + width, attention->out + row * width);
    }
}

SS_VECTORIZED void ss_attention_backward(const ss_attention *attention, const ss_keys *keys,
                                         size_t rows, ss_dropout dropout, const float *d_out,
                                         float *d_queries, float *d_pairs) {
    size_t width = attention->width;
    lanes scale = (lanes){0} + scale_of(attention);
    for (size_t row = 0; row < rows; row++, keys++, d_out += width) {
        const lanes *shares = (const lanes *)(attention->shares + row * SS_SHARES);
        lanes kept[SS_MOST_KEYS], d_scores[SS_MOST_KEYS], mean = {0};
        memcpy(kept, shares, sizeof kept);
        drop(dropout, row, kept, keys->count);
        scatter(attention, keys, kept, d_out, d_pairs + width);
        compare(attention, keys, d_out, attention->pairs + width, d_scores);
        for (size_t k = 0; k < keys->count; k++) {
            d_scores[k] *= kept[k];
            mean += d_scores[k];
        }
        for (size_t k = 0; k < keys->count; k++) {
            d_scores[k] = (d_scores[k] - shares[k] * mean) * scale;
        }
        blend(attention, keys, d_scores, attention->pairs, d_queries + row * width);
        scatter(attention, keys, d_scores, attention->queries + row * width, d_pairs);
    }
}
