// 6VecLM (Cui et al., 2020): word vectors for nybbles, and a Transformer that continues a /64.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/ipv6.h"

enum { SS_NYBBLES = 32, SS_HALF = 16, SS_WORDS = SS_NYBBLES * 16, SS_VECLM_LEAST_SEEDS = 10 };

// A word is a nybble's value together with its position.
static inline size_t ss_word_at(ss_ipv6 address, size_t position) {
    return position * 16 + (size_t)(address >> (124 - 4 * position) & 15);
}

// Stored in the model's file as it stands.
typedef struct {
    uint32_t width, heads, layers, hidden;
    uint32_t cbow; // 0 for skip-gram
    uint32_t word_steps, batch;
    float dropout;
    uint64_t seed;
} ss_veclm_settings;

extern const ss_veclm_settings SS_VECLM_PAPER;

typedef struct ss_veclm ss_veclm;

// Learns the word vectors, and leaves the Transformer untrained. Seeds are sorted and distinct,
// here and below.
ss_veclm *ss_veclm_new(const ss_veclm_settings *settings, const GArray *seeds, GError **error);
ss_veclm *ss_veclm_load(const char *path, GArray *sources, GError **error); // `sources` may be NULL
// Replaces the file whole, or not at all.
bool ss_veclm_save(const ss_veclm *model, const char *path, GError **error);
void ss_veclm_free(ss_veclm *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_veclm, ss_veclm_free)

const ss_veclm_settings *ss_veclm_settings_of(const ss_veclm *model);
uint64_t ss_veclm_steps(const ss_veclm *model); // batches trained on
// `width` numbers of length 1; NULL for a word that no training seed held.
const float *ss_veclm_word(const ss_veclm *model, size_t word);

// The mean cosine loss, without dropout.
double ss_veclm_loss(const ss_veclm *model, const ss_ipv6 *addresses, size_t count);

// The decoder's self-attention in one layer, as cells[head][reader][read]. Input i is the address's
// word at position SS_HALF - 1 + i. The caller frees the cells.
double *ss_veclm_attention(const ss_veclm *model, ss_ipv6 address, size_t layer);

typedef struct ss_veclm_trainer ss_veclm_trainer;

// Fails unless the model was made from these seeds. Both must outlive the trainer.
ss_veclm_trainer *ss_veclm_trainer_new(ss_veclm *model, const GArray *seeds, size_t threads,
                                       GError **error);
void ss_veclm_trainer_free(ss_veclm_trainer *trainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_veclm_trainer, ss_veclm_trainer_free)

uint64_t ss_veclm_epoch_steps(const ss_veclm_trainer *trainer);
// Trains on the next batch, and gives its mean loss.
bool ss_veclm_train_step(ss_veclm_trainer *trainer, double *loss, GError **error);
