#include "smartscan/base/space.h"

#include "smartscan/base/address.h"

#include <string.h>

enum { SLASH16_COUNT = 65536 };

static uint32_t count_blocks(const ss_ranges *ranges) {
    uint32_t count = 0;
    uint32_t previous = SS_NONE;
    for (guint i = 0; i < ranges->len; i++) {
        ss_range range = ss_ranges_at(ranges, i);
        count += (range.last >> 8) - (range.first >> 8) + (range.first >> 8 != previous);
        previous = range.last >> 8;
    }
    return count;
}

static void add_blocks(ss_space *space, ss_range range) {
    for (uint32_t prefix = range.first >> 8; prefix <= range.last >> 8; prefix++) {
        if (!space->block_count || space->prefixes[space->block_count - 1] != prefix) {
            space->prefixes[space->block_count++] = prefix;
            space->first_blocks[(prefix >> 8) + 1]++;
        }
        unsigned first = MAX(range.first, prefix << 8) & 255;
        unsigned last = MIN(range.last, prefix << 8 | 255) & 255;
        if (last - first == 255) {
            continue;
        }
        uint32_t *shape = &space->shape_of[space->block_count - 1];
        if (!*shape) {
            *shape = space->shapes->len;
            g_array_set_size(space->shapes, *shape + 1);
        }
        ss_mask *mask = &g_array_index(space->shapes, ss_mask, *shape);
        *mask = ss_mask_or(*mask, ss_mask_span(first, last));
    }
}

ss_space *ss_space_new(ss_ranges *ranges, const uint16_t *ports, uint32_t port_count) {
    ss_space *space = g_new0(ss_space, 1);
    space->ranges = g_array_ref(ranges);
    space->port_count = port_count;
    space->ports = g_memdup2(ports, port_count * sizeof *ports);
    space->port_indexes = g_new(uint32_t, SS_PORT_LIMIT);
    memset(space->port_indexes, 0xff, SS_PORT_LIMIT * sizeof(uint32_t));
    for (uint32_t i = 0; i < port_count; i++) {
        space->port_indexes[ports[i]] = i;
    }

    uint32_t blocks = count_blocks(ranges);
    space->prefixes = g_new(uint32_t, blocks);
    space->shape_of = g_new0(uint32_t, blocks);
    space->first_blocks = g_new0(uint32_t, SLASH16_COUNT + 1);
    space->range_offsets = g_new(uint64_t, ranges->len);
    space->shapes = g_array_new(FALSE, TRUE, sizeof(ss_mask));
    g_array_append_vals(space->shapes, &SS_MASK_FULL, 1);
    for (guint i = 0; i < ranges->len; i++) {
        ss_range range = ss_ranges_at(ranges, i);
        space->range_offsets[i] = space->address_count;
        space->address_count += (uint64_t)(range.last - range.first) + 1;
        add_blocks(space, range);
    }
    for (uint32_t i = 0; i < SLASH16_COUNT; i++) {
        space->first_blocks[i + 1] += space->first_blocks[i];
    }
    space->pair_count = space->address_count * port_count;
    return space;
}

void ss_space_free(ss_space *space) {
    g_array_unref(space->ranges);
    g_array_unref(space->shapes);
    g_free(space->ports);
    g_free(space->port_indexes);
    g_free(space->prefixes);
    g_free(space->shape_of);
    g_free(space->first_blocks);
    g_free(space->range_offsets);
    g_free(space);
}

uint32_t ss_space_block(const ss_space *space, uint32_t address) {
    uint32_t block = space->first_blocks[address >> 16];
    uint32_t count = space->first_blocks[(address >> 16) + 1] - block;
    if (count == SS_BLOCK_SIZE) {
        block += address >> 8 & 255;
    } else {
        for (; count > 1; count -= count / 2) {
            block += space->prefixes[block + count / 2] <= address >> 8 ? count / 2 : 0;
        }
        if (!count || space->prefixes[block] != address >> 8) {
            return SS_NONE;
        }
    }
    if (space->shapes->len == 1) {
        return block;
    }
    ss_mask targets = ss_space_targets(space, block);
    return ss_mask_has(&targets, address & 255) ? block : SS_NONE;
}

uint32_t ss_space_address(const ss_space *space, uint64_t rank) {
    size_t index = 0;
    for (size_t count = space->ranges->len; count > 1; count -= count / 2) {
        index += space->range_offsets[index + count / 2] <= rank ? count / 2 : 0;
    }
    return ss_ranges_at(space->ranges, index).first +
           (uint32_t)(rank - space->range_offsets[index]);
}

char *ss_space_format(const ss_space *space, char *out, uint32_t address) {
    return ss_space_is_ipv6(space, address)
               ? ss_ipv6_format(out, ss_stand_in_address(space->stand_ins, address))
               : ss_address_format(out, address);
}
