// Big-endian fields at any alignment, and the Internet checksum.
#pragma once

#include <arpa/inet.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t ss_get16(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t ss_get32(const uint8_t *at) {
    return (uint32_t)ss_get16(at) << 16 | ss_get16(at + 2);
}

static inline void ss_put16(uint8_t *at, uint16_t value) {
    value = htons(value);
    memcpy(at, &value, sizeof value);
}

static inline void ss_put32(uint8_t *at, uint32_t value) {
    value = htonl(value);
    memcpy(at, &value, sizeof value);
}

// Sums may be added to each other, and to any aligned 16- or 32-bit field, before ss_checksum.
static inline uint64_t ss_sum(const uint8_t *bytes, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += (uint64_t)bytes[i] << (i % 2 ? 0 : 8);
    }
    return sum;
}

static inline uint16_t ss_checksum(uint64_t sum) {
    sum = (sum & UINT32_MAX) + (sum >> 32);
    for (int fold = 0; fold < 3; fold++) {
        sum = (sum & UINT16_MAX) + (sum >> 16);
    }
    return (uint16_t)~sum;
}
