#include "packet.h"

#include "bytes.h"
#include "smartscan/base/address.h"
#include "smartscan/net/wire.h"

#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>

enum {
    ETHERNET_AT_DESTINATION = 0,
    ETHERNET_AT_SOURCE = 6,
    ETHERNET_AT_TYPE = 12,
    VLAN_TAG_SIZE = 4,

    IP_AT_LENGTH = 2,
    IP_AT_IDENTIFIER = 4,
    IP_AT_FRAGMENT = 6,
    IP_AT_TTL = 8,
    IP_AT_PROTOCOL = 9,
    IP_AT_CHECKSUM = 10,
    IP_AT_SOURCE = 12,
    IP_AT_DESTINATION = 16,
    IP_HEADER_SIZE = 20,
};

typedef struct {
    const uint8_t *header;
    const uint8_t *segment;
    size_t segment_size;
} datagram;

size_t ss_packet_frame_size(const ss_probe_module *module) {
    return ETH_HLEN + IP_HEADER_SIZE + module->size;
}

ss_packet_format ss_packet_format_make(const ss_probe_module *module, uint32_t source_address,
                                       ss_mac source_mac, ss_mac gateway_mac) {
    ss_packet_format format = {
        .module = module,
        .secret = ss_secret_new(),
        .source_address = source_address,
        .frame_size = ss_packet_frame_size(module),
    };
    g_assert(format.frame_size <= SS_FRAME_LIMIT);
    uint8_t *ethernet = format.blank.bytes;
    memcpy(ethernet + ETHERNET_AT_DESTINATION, gateway_mac.bytes, ETH_ALEN);
    memcpy(ethernet + ETHERNET_AT_SOURCE, source_mac.bytes, ETH_ALEN);
    ss_put16(ethernet + ETHERNET_AT_TYPE, ETH_P_IP);

    uint8_t *ip = ethernet + ETH_HLEN;
    ip[0] = IPVERSION << 4 | IP_HEADER_SIZE / 4;
    ss_put16(ip + IP_AT_LENGTH, (uint16_t)(IP_HEADER_SIZE + module->size));
    ss_put16(ip + IP_AT_IDENTIFIER, SS_IP_IDENTIFIER);
    ip[IP_AT_TTL] = IPDEFTTL;
    ip[IP_AT_PROTOCOL] = module->protocol;
    ss_put32(ip + IP_AT_SOURCE, source_address);
    memcpy(ip + IP_HEADER_SIZE, module->blank, module->size);

    format.ip_sum = ss_sum(ip, IP_HEADER_SIZE);
    format.segment_sum =
        ss_sum(module->blank, module->size) + source_address + module->protocol + module->size;
    return format;
}

void ss_packet_build(const ss_packet_format *format, ss_probe probe, ss_frame *frame) {
    *frame = format->blank;
    uint8_t *ip = frame->bytes + ETH_HLEN;
    ss_put32(ip + IP_AT_DESTINATION, probe.address);
    ss_put16(ip + IP_AT_CHECKSUM, ss_checksum(format->ip_sum + probe.address));
    format->module->fill(ip + IP_HEADER_SIZE, probe, ss_cookie_of(&format->secret, probe),
                         format->segment_sum + probe.address);
}

// Checksums go unchecked: with offloading, a capture may see them unfinished.
static bool read_datagram(const uint8_t *ip, size_t size, datagram *out) {
    if (size < IP_HEADER_SIZE || ip[0] >> 4 != IPVERSION ||
        ss_get16(ip + IP_AT_FRAGMENT) & IP_OFFMASK) {
        return false;
    }
    size_t header_size = (size_t)(ip[0] & 15) * 4;
    size = MIN(size, ss_get16(ip + IP_AT_LENGTH)); // short frames are padded
    if (header_size < IP_HEADER_SIZE || header_size > size) {
        return false;
    }
    *out = (datagram){ip, ip + header_size, size - header_size};
    return true;
}

// libpcap puts back the VLAN tags that the kernel took off.
static bool read_frame(const uint8_t *bytes, size_t size, datagram *out) {
    for (size_t at = ETHERNET_AT_TYPE; at + 2 <= size; at += VLAN_TAG_SIZE) {
        uint16_t type = ss_get16(bytes + at);
        if (type != ETH_P_8021Q && type != ETH_P_8021AD) {
            return type == ETH_P_IP && read_datagram(bytes + at + 2, size - at - 2, out);
        }
    }
    return false;
}

