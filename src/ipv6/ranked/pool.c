#include "pool.h"
#include "table_memory.h"

#include "smartscan/base/vectorize.h"

enum { FIRST_SLOTS = 1024, SCORE_SAMPLE = 100000, SCORE_RUN = 32 };

void pool_init(candidate_pool *pool) {
    *pool = (candidate_pool){g_array_new(FALSE, FALSE, sizeof(candidate)),
                             g_array_new(FALSE, FALSE, sizeof(uint16_t)),
                             g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                             .slots = g_new0(uint64_t, FIRST_SLOTS), .slot_mask = FIRST_SLOTS - 1};
}

void pool_clear(candidate_pool *pool) {
    g_array_unref(pool->candidates);
    g_array_unref(pool->scores);
    g_array_unref(pool->stale);
    g_free(pool->slots);
}

static uint64_t tag_of(ss_ipv6 address) {
    return address_hash(address, 0) >> 32;
}

static void grow(candidate_pool *pool) {
    size_t size = pool->slot_mask + 1;
    g_autofree uint64_t *old = pool->slots;
    pool->slots = table_memory(2 * size * sizeof *old);
    pool->slot_mask = 2 * size - 1;
    for (size_t i = 0; i < size; i++) {
        if (old[i]) {
            size_t at = old[i] >> 32 & pool->slot_mask;
            while (pool->slots[at]) {
                at = (at + 1) & pool->slot_mask;
            }
            pool->slots[at] = old[i];
        }
    }
}

// The first slot from `at` on that is empty or has the tag.
static size_t find_tag(const candidate_pool *pool, uint64_t tag, size_t at) {
    for (at &= pool->slot_mask; pool->slots[at] && pool->slots[at] >> 32 != tag;) {
        at = (at + 1) & pool->slot_mask;
    }
    return at;
}

uint32_t pool_index(candidate_pool *pool, ss_ipv6 address) {
    if (pool->candidates->len > pool->slot_mask / 4 * 3) {
        grow(pool);
    }
    uint64_t tag = tag_of(address);
    size_t at = find_tag(pool, tag, tag);
    for (; pool->slots[at]; at = find_tag(pool, tag, at + 1)) {
        uint32_t index = (uint32_t)pool->slots[at] - 1;
        if (pool_at(pool, index)->address == address) {
            return index;
        }
    }
    g_array_append_vals(pool->candidates, &(candidate){address, .rule = RULE_COUNT}, 1);
    g_array_append_vals(pool->scores, &(uint16_t){SPENT + 1}, 1);
    pool->unspent++;
    pool->slots[at] = tag << 32 | pool->candidates->len;
    return pool->candidates->len - 1;
}

void pool_spend(candidate_pool *pool, uint32_t index) {
    pool->unspent -= *pool_score(pool, index) != SPENT;
    *pool_score(pool, index) = SPENT;
}

static void accept(candidate_pool *pool, const proposal *proposed) {
    uint32_t index = pool_index(pool, proposed->address);
    if (*pool_score(pool, index) == SPENT) {
        return;
    }
    candidate *entry = pool_at(pool, index);
    uint8_t *votes = &entry->votes[proposed->rule];
    if (proposed->rule != RULE_REGION) {
        *votes = (uint8_t)MIN(*votes + proposed->votes, UINT8_MAX);
    } else if (proposed->votes > *votes) {
        *votes = proposed->votes;
    } else {
        return;
    }
    if (proposed->rule <= entry->rule) {
        entry->rule = proposed->rule;
        entry->changed = proposed->changed;
    }
    if (!entry->stale) {
        entry->stale = true;
        g_array_append_val(pool->stale, index);
    }
}

// Looking an address up takes two cache misses in turn: its slot's, then its candidate's.
SS_INLINE void prefetch_slot(const candidate_pool *pool, ss_ipv6 address) {
    size_t at = tag_of(address) & pool->slot_mask;
    __builtin_prefetch(&pool->slots[at]);
    __builtin_prefetch(&pool->slots[(at + 4) & pool->slot_mask]);
}

