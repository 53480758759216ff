// Counts of hosts and answers for groups of addresses. A group is known only by a 32-bit hash, as
// a rare collision merely blurs a feature.
#pragma once

#include "smartscan/base/ipv6.h"

typedef struct {
    uint32_t hosts, hits, answers;
    float expected; // of the answers, the hits that the seeds foretold
} tally;

enum { BUCKET_SLOTS = 8 };

// Buckets are searched without a branch: half of all look-ups fail, in no order.
typedef struct {
    _Alignas(64) uint32_t tags[BUCKET_SLOTS]; // 0 in an empty slot
    uint32_t indexes[BUCKET_SLOTS];
} tally_bucket;

typedef struct {
    tally_bucket *buckets;
    uint32_t mask;
    GArray *counts; // of tally; the first stays zero, and stands for every unknown group
} tally_table;

void tallies_init(tally_table *table);
void tallies_clear(tally_table *table);

static inline uint32_t tally_tag(ss_ipv6 group) {
    ss_ipv6 product = (ss_ipv6)((uint64_t)(group >> 64) ^ UINT64_C(0x9e3779b97f4a7c15)) *
                      ((uint64_t)group ^ UINT64_C(0xbf58476d1ce4e5b9));
    uint64_t folded = (uint64_t)(product >> 64) ^ (uint64_t)product;
    return MAX((uint32_t)(folded >> 32 ^ folded), 1);
}

static inline uint32_t tallies_index(const tally_table *table, uint32_t tag) {
    for (uint32_t at = tag;; at++) {
        const tally_bucket *bucket = &table->buckets[at & table->mask];
        uint32_t index = 0;
#pragma GCC unroll 1 // or it is unrolled before it can be vectorised
        for (size_t i = 0; i < BUCKET_SLOTS; i++) {
            index |= bucket->indexes[i] & -(uint32_t)(bucket->tags[i] == tag);
        }
        if (G_LIKELY(!bucket->tags[BUCKET_SLOTS - 1]) || index) {
            return index;
        }
    }
}

static inline tally *tallies_at(const tally_table *table, uint32_t index) {
    return &g_array_index(table->counts, tally, index);
}

static inline const tally *tallies_find(const tally_table *table, uint32_t tag) {
    return tallies_at(table, tallies_index(table, tag));
}

tally *tallies_insert(tally_table *table, uint32_t tag);
