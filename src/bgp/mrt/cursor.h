// Reads big-endian fields without leaving its bytes. After an overrun every read gives zero, so a
// parser reads straight down and tests once.
#pragma once

#include "smartscan/bgp/mrt.h"

#include <string.h>

typedef struct {
    const uint8_t *at, *end;
    bool overrun;
} cursor;

static inline size_t bytes_left(const cursor *from) {
    return (size_t)(from->end - from->at);
}

static inline cursor take_bytes(cursor *from, size_t size) {
    if (size > bytes_left(from)) {
        from->at = from->end;
        from->overrun = true;
        return *from;
    }
    from->at += size;
    return (cursor){from->at - size, from->at, from->overrun};
}

// `size` is 1, 2 or 4.
static inline uint32_t take_number(cursor *from, size_t size) {
    cursor field = take_bytes(from, size);
    if (field.overrun) {
        return 0;
    }
    const uint8_t *at = field.at;
    if (size == 4) {
        return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    }
    return size == 2 ? (uint32_t)at[0] << 8 | at[1] : at[0];
}

// Bytes that follow their own count.
static inline cursor take_counted(cursor *from, size_t count_size) {
    return take_bytes(from, take_number(from, count_size));
}

static inline unsigned address_bits(bool is_ipv6) {
    return is_ipv6 ? 128 : 32;
}

static inline ss_bgp_prefix take_address(cursor *from, bool is_ipv6) {
    if (!is_ipv6) {
        return (ss_bgp_prefix){take_number(from, 4), 32, false};
    }
    cursor field = take_bytes(from, 16);
    return (ss_bgp_prefix){field.overrun ? 0 : ss_ipv6_load(field.at), 128, true};
}

// Clears the bits past `length`, whose value RFC 4271 calls irrelevant.
static inline ss_bgp_prefix shorten(ss_bgp_prefix prefix, unsigned length) {
    unsigned spare = address_bits(prefix.is_ipv6) - length;
    prefix.address = length ? prefix.address >> spare << spare : 0;
    prefix.length = (uint8_t)length;
    return prefix;
}

// A length in bits, then as few bytes as hold it. An impossible length counts as an overrun.
static inline ss_bgp_prefix take_prefix(cursor *from, bool is_ipv6) {
    unsigned length = take_number(from, 1);
    cursor field = take_bytes(from, length <= address_bits(is_ipv6) ? (length + 7) / 8 : SIZE_MAX);
    ss_bgp_prefix prefix = {.is_ipv6 = is_ipv6};
    if (field.overrun) {
        return prefix;
    }
    if (is_ipv6) {
        uint8_t bytes[16] = {0};
        memcpy(bytes, field.at, bytes_left(&field));
        prefix.address = ss_ipv6_load(bytes);
        return shorten(prefix, length);
    }
    uint32_t address = 0;
    for (unsigned shift = 24; field.at < field.end; shift -= 8) {
        address |= (uint32_t)*field.at++ << shift;
    }
    prefix.address = address & ~(UINT64_C(0xffffffff) >> length);
    prefix.length = (uint8_t)length;
    return prefix;
}
