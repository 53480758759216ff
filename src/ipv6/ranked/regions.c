#include "regions.h"

#include <math.h>

enum { LEVELS = 64, LEVELS_PER_DOUBLING = 3 };

typedef struct {
    nybble_pattern pattern; // first, so that a region is its own key
    uint32_t hosts;
    uint16_t digits[MOST_FREE_NYBBLES]; // the values seen, as bits
    uint8_t level;
    bool filled;
} region;

struct region_queue {
    GHashTable *all;
    GQueue waiting[LEVELS]; // a region may be left behind at its earlier levels
    uint64_t added;
};

region_queue *region_queue_new(void) {
    region_queue *regions = g_new0(region_queue, 1);
    regions->all = g_hash_table_new_full(pattern_hash, pattern_equal, g_free, NULL);
    return regions;
}

void region_queue_free(region_queue *regions) {
    for (unsigned level = 0; level < LEVELS; level++) {
        g_queue_clear(&regions->waiting[level]);
    }
    g_hash_table_unref(regions->all);
    g_free(regions);
}

// The logarithm of the density. The first host is no evidence, and a digit that keeps to a few
// values says that most of the region is empty.
static uint8_t level_of(const region *area) {
    double density = area->hosts - 0.9;
    double expected_digits = 16 * (1 - pow(15.0 / 16, area->hosts));
    for (unsigned i = 0; i < nybble_count(area->pattern.loose); i++) {
        density *= MIN(1, __builtin_popcount(area->digits[i]) / expected_digits) / 16;
    }
    double level = LEVELS - 1 + LEVELS_PER_DOUBLING * log2(density);
    return (uint8_t)CLAMP(level, 1, LEVELS - 1);
}

void region_queue_note(region_queue *regions, ss_ipv6 host, nybble_set loose) {
    region wanted = {.pattern = {host & ~nybble_bits(loose), loose}};
    region *area = g_hash_table_lookup(regions->all, &wanted);
    if (!area) {
        area = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(regions->all, area);
    }
    if (area->filled) {
        return;
    }
    area->hosts++;
    for (uint16_t *digits = area->digits; loose; loose &= loose - 1) {
        *digits++ |= (uint16_t)(1U << (unsigned)(host >> 4 * __builtin_ctz(loose) & 15));
    }
    uint8_t level = level_of(area);
    if (level != area->level) {
        area->level = level;
        g_queue_push_tail(&regions->waiting[level], area);
    }
}

static region *pop_densest(region_queue *regions) {
    for (unsigned level = LEVELS; level--;) {
        for (region *area; (area = g_queue_pop_head(&regions->waiting[level]));) {
            if (!area->filled && area->level == level) {
                return area;
            }
        }
    }
    return NULL;
}

bool region_queue_fill_one(region_queue *regions, candidate_pool *pool) {
    region *area = pop_densest(regions);
    if (!area) {
        return false;
    }
    area->filled = true;
    guint before = pool->candidates->len;
    ss_ipv6 bits = nybble_bits(area->pattern.loose), value = 0;
    do {
        pool_propose(pool, (proposal){area->pattern.base | value, area->pattern.loose, RULE_REGION,
                                      area->level});
    } while ((value = next_within(value, bits)));
    pool_flush(pool);
    regions->added += pool->candidates->len - before;
    return true;
}

void region_queue_fill(region_queue *regions, candidate_pool *pool, uint64_t total) {
    while (regions->added < total && region_queue_fill_one(regions, pool)) {
    }
}
