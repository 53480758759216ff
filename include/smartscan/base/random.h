// Keyed, repeatable randomness. Not for secrets.
#pragma once

#include "smartscan/base/mask.h"

#include <stddef.h>

// A bijection in which every input bit affects every output bit (the SplitMix64 finaliser).
static inline uint64_t ss_mix(uint64_t x) {
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline uint64_t ss_hash(uint64_t key, uint64_t value) {
    return ss_mix(key + (value + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

// Uniform in [0, 1).
static inline double ss_uniform(uint64_t key, uint64_t value) {
    return (double)(ss_hash(key, value) >> 11) * 0x1p-53;
}

// A key for one purpose, unrelated to the keys for any other.
uint64_t ss_derive_key(uint64_t seed, const char *purpose);

// The addresses of the /24 `prefix` (address >> 8) in a sample that takes each address
// independently with probability `share`. Under one key, a larger share contains a smaller one.
ss_mask ss_sample_block(uint64_t key, uint32_t prefix, double share);

// A keyed shuffle of 0 .. size-1 that needs no memory.
typedef struct {
    uint64_t size;
    uint64_t keys[4];
    unsigned low_bits, high_bits;
} ss_permutation;

ss_permutation ss_permutation_make(uint64_t size, uint64_t key);
uint64_t ss_permutation_at(const ss_permutation *permutation, uint64_t index);

// Replaces each of at most SS_PERMUTE_BATCH indexes with its value, faster than one by one.
enum { SS_PERMUTE_BATCH = 256 };
void ss_permute(const ss_permutation *permutation, uint64_t *indexes, size_t count);
