// Counts of hosts and answers for groups of addresses. A group is known only by a 32-bit hash, as
// a rare collision merely blurs a feature.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t tag; // 0 in an empty slot
    uint32_t hosts, hits, misses;
} tally;

typedef struct {
    tally *slots;
    uint8_t *marks; // a bit for each tag, at its first slot; small enough to stay in the cache
    uint32_t mask, used;
} tally_table;

void tallies_init(tally_table *table);
void tallies_clear(tally_table *table);

static inline uint32_t tally_tag(uint64_t hash) {
    return MAX((uint32_t)(hash >> 32), 1);
}

static inline uint8_t tally_mark(uint32_t tag) {
    return (uint8_t)(1U << (tag >> 29));
}

// False for most unknown groups, and for no other.
static inline bool tallies_may_hold(const tally_table *table, uint32_t tag) {
    return table->marks[tag & table->mask] & tally_mark(tag);
}

// An unknown group gives an empty slot, which is all zero.
static inline tally *tallies_find(const tally_table *table, uint32_t tag) {
    uint32_t at = tag & table->mask;
    while (table->slots[at].tag && table->slots[at].tag != tag) {
        at = (at + 1) & table->mask;
    }
    return &table->slots[at];
}

tally *tallies_insert(tally_table *table, uint32_t tag);
