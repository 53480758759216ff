#include "ip.h"

#include "bytes.h"
#include "smartscan/base/address.h"

#include <net/ethernet.h>
#include <netinet/ip.h>

enum {
    IP4_AT_LENGTH = 2,
    IP4_AT_IDENTIFIER = 4,
    IP4_AT_FRAGMENT = 6,
    IP4_AT_TTL = 8,
    IP4_AT_PROTOCOL = 9,

    IP6_VERSION = 6,
    IP6_FLOW_LABEL_MASK = 0xfffff,
    IP6_AT_LENGTH = 4,
    IP6_AT_NEXT_HEADER = 6,
    IP6_AT_HOP_LIMIT = 7,

    EXTENSION_AT_LENGTH = 1,
    EXTENSION_AT_FRAGMENT = 2,
    EXTENSION_UNIT = 8,
};

uint16_t ss_ip_ether_type(ss_family family) {
    return family == SS_V6 ? ETH_P_IPV6 : ETH_P_IP;
}

void ss_ip_write(uint8_t *ip, const ss_datagram *datagram) {
    size_t header_size = ss_ip_header_size(datagram->family);
    memset(ip, 0, header_size);
    if (datagram->family == SS_V6) {
        ss_put32(ip, (uint32_t)IP6_VERSION << 28 | datagram->mark);
        ss_put16(ip + IP6_AT_LENGTH, (uint16_t)datagram->segment_size);
        ip[IP6_AT_NEXT_HEADER] = datagram->protocol;
        ip[IP6_AT_HOP_LIMIT] = datagram->ttl;
    } else {
        ip[0] = IPVERSION << 4 | SS_IP4_HEADER_SIZE / 4;
        ss_put16(ip + IP4_AT_LENGTH, (uint16_t)(header_size + datagram->segment_size));
        ss_put16(ip + IP4_AT_IDENTIFIER, (uint16_t)datagram->mark);
        ip[IP4_AT_TTL] = datagram->ttl;
        ip[IP4_AT_PROTOCOL] = datagram->protocol;
    }
    memcpy(ip + header_size, datagram->segment, datagram->segment_size);
}

uint64_t ss_ip6_put_addresses(uint8_t *ip, ss_ipv6 source, ss_ipv6 destination) {
    ss_ipv6_store(ip + SS_IP6_AT_SOURCE, source);
    ss_ipv6_store(ip + SS_IP6_AT_DESTINATION, destination);
    return ss_sum(ip + SS_IP6_AT_SOURCE, 2 * sizeof source);
}

static bool read_ipv4(const uint8_t *ip, size_t size, ss_datagram *datagram) {
    size_t header_size = (size_t)(ip[0] & 15) * 4;
    size = MIN(size, ss_get16(ip + IP4_AT_LENGTH)); // short frames are padded
    if (header_size < SS_IP4_HEADER_SIZE || header_size > size ||
        ss_get16(ip + IP4_AT_FRAGMENT) & IP_OFFMASK) {
        return false;
    }
    *datagram = (ss_datagram){
        .source = ss_get32(ip + SS_IP4_AT_SOURCE),
        .destination = ss_get32(ip + SS_IP4_AT_DESTINATION),
        .family = SS_V4,
        .mark = ss_get16(ip + IP4_AT_IDENTIFIER),
        .protocol = ip[IP4_AT_PROTOCOL],
        .ttl = ip[IP4_AT_TTL],
        .segment = ip + header_size,
        .segment_size = size - header_size,
    };
    return true;
}

// RFC 8200, section 4. Each extension begins with the type of what follows it.
static bool read_ipv6(const uint8_t *ip, size_t size, ss_datagram *datagram) {
    size_t at = SS_IP6_HEADER_SIZE;
    size = MIN(size, at + ss_get16(ip + IP6_AT_LENGTH));
    uint8_t next = ip[IP6_AT_NEXT_HEADER];
    while (next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_FRAGMENT ||
           next == IPPROTO_DSTOPTS) {
        bool fragment = next == IPPROTO_FRAGMENT;
        if (at + EXTENSION_UNIT > size ||
            (fragment && ss_get16(ip + at + EXTENSION_AT_FRAGMENT) >> 3)) {
            return false;
        }
        next = ip[at];
        at += EXTENSION_UNIT * (fragment ? 1 : (size_t)ip[at + EXTENSION_AT_LENGTH] + 1);
    }
    if (at > size) {
        return false;
    }
    *datagram = (ss_datagram){
        .source = ss_ipv6_load(ip + SS_IP6_AT_SOURCE),
        .destination = ss_ipv6_load(ip + SS_IP6_AT_DESTINATION),
        .family = SS_V6,
        .mark = ss_get32(ip) & IP6_FLOW_LABEL_MASK,
        .protocol = next,
        .ttl = ip[IP6_AT_HOP_LIMIT],
        .segment = ip + at,
        .segment_size = size - at,
    };
    return true;
}

// Checksums go unchecked: with offloading, a capture may see them unfinished.
bool ss_ip_read(const uint8_t *ip, size_t size, ss_datagram *datagram) {
    if (size >= SS_IP4_HEADER_SIZE && ip[0] >> 4 == IPVERSION) {
        return read_ipv4(ip, size, datagram);
    }
    return size >= SS_IP6_HEADER_SIZE && ip[0] >> 4 == IP6_VERSION && read_ipv6(ip, size, datagram);
}

bool ss_ip_parse(ss_family family, const char *text, ss_ipv6 *address) {
    if (family == SS_V6) {
        return ss_ipv6_parse(text, address);
    }
    uint32_t narrow = 0;
    bool valid = ss_address_parse(text, &narrow);
    *address = narrow;
    return valid;
}

char *ss_ip_format(char *out, ss_family family, ss_ipv6 address) {
    return family == SS_V6 ? ss_ipv6_format(out, address)
                           : ss_address_format(out, (uint32_t)address);
}
