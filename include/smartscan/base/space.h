// The target space: every pair of a target address and a port. Addresses are grouped in blocks,
// one for each /24 with a target, numbered in address order. Ports are named by their index.
#pragma once

#include "smartscan/base/mask.h"
#include "smartscan/base/stand_ins.h"

#define SS_NONE UINT32_MAX
enum { SS_PORT_LIMIT = 65536 };

typedef struct {
    ss_ranges *ranges;
    uint64_t address_count;
    uint64_t pair_count;
    uint32_t port_count;
    uint16_t *ports;
    uint32_t *port_indexes; // by port number; SS_NONE where not scanned
    uint32_t block_count;
    uint32_t *prefixes;            // by block: address >> 8
    uint32_t *shape_of;            // by block: index into `shapes`
    GArray *shapes;                // of ss_mask; the first is the whole /24
    uint32_t *first_blocks;        // by /16, and one more: its first block
    uint64_t *range_offsets;       // by range: the addresses before it
    const ss_stand_ins *stand_ins; // set by the owner when there are IPv6 targets
} ss_space;

// `ranges` must be normalized, and `ports` distinct.
ss_space *ss_space_new(ss_ranges *ranges, const uint16_t *ports, uint32_t port_count);
void ss_space_free(ss_space *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_space, ss_space_free)

static inline ss_mask ss_space_targets(const ss_space *space, uint32_t block) {
    return g_array_index(space->shapes, ss_mask, space->shape_of[block]);
}

// The block of a target address, or SS_NONE for any other address.
uint32_t ss_space_block(const ss_space *space, uint32_t address);

// The target address that has `rank` targets below it.
uint32_t ss_space_address(const ss_space *space, uint64_t rank);

static inline bool ss_space_is_ipv6(const ss_space *space, uint32_t address) {
    return space->stand_ins && address >= SS_FIRST_STAND_IN;
}

// Writes a target's real address, terminated, into SS_IPV6_TEXT bytes and returns its end.
char *ss_space_format(const ss_space *space, char *out, uint32_t address);