static bool is_icmp_error(uint8_t type) {
    return type == ICMP_DEST_UNREACH || type == ICMP_SOURCE_QUENCH || type == ICMP_REDIRECT ||
           type == ICMP_TIME_EXCEEDED;
}

static bool read_icmp_error(const ss_packet_format *format, datagram outer, ss_reply *reply) {
    datagram quoted;
    if (outer.segment_size < ICMP_MINLEN || !is_icmp_error(outer.segment[0]) ||
        !read_datagram(outer.segment + ICMP_MINLEN, outer.segment_size - ICMP_MINLEN, &quoted) ||
        quoted.segment_size < SS_QUOTE_SIZE ||
        quoted.header[IP_AT_PROTOCOL] != format->module->protocol ||
        ss_get32(quoted.header + IP_AT_SOURCE) != format->source_address) {
        return false;
    }
    reply->kind = SS_REPLY_ICMP;
    reply->icmp_type = outer.segment[0];
    reply->icmp_code = outer.segment[1];
    reply->target = ss_get32(quoted.header + IP_AT_DESTINATION);
    return format->module->read_quote(&format->secret, quoted.segment, reply);
}

bool ss_packet_read(const ss_packet_format *format, const uint8_t *bytes, size_t size,
                    ss_reply *reply) {
    datagram ip;
    if (!read_frame(bytes, size, &ip) ||
        ss_get32(ip.header + IP_AT_DESTINATION) != format->source_address) {
        return false;
    }
    *reply = (ss_reply){
        .target = ss_get32(ip.header + IP_AT_SOURCE),
        .source = ss_get32(ip.header + IP_AT_SOURCE),
        .destination = format->source_address,
        .ip_id = ss_get16(ip.header + IP_AT_IDENTIFIER),
        .ttl = ip.header[IP_AT_TTL],
        .mss = SS_ABSENT,
        .window_scale = SS_ABSENT,
        .sack_permitted = SS_ABSENT,
        .timestamp_value = SS_ABSENT,
        .timestamp_echo = SS_ABSENT,
    };
    uint8_t protocol = ip.header[IP_AT_PROTOCOL];
    if (protocol == format->module->protocol &&
        format->module->read_reply(&format->secret, ip.segment, ip.segment_size, reply)) {
        return true;
    }
    return protocol == IPPROTO_ICMP && read_icmp_error(format, ip, reply);
}

char *ss_packet_capture_filter(const ss_packet_format *format) {
    char address[SS_ADDRESS_TEXT];
    ss_address_format(address, format->source_address);
    return g_strdup_printf("ip dst host %s and (icmp or %s)", address,
                           format->module->capture_filter);
}

static void format_mac_at(char *out, const uint8_t *at) {
    ss_mac mac;
    memcpy(mac.bytes, at, sizeof mac.bytes);
    ss_mac_format(out, mac);
}

void ss_packet_print(const ss_packet_format *format, const ss_frame *frame, FILE *out) {
    const uint8_t *ip = frame->bytes + ETH_HLEN;
    char source[SS_ADDRESS_TEXT], destination[SS_ADDRESS_TEXT];
    ss_address_format(source, ss_get32(ip + IP_AT_SOURCE));
    ss_address_format(destination, ss_get32(ip + IP_AT_DESTINATION));
    char source_mac[SS_MAC_TEXT], destination_mac[SS_MAC_TEXT];
    format_mac_at(source_mac, frame->bytes + ETHERNET_AT_SOURCE);
    format_mac_at(destination_mac, frame->bytes + ETHERNET_AT_DESTINATION);

    format->module->print(out, ip + IP_HEADER_SIZE);
    fprintf(out,
            "ip { saddr: %s | daddr: %s | checksum: 0X%04X }\n"
            "eth { shost: %s | dhost: %s }\n"
            "------------------------------------------------------\n",
            source, destination, ss_get16(ip + IP_AT_CHECKSUM), source_mac, destination_mac);
}
