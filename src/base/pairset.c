#include "smartscan/base/pairset.h"

enum { EMPTY_SLOT, FULL_SLOT, FIRST_OWN_SLOT, INLINE_LIMIT = 3 };

ss_pairset *ss_pairset_new(const ss_space *space) {
    ss_pairset *set = g_new0(ss_pairset, 1);
    set->space = space;
    set->slots = g_new0(uint32_t *, space->port_count);
    set->counts = g_new0(uint64_t, space->port_count);
    set->pool_used = set->pool_size = FIRST_OWN_SLOT;
    set->pool = g_new0(ss_mask, set->pool_size);
    set->pool[FULL_SLOT] = SS_MASK_FULL;
    return set;
}

void ss_pairset_free(ss_pairset *set) {
    for (uint32_t port = 0; port < set->space->port_count; port++) {
        g_free(set->slots[port]);
    }
    g_free(set->slots);
    g_free(set->counts);
    g_free(set->pool);
    g_free(set);
}

// Free pool entries form a list through their first words.
static uint32_t take_slot(ss_pairset *set) {
    uint32_t slot = set->free_slot;
    if (slot) {
        set->free_slot = (uint32_t)set->pool[slot].words[0];
        return slot;
    }
    if (set->pool_used == set->pool_size) {
        if (set->pool_size >> SS_SLOT_COUNT_SHIFT) {
            g_error("a set of pairs has outgrown 32 GiB");
        }
        set->pool_size *= 2;
        set->pool = g_renew(ss_mask, set->pool, set->pool_size);
    }
    return set->pool_used++;
}

static void store(ss_pairset *set, uint32_t *slot, ss_mask mask) {
    bool owned = *slot >= FIRST_OWN_SLOT && !(*slot >> SS_SLOT_COUNT_SHIFT);
    unsigned count = ss_mask_count(mask);
    if (count > INLINE_LIMIT && count < SS_BLOCK_SIZE) {
        *slot = owned ? *slot : take_slot(set);
        set->pool[*slot] = mask;
        return;
    }
    if (owned) {
        set->pool[*slot].words[0] = set->free_slot;
        set->free_slot = *slot;
    }
    if (count == SS_BLOCK_SIZE) {
        *slot = FULL_SLOT;
        return;
    }
    uint32_t members = 0;
    SS_MASK_FOR_EACH(bit, mask) {
        members = members << 8 | bit;
    }
    *slot = count << SS_SLOT_COUNT_SHIFT | members;
}

void ss_pairset_prefetch(const ss_pairset *set, const ss_pick *picks, size_t count) {
    for (const ss_pick *pick = picks; pick < picks + count; pick++) {
        uint32_t slot = set->slots[pick->port] ? set->slots[pick->port][pick->block] : 0;
        const ss_mask *mask = &set->pool[slot & -(uint32_t) !(slot >> SS_SLOT_COUNT_SHIFT)];
        __builtin_prefetch(mask->words);
        __builtin_prefetch(mask->words + SS_MASK_WORDS - 1); // it may lie across two lines
    }
}

ss_mask ss_pairset_add(ss_pairset *set, uint32_t block, uint32_t port, ss_mask mask) {
    ss_mask before = ss_pairset_get(set, block, port);
    ss_mask added = ss_mask_minus(mask, before);
    unsigned count = ss_mask_count(added);
    if (count) {
        if (!set->slots[port]) {
            set->slots[port] = g_new0(uint32_t, set->space->block_count);
        }
        store(set, &set->slots[port][block], ss_mask_or(before, mask));
        set->counts[port] += count;
        set->total += count;
    }
    return added;
}

void ss_pairset_remove(ss_pairset *set, uint32_t block, uint32_t port, ss_mask mask) {
    ss_mask before = ss_pairset_get(set, block, port);
    unsigned count = ss_mask_count(ss_mask_and(before, mask));
    if (count) {
        store(set, &set->slots[port][block], ss_mask_minus(before, mask));
        set->counts[port] -= count;
        set->total -= count;
    }
}

uint64_t ss_ordinary_responders(const ss_pairset *set, uint32_t port) {
    uint64_t count = set->counts[port];
    for (uint32_t block = 0; count && block < set->space->block_count; block++) {
        if (ss_pairset_any(set, block, port)) {
            ss_mask mask = ss_pairset_get(set, block, port);
            count -= ss_mask_answers_all(mask) ? ss_mask_count(mask) : 0;
        }
    }
    return count;
}
