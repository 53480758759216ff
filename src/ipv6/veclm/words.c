// IPv62Vec: a linear hidden layer and a full softmax, trained on batches of SS_WORDS rows.
#include "model.h"
#include "smartscan/base/random.h"

#include <math.h>

enum { WINDOW = 5, CELLS = SS_WORDS * SS_WORDS };
static const double RATE = 0.01;

// The words around a position; returns how many.
static size_t context_of(ss_ipv6 address, size_t position, size_t *words) {
    size_t count = 0;
    for (size_t i = position - MIN(position, WINDOW); i <= position + WINDOW && i < SS_NYBBLES;
         i++) {
        if (i != position) {
            words[count++] = ss_word_at(address, i);
        }
    }
    return count;
}

// There are so few words that one batch holds every skip-gram sample: as counts, a row per word.
static void skip_gram_batch(const GArray *seeds, float *in, float *targets) {
    g_autofree uint32_t *counts = g_new0(uint32_t, CELLS);
    for (size_t i = 0; i < seeds->len; i++) {
        ss_ipv6 seed = g_array_index(seeds, ss_ipv6, i);
        for (size_t position = 0; position < SS_NYBBLES; position++) {
            size_t word = ss_word_at(seed, position), context[2 * WINDOW];
            in[word * SS_WORDS + word] = 1;
            for (size_t k = context_of(seed, position, context); k > 0; k--) {
                counts[word * SS_WORDS + context[k - 1]]++;
            }
        }
    }
    for (size_t i = 0; i < CELLS; i++) {
        targets[i] = (float)counts[i] / (float)seeds->len;
    }
}

static void cbow_batch(const GArray *seeds, uint64_t key, float *in, float *targets) {
    memset(in, 0, CELLS * sizeof *in);
    memset(targets, 0, CELLS * sizeof *targets);
    for (size_t row = 0; row < SS_WORDS; row++) {
        ss_ipv6 seed = g_array_index(seeds, ss_ipv6, ss_hash(key, row) % seeds->len);
        size_t position = row % SS_NYBBLES, context[2 * WINDOW];
        size_t count = context_of(seed, position, context);
        for (size_t k = 0; k < count; k++) {
            in[row * SS_WORDS + context[k]] = 1 / (float)count;
        }
        targets[row * SS_WORDS + ss_word_at(seed, position)] = 1;
    }
}

static void keep_known_words(const GArray *seeds, const ss_dense *hidden, const float *weights,
                             float *words) {
    bool known[SS_WORDS] = {0};
    for (size_t i = 0; i < (size_t)seeds->len * SS_NYBBLES; i++) {
        known[ss_word_at(g_array_index(seeds, ss_ipv6, i / SS_NYBBLES), i % SS_NYBBLES)] = true;
    }
    size_t width = hidden->outputs;
    for (size_t word = 0; word < SS_WORDS; word++, words += width) {
        for (size_t i = 0; i < width; i++) {
            words[i] = weights[hidden->matrix + i * SS_WORDS + word];
        }
        float scale = known[word] ? 1 / sqrtf(ss_dot(words, words, width)) : 0;
        for (size_t i = 0; i < width; i++) {
            words[i] *= scale;
        }
    }
}

void veclm_learn_words(const ss_veclm_settings *settings, const GArray *seeds, float *words) {
    size_t size = 0, area = (size_t)SS_WORDS * settings->width;
    ss_dense hidden = ss_dense_make(&size, SS_WORDS, settings->width);
    ss_dense output = ss_dense_make(&size, settings->width, SS_WORDS);
    float *weights = ss_floats_new(4 * size + 3 * (size_t)CELLS + 2 * area);
    float *gradient = weights + size, *in = weights + 4 * size, *targets = in + CELLS;
    float *logits = targets + CELLS, *vectors = logits + CELLS, *d_vectors = vectors + area;
    ss_adam adam = {0.9F, 0.999F, 1e-8F, weights + 2 * size, weights + 3 * size};
    uint64_t key = ss_derive_key(settings->seed, "6veclm words");
    ss_dense_randomize(&hidden, weights, key);
    ss_dense_randomize(&output, weights, key);
    if (!settings->cbow) {
        skip_gram_batch(seeds, in, targets);
    }
    for (uint64_t step = 1; step <= settings->word_steps; step++) {
        if (settings->cbow) {
            cbow_batch(seeds, ss_hash(~key, step), in, targets);
        }
        ss_dense_forward(&hidden, weights, SS_WORDS, in, vectors);
        ss_dense_forward(&output, weights, SS_WORDS, vectors, logits);
        for (size_t row = 0; row < CELLS; row += SS_WORDS) {
            ss_softmax_loss(logits + row, targets + row, SS_WORDS);
        }
        memset(d_vectors, 0, area * sizeof *d_vectors);
        ss_dense_backward(&output, weights, gradient, SS_WORDS, vectors, logits, d_vectors);
        ss_dense_backward(&hidden, weights, gradient, SS_WORDS, in, d_vectors, NULL);
        // Word2vec has no biases.
        memset(gradient + hidden.bias, 0, hidden.outputs * sizeof *gradient);
        memset(gradient + output.bias, 0, output.outputs * sizeof *gradient);
        ss_adam_step(&adam, step, RATE, size, weights, gradient);
    }
    keep_known_words(seeds, &hidden, weights, words);
    ss_floats_free(weights);
}
