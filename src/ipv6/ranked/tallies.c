#include "tallies.h"

enum { FIRST_SLOTS = 64 };

void tallies_init(tally_table *table) {
    *table = (tally_table){g_new0(tally, FIRST_SLOTS), .mask = FIRST_SLOTS - 1};
}

void tallies_clear(tally_table *table) {
    g_free(table->slots);
}

static void grow(tally_table *table) {
    size_t size = (size_t)table->mask + 1;
    g_autofree tally *old = table->slots;
    table->slots = g_new0(tally, 2 * size);
    table->mask = 2 * table->mask + 1;
    for (size_t i = 0; i < size; i++) {
        if (old[i].tag) {
            *tallies_find(table, old[i].tag) = old[i];
        }
    }
}

tally *tallies_insert(tally_table *table, uint32_t tag) {
    if (table->used > table->mask / 2) {
        grow(table);
    }
    tally *slot = tallies_find(table, tag);
    table->used += !slot->tag;
    slot->tag = tag;
    return slot;
}
