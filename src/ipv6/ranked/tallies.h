// Counts of hosts and answers for groups of addresses. A group is known only by a 32-bit hash, as
// a rare collision merely blurs a feature.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint32_t tag; // 0 in an empty slot
    uint32_t hosts, hits, misses;
} tally;

typedef struct {
    tally *slots;
    uint32_t mask, used;
} tally_table;

void tallies_init(tally_table *table);
void tallies_clear(tally_table *table);

static inline uint32_t tally_tag(uint64_t hash) {
    return MAX((uint32_t)(hash >> 32), 1);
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
