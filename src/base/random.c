#include "smartscan/base/random.h"

#include "smartscan/base/vectorize.h"

#include <glib.h>
#include <sodium.h>
#include <string.h>

uint64_t ss_derive_key(uint64_t seed, const char *purpose) {
    uint64_t key[2] = {GUINT64_TO_LE(seed), 0};
    uint64_t derived;
    crypto_shorthash((unsigned char *)&derived, (const unsigned char *)purpose, strlen(purpose),
                     (const unsigned char *)key);
    return GUINT64_FROM_LE(derived);
}

SS_VECTORIZED ss_mask ss_sample_block(uint64_t key, uint32_t prefix, double share) {
    if (share >= 1) {
        return SS_MASK_FULL;
    }
    // Each address has a uniform 32-bit number, one random word giving a bit of 64 of them.
    // Comparing from the top bit settles all but a few addresses in a dozen steps.
    uint32_t limit = (uint32_t)(share * 0x1p32);
    uint64_t block_key = ss_hash(key, prefix);
    ss_mask below = SS_MASK_EMPTY;
    ss_mask equal = limit ? SS_MASK_FULL : SS_MASK_EMPTY;
    for (unsigned step = 0; step < 32 && ss_mask_any(equal); step++) {
        uint64_t limit_bit = 0 - (uint64_t)(limit >> (31 - step) & 1);
        for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
            uint64_t bits = ss_hash(block_key, step * SS_MASK_WORDS + i);
            below.words[i] |= equal.words[i] & limit_bit & ~bits;
            equal.words[i] &= ~(bits ^ limit_bit);
        }
    }
    return below;
}

ss_permutation ss_permutation_make(uint64_t size, uint64_t key) {
    unsigned bits = MAX(2, g_bit_storage(size ? size - 1 : 0));
    ss_permutation permutation = {.size = size, .low_bits = bits / 2, .high_bits = bits - bits / 2};
    for (unsigned i = 0; i < G_N_ELEMENTS(permutation.keys); i++) {
        permutation.keys[i] = ss_hash(key, i);
    }
    return permutation;
}

SS_INLINE uint64_t scramble(const ss_permutation *permutation, uint64_t index) {
    unsigned low_bits = permutation->low_bits;
    uint64_t low = index & ((UINT64_C(1) << low_bits) - 1);
    uint64_t high = index >> low_bits;
    for (unsigned i = 0; i < G_N_ELEMENTS(permutation->keys); i += 2) {
        high ^= ss_mix(low + permutation->keys[i]) >> (64 - permutation->high_bits);
        low ^= ss_mix(high + permutation->keys[i + 1]) >> (64 - low_bits);
    }
    return high << low_bits | low;
}

// A Feistel network over the next power of two, repeated until the value falls inside the size.
uint64_t ss_permutation_at(const ss_permutation *permutation, uint64_t index) {
    do {
        index = scramble(permutation, index);
    } while (index >= permutation->size);
    return index;
}

// Those still outside go round again together, so that no branch depends on a value.
SS_VECTORIZED void ss_permute(const ss_permutation *permutation, uint64_t *indexes, size_t count) {
    const ss_permutation own = *permutation;
    uint64_t values[SS_PERMUTE_BATCH];
    size_t places[SS_PERMUTE_BATCH];
    g_assert(count <= SS_PERMUTE_BATCH);
    for (size_t i = 0; i < count; i++) {
        values[i] = indexes[i];
        places[i] = i;
    }
    while (count) {
        for (size_t i = 0; i < count; i++) {
            values[i] = scramble(&own, values[i]);
        }
        size_t outside = 0;
        for (size_t i = 0; i < count; i++) {
            indexes[places[i]] = values[outside] = values[i];
            places[outside] = places[i];
            outside += values[outside] >= own.size;
        }
        count = outside;
    }
}
