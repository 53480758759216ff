// Sets of an address's 32 hex digits. Bit 0 stands for the last digit.
#pragma once

#include "smartscan/base/ipv6.h"
#include "smartscan/base/random.h"

typedef uint32_t nybble_set;

static inline nybble_set nonzero_nybbles_of_half(uint64_t x) {
    x = (x | x >> 1 | x >> 2 | x >> 3) & UINT64_C(0x1111111111111111);
    x = (x | x >> 3) & UINT64_C(0x0303030303030303);
    x = (x | x >> 6) & UINT64_C(0x000f000f000f000f);
    x = (x | x >> 12) & UINT64_C(0x000000ff000000ff);
    return (x | x >> 24) & 0xffff;
}

static inline nybble_set nonzero_nybbles(ss_ipv6 x) {
    return nonzero_nybbles_of_half((uint64_t)(x >> 64)) << 16 |
           nonzero_nybbles_of_half((uint64_t)x);
}

static inline unsigned nybble_count(nybble_set set) {
    return (unsigned)__builtin_popcount(set);
}

static inline uint64_t nybble_bits_of_half(uint64_t x) {
    x = (x | x << 24) & UINT64_C(0x000000ff000000ff);
    x = (x | x << 12) & UINT64_C(0x000f000f000f000f);
    x = (x | x << 6) & UINT64_C(0x0303030303030303);
    return 15 * ((x | x << 3) & UINT64_C(0x1111111111111111));
}

// The four bits of each digit in the set.
static inline ss_ipv6 nybble_bits(nybble_set set) {
    return SS_IPV6(nybble_bits_of_half(set >> 16), nybble_bits_of_half(set & 0xffff));
}

// Counts upwards using only `bits`, and returns to 0 after the last value.
static inline ss_ipv6 next_within(ss_ipv6 value, ss_ipv6 bits) {
    return (value - bits) & bits;
}

// Loops over halves can be vectorized, unlike those over 128-bit numbers.
static inline uint64_t halves_hash(uint64_t high, uint64_t low, uint64_t key) {
    return ss_mix(ss_mix(high + key) + low);
}

static inline uint64_t address_hash(ss_ipv6 address, uint64_t key) {
    return halves_hash((uint64_t)(address >> 64), (uint64_t)address, key);
}

// The addresses that differ from `base` only in the loose digits, which are 0 in it.
typedef struct {
    ss_ipv6 base;
    nybble_set loose;
} nybble_pattern;

static inline guint pattern_hash(const void *key) {
    const nybble_pattern *pattern = key;
    return (guint)address_hash(pattern->base, pattern->loose);
}

static inline gboolean pattern_equal(const void *a, const void *b) {
    const nybble_pattern *one = a, *other = b;
    return one->base == other->base && one->loose == other->loose;
}
