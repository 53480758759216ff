// The Transformer's passes. The encoder has SS_HALF rows for each /64. The decoder's rows form a
// tree: addresses share a row for as long as they agree.
#pragma once

#include "model.h"
#include "smartscan/learn/attention.h"

// What one thread needs to run a model.
typedef struct veclm_pass veclm_pass;

// Takes up to `prefixes` /64s, and decoder rows numbered below `rows`.
veclm_pass *veclm_pass_new(const ss_veclm *model, size_t prefixes, size_t rows, bool training);
void veclm_pass_free(veclm_pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(veclm_pass, veclm_pass_free)

// Chooses what a training pass drops from now on.
void veclm_pass_set_key(veclm_pass *pass, uint64_t key);

// Only the first half of each address is read.
void veclm_encode(veclm_pass *pass, const ss_ipv6 *prefixes, size_t count);

// Describes the row that predicts the word of `address` at `position`, in the second half.
// `prefix` is its index among those encoded, and `parent` the row that predicted the word before.
void veclm_set_row(veclm_pass *pass, size_t row, ss_ipv6 address, size_t position, size_t prefix,
                   size_t parent);

// The predicted vectors of some rows, valid until the next call. Their ancestors must be among
// them, or have been decoded before.
const float *veclm_decode(veclm_pass *pass, size_t first, size_t count);

// Given the gradient of the predictions, all decoded in one call from row 0, adds the weights'.
void veclm_backward(veclm_pass *pass, float *d_predictions, float *gradient);

// The softmax of the last decoded rows' self-attention, laid out as in ss_attention.
const float *veclm_self_attention(const veclm_pass *pass, size_t layer);

// The loss of `count` addresses, summed over their words and multiplied by `weight`. Neighbours
// share rows. Adds to `gradient`, unless that is NULL.
double veclm_batch_loss(const ss_veclm *model, veclm_pass *pass, const ss_ipv6 *addresses,
                        size_t count, float weight, float *gradient);
