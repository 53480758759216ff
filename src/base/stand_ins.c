#include "smartscan/base/stand_ins.h"

#include <stdatomic.h>

enum {
    // Short of a whole /24, so that a list of live hosts is never taken for a middlebox.
    BLOCK_CAPACITY = 250,
    BLOCK_LIMIT = 1 << 21,
    CROWD = 16, // with this many in a block, the next /112 starts another
};

struct ss_stand_ins {
    GArray *addresses;   // of ss_ipv6, by rank; never resized once the table exists
    GArray *first_ranks; // of uint32_t, by block, and one more
    GArray *samples;
    uint32_t bound;
    _Atomic uint32_t *table; // of stand-ins, open-addressed; the wire's thread reads it unlocked
    size_t table_mask;
};

static ss_stand_ins *new_map(GArray *addresses) {
    guint count = addresses->len;
    ss_stand_ins *map = g_new0(ss_stand_ins, 1);
    map->addresses = addresses;
    map->first_ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    map->table_mask = ((size_t)1 << g_bit_storage(count + count / 2)) - 1;
    map->table = g_new0(_Atomic uint32_t, map->table_mask + 1);
    return map;
}

static void enter(ss_stand_ins *map, ss_ipv6 address, uint32_t stand_in) {
    size_t slot = ss_ipv6_hash(&address) & map->table_mask;
    while (atomic_load_explicit(&map->table[slot], memory_order_relaxed)) {
        slot = (slot + 1) & map->table_mask;
    }
    atomic_store_explicit(&map->table[slot], stand_in, memory_order_release);
}

// Addresses that differ in their first `length` bits go in different blocks.
static void split_into_blocks(ss_stand_ins *map, unsigned length) {
    const ss_ipv6 *addresses = (const ss_ipv6 *)map->addresses->data;
    g_array_set_size(map->first_ranks, 0);
    for (uint32_t rank = 0, filled = 0; rank < map->addresses->len; rank++, filled++) {
        ss_ipv6 difference = rank ? addresses[rank] ^ addresses[rank - 1] : 0;
        if (!rank || filled == BLOCK_CAPACITY ||
            (length && (difference >> (128 - length) || (filled >= CROWD && difference >> 16)))) {
            g_array_append_val(map->first_ranks, rank);
            filled = 0;
        }
    }
    g_array_append_val(map->first_ranks, map->addresses->len);
}

static uint32_t first_rank(const ss_stand_ins *map, uint32_t block) {
    return g_array_index(map->first_ranks, uint32_t, block);
}

ss_stand_ins *ss_stand_ins_lay_out(const ss_ranges6 *targets) {
    ss_stand_ins *map = new_map(ss_ranges6_members(targets));
    map->samples = g_array_ref(map->addresses);
    // A list with more /64s than there are blocks is grouped more coarsely.
    for (unsigned length = 64;
         split_into_blocks(map, length), map->first_ranks->len > BLOCK_LIMIT;) {
        length -= 8;
    }
    for (uint32_t block = 0; block + 1 < map->first_ranks->len; block++) {
        for (uint32_t rank = first_rank(map, block); rank < first_rank(map, block + 1); rank++) {
            enter(map, g_array_index(map->addresses, ss_ipv6, rank),
                  SS_FIRST_STAND_IN + (block << 8) + rank - first_rank(map, block));
        }
    }
    return map;
}

ss_stand_ins *ss_stand_ins_reserve(uint32_t count, GArray *seeds) {
    ss_stand_ins *map =
        new_map(g_array_set_size(g_array_new(FALSE, FALSE, sizeof(ss_ipv6)), count));
    map->samples = g_array_ref(seeds);
    for (uint32_t rank = 0; rank < count; rank += BLOCK_CAPACITY) {
        g_array_append_val(map->first_ranks, rank);
    }
    g_array_append_val(map->first_ranks, count);
    return map;
}

uint32_t ss_stand_ins_bind(ss_stand_ins *map, ss_ipv6 address) {
    g_assert(map->bound < map->addresses->len);
    uint32_t rank = map->bound++;
    uint32_t stand_in = SS_FIRST_STAND_IN + (rank / BLOCK_CAPACITY << 8) + rank % BLOCK_CAPACITY;
    g_array_index(map->addresses, ss_ipv6, rank) = address;
    enter(map, address, stand_in);
    return stand_in;
}

void ss_stand_ins_free(ss_stand_ins *map) {
    g_array_unref(map->addresses);
    g_array_unref(map->first_ranks);
    g_array_unref(map->samples);
    g_free((void *)map->table);
    g_free(map);
}

ss_ranges *ss_stand_ins_ranges(const ss_stand_ins *map) {
    ss_ranges *ranges = ss_ranges_new();
    for (uint32_t block = 0; block + 1 < map->first_ranks->len; block++) {
        uint32_t first = SS_FIRST_STAND_IN + (block << 8);
        ss_ranges_add(ranges, (ss_range){first, first + first_rank(map, block + 1) -
                                                    first_rank(map, block) - 1});
    }
    return ranges;
}

const GArray *ss_stand_ins_samples(const ss_stand_ins *map) {
    return map->samples;
}

uint32_t ss_stand_in_rank(const ss_stand_ins *map, uint32_t stand_in) {
    return first_rank(map, (stand_in - SS_FIRST_STAND_IN) >> 8) + (stand_in & 255);
}

ss_ipv6 ss_stand_in_address(const ss_stand_ins *map, uint32_t stand_in) {
    return g_array_index(map->addresses, ss_ipv6, ss_stand_in_rank(map, stand_in));
}

uint32_t ss_stand_in_of(const ss_stand_ins *map, ss_ipv6 address) {
    for (size_t slot = ss_ipv6_hash(&address) & map->table_mask;;
         slot = (slot + 1) & map->table_mask) {
        uint32_t stand_in = atomic_load_explicit(&map->table[slot], memory_order_acquire);
        if (!stand_in || ss_stand_in_address(map, stand_in) == address) {
            return stand_in;
        }
    }
}
