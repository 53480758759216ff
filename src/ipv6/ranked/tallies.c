#include "tallies.h"

static tally_bucket *new_buckets(size_t count) {
    return g_aligned_alloc0(count, sizeof(tally_bucket), _Alignof(tally_bucket));
}

void tallies_init(tally_table *table) {
    *table = (tally_table){new_buckets(1),
                           .counts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(tally)), 1)};
}

void tallies_clear(tally_table *table) {
    g_aligned_free(table->buckets);
    g_array_unref(table->counts);
}

static void place(tally_table *table, uint32_t tag, uint32_t index) {
    for (uint32_t at = tag;; at++) {
        tally_bucket *bucket = &table->buckets[at & table->mask];
        for (size_t i = 0; i < BUCKET_SLOTS; i++) {
            if (!bucket->tags[i]) {
                bucket->tags[i] = tag;
                bucket->indexes[i] = index;
                return;
            }
        }
    }
}

static void grow(tally_table *table) {
    size_t size = (size_t)table->mask + 1;
    tally_bucket *old = table->buckets;
    table->buckets = new_buckets(2 * size);
    table->mask = 2 * table->mask + 1;
    for (const tally_bucket *bucket = old; bucket < old + size; bucket++) {
        for (size_t i = 0; i < BUCKET_SLOTS && bucket->tags[i]; i++) {
            place(table, bucket->tags[i], bucket->indexes[i]);
        }
    }
    g_aligned_free(old);
}

tally *tallies_insert(tally_table *table, uint32_t tag) {
    uint32_t index = tallies_index(table, tag);
    if (!index) {
        index = table->counts->len;
        if (index / (BUCKET_SLOTS / 2) > table->mask) {
            grow(table);
        }
        g_array_set_size(table->counts, index + 1);
        place(table, tag, index);
    }
    return tallies_at(table, index);
}
