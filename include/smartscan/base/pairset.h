// A set of pairs of one space, read and written a block and a port at a time. A block with up to
// three members, or all 256, costs four bytes.
#pragma once

#include "smartscan/base/round.h"

typedef struct {
    const ss_space *space;
    uint32_t **slots; // by port, then block; NULL for a port without members
    uint64_t *counts; // by port
    uint64_t total;
    ss_mask *pool;
    uint32_t pool_used, pool_size, free_slot;
} ss_pairset;

ss_pairset *ss_pairset_new(const ss_space *space);
void ss_pairset_free(ss_pairset *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_pairset, ss_pairset_free)

// A slot is 0, an index into the pool, or a count in its top two bits and that many last bytes.
enum { SS_SLOT_COUNT_SHIFT = 30 };

static inline bool ss_pairset_any(const ss_pairset *set, uint32_t block, uint32_t port) {
    return set->slots[port] && set->slots[port][block];
}

static inline ss_mask ss_pairset_get(const ss_pairset *set, uint32_t block, uint32_t port) {
    uint32_t slot = set->slots[port] ? set->slots[port][block] : 0;
    unsigned count = slot >> SS_SLOT_COUNT_SHIFT;
    if (!count) {
        return set->pool[slot];
    }
    ss_mask mask = SS_MASK_EMPTY;
    for (; count; count--, slot >>= 8) {
        mask = ss_mask_or(mask, ss_mask_of(slot & 255));
    }
    return mask;
}

// Brings the blocks of scattered picks into the cache, so that their misses overlap.
enum { SS_PREFETCH_PICKS = 128 };
void ss_pairset_prefetch(const ss_pairset *set, const ss_pick *picks, size_t count);

// Returns the members that are new.
ss_mask ss_pairset_add(ss_pairset *set, uint32_t block, uint32_t port, ss_mask mask);
void ss_pairset_remove(ss_pairset *set, uint32_t block, uint32_t port, ss_mask mask);

// The targets of the block that are not members.
static inline ss_mask ss_pairset_rest(const ss_pairset *set, uint32_t block, uint32_t port) {
    return ss_mask_minus(ss_space_targets(set->space, block), ss_pairset_get(set, block, port));
}

// The port's members, less those of each /24 that answers for every address.
uint64_t ss_ordinary_responders(const ss_pairset *set, uint32_t port);
