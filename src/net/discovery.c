#include "discovery.h"

#include "bytes.h"

#include <netinet/icmp6.h>
#include <netinet/if_ether.h>

// RFC 4861, sections 4.3, 4.4 and 4.6.1. No packet from beyond the link has this hop limit.
enum { ND_AT_CODE = 1, ND_AT_CHECKSUM = 2, ND_AT_TARGET = 8, ND_AT_OPTIONS = 24 };
enum { ND_HOP_LIMIT = 255, OPTION_AT_MAC = 2, OPTION_UNIT = 8 };

// Returns the size of what it wrote.
static size_t write_arp(const ss_hop *hop, uint32_t address, uint8_t *to_mac, uint8_t *body) {
    memset(to_mac, 0xff, ETH_ALEN);
    struct ether_arp request = {
        .ea_hdr = {htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, sizeof address,
                   htons(ARPOP_REQUEST)},
    };
    memcpy(request.arp_sha, hop->own_mac.bytes, ETH_ALEN);
    ss_put32(request.arp_spa, (uint32_t)hop->source);
    ss_put32(request.arp_tpa, address);
    memcpy(body, &request, sizeof request);
    return sizeof request;
}

// To the solicited-node group (RFC 4291, section 2.7.1), at its MAC (RFC 2464, section 7).
static size_t write_solicitation(const ss_hop *hop, ss_ipv6 address, uint8_t *to_mac, uint8_t *ip) {
    ss_ipv6 group = SS_IPV6(UINT64_C(0xff02) << 48, UINT64_C(0x1ff000000)) | (address & 0xffffff);
    ss_put16(to_mac, 0x3333);
    ss_put32(to_mac + 2, (uint32_t)group);
    uint8_t message[ND_AT_OPTIONS + OPTION_UNIT] = {
        ND_NEIGHBOR_SOLICIT, [ND_AT_OPTIONS] = ND_OPT_SOURCE_LINKADDR, 1};
    ss_ipv6_store(message + ND_AT_TARGET, address);
    memcpy(message + ND_AT_OPTIONS + OPTION_AT_MAC, hop->own_mac.bytes, ETH_ALEN);
    ss_ip_write(ip, &(ss_datagram){.family = SS_V6,
                                   .protocol = IPPROTO_ICMPV6,
                                   .ttl = ND_HOP_LIMIT,
                                   .segment = message,
                                   .segment_size = sizeof message});
    uint64_t pseudo_sum =
        ss_ip6_put_addresses(ip, hop->source, group) + IPPROTO_ICMPV6 + sizeof message;
    ss_put16(ip + SS_IP6_HEADER_SIZE + ND_AT_CHECKSUM,
             ss_checksum(pseudo_sum + ss_sum(message, sizeof message)));
    return SS_IP6_HEADER_SIZE + sizeof message;
}

void ss_discovery_build_request(const ss_hop *hop, ss_ipv6 address, ss_frame *frame) {
    struct ether_header header = {.ether_type =
                                      htons(hop->family == SS_V6 ? ETH_P_IPV6 : ETH_P_ARP)};
    memcpy(header.ether_shost, hop->own_mac.bytes, ETH_ALEN);
    uint8_t *body = frame->bytes + sizeof header;
    size_t size = hop->family == SS_V6
                      ? write_solicitation(hop, address, header.ether_dhost, body)
                      : write_arp(hop, (uint32_t)address, header.ether_dhost, body);
    memcpy(frame->bytes, &header, sizeof header);
    frame->size = (uint16_t)(sizeof header + size);
    frame->egress = hop->egress;
}

static bool read_arp(const ss_captured *packet, ss_discovered *neighbour) {
    struct ether_arp reply;
    if (packet->size < sizeof reply) {
        return false;
    }
    memcpy(&reply, packet->bytes, sizeof reply);
    *neighbour = (ss_discovered){ss_get32(reply.arp_spa), .family = SS_V4};
    memcpy(neighbour->mac.bytes, reply.arp_sha, ETH_ALEN);
    return reply.arp_op == htons(ARPOP_REPLY) && reply.arp_pro == htons(ETH_P_IP) &&
           reply.arp_hln == ETH_ALEN;
}

// The answer to a multicast solicitation must have the MAC among its options.
static bool read_advertisement(const ss_captured *packet, ss_discovered *neighbour) {
    ss_datagram ip;
    if (!ss_ip_read(packet->bytes, packet->size, &ip) || ip.protocol != IPPROTO_ICMPV6 ||
        ip.ttl != ND_HOP_LIMIT || ip.segment_size < ND_AT_OPTIONS ||
        ip.segment[0] != ND_NEIGHBOR_ADVERT || ip.segment[ND_AT_CODE]) {
        return false;
    }
    for (size_t at = ND_AT_OPTIONS; at + OPTION_UNIT <= ip.segment_size && ip.segment[at + 1];
         at += (size_t)ip.segment[at + 1] * OPTION_UNIT) {
        if (ip.segment[at] == ND_OPT_TARGET_LINKADDR) {
            *neighbour = (ss_discovered){ss_ipv6_load(ip.segment + ND_AT_TARGET), .family = SS_V6};
            memcpy(neighbour->mac.bytes, ip.segment + at + OPTION_AT_MAC, ETH_ALEN);
            return true;
        }
    }
    return false;
}

bool ss_discovery_read(const ss_captured *packet, ss_discovered *neighbour) {
    return packet->type == ETH_P_ARP
               ? read_arp(packet, neighbour)
               : packet->type == ETH_P_IPV6 && read_advertisement(packet, neighbour);
}
