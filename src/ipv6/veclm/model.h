#pragma once

#include "smartscan/ipv6/veclm.h"
#include "smartscan/learn/feed_forward.h"

typedef enum { SELF_ATTENTION, CROSS_ATTENTION, FEED_FORWARD } sublayer_kind;

// Its result is added to its input, and the sum is normalised.
typedef struct {
    sublayer_kind kind;
    ss_dense query, pair, merge;
    ss_feed_forward feed_forward;
    ss_norm norm;
} veclm_sublayer;

enum { ENCODER_PARTS = 2, DECODER_PARTS = 3 };

struct ss_veclm {
    ss_veclm_settings settings;
    ss_digest seeds;
    uint64_t steps;
    veclm_sublayer *sublayers; // the encoder's, then the decoder's
    size_t decoder_start, sublayer_count;
    ss_dense head;
    size_t size; // of the weights
    // One block, in this order. The last two are Adam's moments.
    float *words, *weights, *mean, *square;
    float *inputs; // for each word, its scaled vector plus its position's code
    bool known[SS_WORDS];
};

ss_digest veclm_seeds_digest(const GArray *seeds);
// IPv62Vec. Fills SS_WORDS rows of `words`: of length 1, or zero for a word that no seed holds.
void veclm_learn_words(const ss_veclm_settings *settings, const GArray *seeds, float *words);
