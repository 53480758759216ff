// IP headers of both families. An address of either is an ss_ipv6, IPv4's in the low 32 bits.
#pragma once

#include "smartscan/base/ipv6.h"

typedef enum { SS_V4, SS_V6 } ss_family;
enum { SS_FAMILY_COUNT = 2 };

enum {
    SS_IP4_AT_CHECKSUM = 10,
    SS_IP4_AT_SOURCE = 12,
    SS_IP4_AT_DESTINATION = 16,
    SS_IP4_HEADER_SIZE = 20,

    SS_IP6_AT_SOURCE = 8,
    SS_IP6_AT_DESTINATION = 24,
    SS_IP6_HEADER_SIZE = 40,
};

typedef struct {
    ss_ipv6 source, destination;
    ss_family family;
    uint32_t mark; // the identifier, or the flow label
    uint8_t protocol, ttl;
    const uint8_t *segment; // what follows the header and its extensions
    size_t segment_size;
} ss_datagram;

static inline size_t ss_ip_header_size(ss_family family) {
    return family == SS_V6 ? SS_IP6_HEADER_SIZE : SS_IP4_HEADER_SIZE;
}

uint16_t ss_ip_ether_type(ss_family family);

// Writes the header, with zeros for the addresses and the checksum, and then the segment.
void ss_ip_write(uint8_t *ip, const ss_datagram *datagram);

// Returns the addresses' part of a pseudo-header's sum.
uint64_t ss_ip6_put_addresses(uint8_t *ip, ss_ipv6 source, ss_ipv6 destination);

// Whether any bytes at all begin a datagram, or the first fragment of one.
bool ss_ip_read(const uint8_t *ip, size_t size, ss_datagram *datagram);

bool ss_ip_parse(ss_family family, const char *text, ss_ipv6 *address);

// Writes at most SS_IPV6_TEXT bytes, and returns the place of the terminator.
char *ss_ip_format(char *out, ss_family family, ss_ipv6 address);
