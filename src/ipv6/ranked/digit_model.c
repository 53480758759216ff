#include "digit_model.h"

#include "../nybbles.h"

#include <math.h>

enum { LEAST_SEEDS = 6, STEPS_PER_DOUBLING = 8 };

struct digit_model {
    ss_ipv6 prefix; // first, so that a model is its own key
    float log_seeds;
    nybble_set varying;
    ss_ipv6 example;
    float log_shares[][16]; // for each varying digit
};

static digit_model *fit(const ss_ipv6 *seeds, size_t count, ss_ipv6 prefix) {
    nybble_set varying = 0;
    for (size_t i = 0; i < count; i++) {
        varying |= nonzero_nybbles(seeds[i] ^ seeds[0]);
    }
    digit_model *model =
        g_malloc0(sizeof *model + nybble_count(varying) * sizeof *model->log_shares);
    *model = (digit_model){prefix, log2f((float)count), varying, seeds[0]};
    for (float(*shares)[16] = model->log_shares; varying; varying &= varying - 1, shares++) {
        uint32_t counts[16] = {0};
        for (size_t i = 0; i < count; i++) {
            counts[seeds[i] >> 4 * __builtin_ctz(varying) & 15]++;
        }
        for (size_t digit = 0; digit < 16; digit++) {
            (*shares)[digit] = log2f(((float)counts[digit] + 0.25F) / ((float)count + 1));
        }
    }
    return model;
}

GHashTable *digit_models_new(const GArray *seeds, unsigned prefix_length) {
    GHashTable *models = g_hash_table_new_full(ss_ipv6_hash, ss_ipv6_equal, g_free, NULL);
    for (guint first = 0, end = 0; first < seeds->len; first = end) {
        const ss_ipv6 *run = &g_array_index(seeds, ss_ipv6, first);
        ss_range6 prefix = ss_range6_of_prefix(*run, prefix_length);
        while (end < seeds->len && g_array_index(seeds, ss_ipv6, end) <= prefix.last) {
            end++;
        }
        if (end - first >= LEAST_SEEDS) {
            g_hash_table_add(models, fit(run, end - first, prefix.first));
        }
    }
    return models;
}

uint8_t digit_model_density(const digit_model *model, ss_ipv6 address) {
    if (!model) {
        return 0;
    }
    // A digit that never varied has a share of about one seed's worth, spread over its other
    // values.
    unsigned surprises = nybble_count(nonzero_nybbles(address ^ model->example) & ~model->varying);
    float log_density = model->log_seeds - (float)surprises * (model->log_seeds + 2);
    const uint64_t halves[2] = {(uint64_t)address, (uint64_t)(address >> 64)};
    const float(*shares)[16] = model->log_shares;
    for (nybble_set left = model->varying; left; left &= left - 1) {
        int position = __builtin_ctz(left);
        log_density += (*shares++)[halves[position >> 4] >> 4 * (position & 15) & 15];
    }
    return (uint8_t)CLAMP(UINT8_MAX + STEPS_PER_DOUBLING * log_density, 1, UINT8_MAX);
}
