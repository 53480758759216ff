// The groups of addresses whose hosts and answers are counted.
#pragma once

#include "survey.h"

// Pn is a prefix of n bits, ID the interface identifier, and BUT all except the part named.
typedef enum {
    P32,
    P44,
    P48,
    P56,
    P60,
    P64,
    P112,
    P116,
    P120,
    P124,
    P126,
    ID,
    P32_ID,
    P48_ID,
    P52_ID,
    P56_ID,
    P60_ID,
    BUT_SITE,
    BUT_SUBNET_MIDDLE,
    P32_SUBNET_BYTE,
    P48_LOW_BYTE,
    P64_LOW_GROUP,
    P116_LOW_NYBBLE,
    P104,
} context;

extern const ss_ipv6 CONTEXT_BITS[CONTEXT_COUNT];

static inline uint32_t context_tag(context group, ss_ipv6 address) {
    return tally_tag(address_hash(address & CONTEXT_BITS[group], 0));
}

// The same rule and digits in a /32, in a /48, or with all other digits alike.
static inline uint32_t move_tag(unsigned move, const candidate *entry) {
    ss_ipv6 bits = move == 0   ? CONTEXT_BITS[P32]
                   : move == 1 ? CONTEXT_BITS[P48]
                               : ~nybble_bits(entry->changed);
    return tally_tag(
        address_hash(entry->address & bits, ss_mix((uint64_t)entry->changed << 8 | entry->rule)));
}