SS_INLINE void prefetch_candidate(const candidate_pool *pool, ss_ipv6 address) {
    uint64_t tag = tag_of(address), slot = pool->slots[find_tag(pool, tag, tag)];
    if (slot) {
        const candidate *entry = pool_at(pool, (uint32_t)slot - 1);
        __builtin_prefetch(&entry->address);
        __builtin_prefetch(&entry->stale);
        __builtin_prefetch(pool_score(pool, (uint32_t)slot - 1));
    }
}

GArray *pool_indexes(candidate_pool *pool, const GArray *addresses) {
    enum { AHEAD = 8 };
    GArray *indexes = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), addresses->len);
    const ss_ipv6 *all = (const ss_ipv6 *)addresses->data;
    for (guint i = 0; i < addresses->len; i++) {
        prefetch_slot(pool, all[MIN(i + 2 * AHEAD, addresses->len - 1)]);
        prefetch_candidate(pool, all[MIN(i + AHEAD, addresses->len - 1)]);
        g_array_append_vals(indexes, &(uint32_t){pool_index(pool, all[i])}, 1);
    }
    return indexes;
}

void pool_flush(candidate_pool *pool) {
    for (unsigned i = 0; i < pool->batched; i++) {
        prefetch_candidate(pool, pool->batch[i].address);
    }
    for (unsigned i = 0; i < pool->batched; i++) {
        accept(pool, &pool->batch[i]);
    }
    pool->batched = 0;
}

// A batch lets the cache misses of its look-ups overlap.
void pool_propose(candidate_pool *pool, proposal proposed) {
    prefetch_slot(pool, proposed.address);
    pool->batch[pool->batched++] = proposed;
    if (pool->batched == PROPOSAL_BATCH) {
        pool_flush(pool);
    }
}

// The highest score that at least `count` of the histogram reach; `ties` of that score are needed.
static uint16_t cut_off(const uint32_t *histogram, size_t count, size_t *ties) {
    uint16_t score = SCORE_LEVELS - 1;
    for (; score > SPENT + 1 && histogram[score] < count; score--) {
        count -= histogram[score];
    }
    *ties = count;
    return score;
}

static GArray *scoring_at_least(const candidate_pool *pool, uint16_t least) {
    GArray *indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const uint16_t *scores = pool_score(pool, 0);
    for (uint32_t first = 0; first < pool->scores->len; first += SCORE_RUN) {
        uint32_t end = MIN(first + SCORE_RUN, pool->scores->len);
        uint16_t highest = 0;
        for (size_t i = first; i < end; i++) {
            highest = MAX(highest, scores[i]);
        }
        for (uint32_t i = first; highest >= least && i < end; i++) {
            if (scores[i] >= least) {
                g_array_append_val(indexes, i);
            }
        }
    }
    return indexes;
}

// At least the `count` best. A sample of the scores says where to cut.
static GArray *shortlist(const candidate_pool *pool, size_t count) {
    uint32_t histogram[SCORE_LEVELS] = {0};
    size_t step = pool->scores->len / SCORE_SAMPLE | 1, ties;
    for (size_t i = 0; i < pool->scores->len; i += step) {
        histogram[*pool_score(pool, (uint32_t)i)]++;
    }
    for (size_t sampled = count / step * 5 / 4 + 32;; sampled *= 2) {
        uint16_t least = cut_off(histogram, sampled, &ties);
        GArray *indexes = scoring_at_least(pool, least);
        if (indexes->len >= count || least == SPENT + 1) {
            return indexes;
        }
        g_array_unref(indexes);
    }
}

GArray *pool_best(const candidate_pool *pool, size_t count) {
    GArray *best = shortlist(pool, count);
    uint32_t *indexes = (uint32_t *)best->data;
    uint32_t histogram[SCORE_LEVELS] = {0};
    for (guint i = 0; i < best->len; i++) {
        histogram[*pool_score(pool, indexes[i])]++;
    }
    size_t ties;
    uint16_t least = cut_off(histogram, count, &ties);
    guint kept = 0;
    for (guint i = 0; i < best->len; i++) {
        uint16_t score = *pool_score(pool, indexes[i]);
        if (score > least || (score == least && ties)) {
            ties -= score == least;
            indexes[kept++] = indexes[i];
        }
    }
    return g_array_set_size(best, kept);
}
