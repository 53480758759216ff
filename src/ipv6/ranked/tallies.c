#include "tallies.h"
#include "table_memory.h"

enum { FIRST_SLOTS = 64 };

static tally_table new_table(uint32_t size) {
    return (tally_table){table_memory(size * sizeof(tally)), table_memory(size), .mask = size - 1};
}

void tallies_init(tally_table *table) {
    *table = new_table(FIRST_SLOTS);
}

void tallies_clear(tally_table *table) {
    g_free(table->slots);
    g_free(table->marks);
}

static tally *claim(tally_table *table, uint32_t tag) {
    tally *slot = tallies_find(table, tag);
    table->used += !slot->tag;
    table->marks[tag & table->mask] |= tally_mark(tag);
    slot->tag = tag;
    return slot;
}

static void grow(tally_table *table) {
    tally_table old = *table;
    *table = new_table(2 * (old.mask + 1));
    for (const tally *slot = old.slots; slot <= old.slots + old.mask; slot++) {
        if (slot->tag) {
            *claim(table, slot->tag) = *slot;
        }
    }
    tallies_clear(&old);
}

tally *tallies_insert(tally_table *table, uint32_t tag) {
    if (table->used > table->mask / 2) {
        grow(table);
    }
    return claim(table, tag);
}
