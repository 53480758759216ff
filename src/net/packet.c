#include "packet.h"

#include "bytes.h"
#include "smartscan/base/address.h"
#include "smartscan/net/wire.h"

#include <netinet/ip.h>
#include <netinet/ip_icmp.h>

enum {
    ETHERNET_AT_DESTINATION = 0,
    ETHERNET_AT_SOURCE = 6,
    ETHERNET_AT_TYPE = 12,

    IP_AT_LENGTH = 2,
    IP_AT_IDENTIFIER = 4,
    IP_AT_FRAGMENT = 6,
    IP_AT_TTL = 8,
    IP_AT_PROTOCOL = 9,
    IP_AT_CHECKSUM = 10,
    IP_AT_SOURCE = 12,
    IP_AT_DESTINATION = 16,
    IP_HEADER_SIZE = 20,

    ICMP_AT_REST = 4,
};

typedef struct {
    const uint8_t *header;
    const uint8_t *segment;
    size_t segment_size;
} datagram;

void ss_packet_format_clear(ss_packet_format *format) {
    g_clear_pointer(&format->blanks, g_array_unref);
    g_clear_pointer(&format->given_sources, g_array_unref);
    g_clear_pointer(&format->hop_sources, g_array_unref);
}

bool ss_packet_add_blank(ss_packet_format *format, const char *args, uint16_t port, uint8_t ttl,
                         GError **error) {
    g_autoptr(GByteArray) segment = g_byte_array_new();
    if (!format->module->write_blank(segment, args, port, error)) {
        return false;
    }
    ss_blank blank = {port, .frame.size = (uint16_t)(ETH_HLEN + IP_HEADER_SIZE + segment->len)};
    g_assert(blank.frame.size <= sizeof blank.frame.bytes);
    ss_put16(blank.frame.bytes + ETHERNET_AT_TYPE, ETH_P_IP);

    uint8_t *ip = blank.frame.bytes + ETH_HLEN;
    ip[0] = IPVERSION << 4 | IP_HEADER_SIZE / 4;
    ss_put16(ip + IP_AT_LENGTH, (uint16_t)(IP_HEADER_SIZE + segment->len));
    ss_put16(ip + IP_AT_IDENTIFIER, SS_IP_IDENTIFIER);
    ip[IP_AT_TTL] = ttl;
    ip[IP_AT_PROTOCOL] = format->module->protocol;
    memcpy(ip + IP_HEADER_SIZE, segment->data, segment->len);

    blank.ip_sum = ss_sum(ip, IP_HEADER_SIZE);
    blank.segment_sum = ss_sum(segment->data, segment->len);
    blank.pseudo_sum = format->module->protocol + segment->len;
    g_array_append_val(format->blanks, blank);
    return true;
}

size_t ss_packet_longest_frame(const ss_packet_format *format) {
    size_t longest = 0;
    for (guint i = 0; i < format->blanks->len; i++) {
        longest = MAX(longest, g_array_index(format->blanks, ss_blank, i).frame.size);
    }
    return longest;
}

static const ss_blank *blank_for(const ss_packet_format *format, uint16_t port) {
    guint i = format->blanks->len - 1;
    while (i > 0 && g_array_index(format->blanks, ss_blank, i).port != port) {
        i--;
    }
    return &g_array_index(format->blanks, ss_blank, i);
}

void ss_packet_build(const ss_packet_format *format, const ss_hop *hop, ss_probe probe,
                     unsigned copy, ss_frame *frame) {
    const ss_blank *blank = blank_for(format, probe.port);
    frame->size = blank->frame.size;
    frame->egress = hop->egress;
    memcpy(frame->bytes, blank->frame.bytes, frame->size);
    memcpy(frame->bytes + ETHERNET_AT_DESTINATION, hop->next_mac.bytes, ETH_ALEN);
    memcpy(frame->bytes + ETHERNET_AT_SOURCE, hop->source_mac.bytes, ETH_ALEN);

    const GArray *given = format->given_sources;
    uint32_t source = given->len && !hop->local
                          ? g_array_index(given, uint32_t, (probe.address + copy) % given->len)
                          : hop->source;
    uint64_t addresses = (uint64_t)source + probe.address;
    uint8_t *ip = frame->bytes + ETH_HLEN;
    ss_put32(ip + IP_AT_SOURCE, source);
    ss_put32(ip + IP_AT_DESTINATION, probe.address);
    ss_put16(ip + IP_AT_CHECKSUM, ss_checksum(blank->ip_sum + addresses));
    format->module->fill(ip + IP_HEADER_SIZE, probe, ss_cookie_of(&format->jar, probe, copy),
                         blank->segment_sum, blank->pseudo_sum + addresses);
}

static bool lists(const GArray *addresses, uint32_t address) {
    for (guint i = 0; i < addresses->len; i++) {
        if (g_array_index(addresses, uint32_t, i) == address) {
            return true;
        }
    }
    return false;
}

static bool is_ours(const ss_packet_format *format, uint32_t address) {
    return lists(format->hop_sources, address) || lists(format->given_sources, address);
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
        ss_get32(quoted.header + IP_AT_SOURCE) != reply->destination) {
        return false;
    }
    reply->kind = SS_REPLY_ICMP;
    reply->icmp_type = outer.segment[0];
    reply->icmp_code = outer.segment[1];
    reply->data = outer.segment + ICMP_AT_REST;
    reply->data_size = (uint16_t)(outer.segment_size - ICMP_AT_REST);
    reply->icmp_rest = ss_get32(reply->data);
    reply->target = ss_get32(quoted.header + IP_AT_DESTINATION);
    return format->module->read_quote(&format->jar, quoted.segment, reply);
}

bool ss_packet_read(const ss_packet_format *format, const uint8_t *bytes, size_t size,
                    ss_reply *reply) {
    datagram ip;
    if (!read_datagram(bytes, size, &ip) ||
        !is_ours(format, ss_get32(ip.header + IP_AT_DESTINATION))) {
        return false;
    }
    *reply = (ss_reply){
        .target = ss_get32(ip.header + IP_AT_SOURCE),
        .source = ss_get32(ip.header + IP_AT_SOURCE),
        .destination = ss_get32(ip.header + IP_AT_DESTINATION),
        .ip_id = ss_get16(ip.header + IP_AT_IDENTIFIER),
        .ttl = ip.header[IP_AT_TTL],
        .mss = SS_ABSENT,
        .window_scale = SS_ABSENT,
        .sack_permitted = SS_ABSENT,
        .timestamp_value = SS_ABSENT,
        .timestamp_echo = SS_ABSENT,
    };
    uint8_t protocol = ip.header[IP_AT_PROTOCOL];
    if (protocol == IPPROTO_UDP && reply->ip_id == SS_IP_IDENTIFIER &&
        is_ours(format, reply->source)) {
        return false; // on loopback, a probe could pass for its own reply
    }
    if (protocol == format->module->protocol &&
        format->module->read_reply(&format->jar, ip.segment, ip.segment_size, reply)) {
        return true;
    }
    return protocol == IPPROTO_ICMP && read_icmp_error(format, ip, reply);
}

static void append_hosts(GString *filter, const GArray *addresses) {
    for (guint i = 0; i < addresses->len; i++) {
        char address[SS_ADDRESS_TEXT];
        ss_address_format(address, g_array_index(addresses, uint32_t, i));
        g_string_append_printf(filter, "%sip dst host %s", filter->len ? " or " : "", address);
    }
}

char *ss_packet_capture_filter(const ss_packet_format *format) {
    g_autoptr(GString) hosts = g_string_new(NULL);
    append_hosts(hosts, format->hop_sources);
    append_hosts(hosts, format->given_sources);
    return g_strdup_printf("(%s) and (icmp or %s)", hosts->str, format->module->capture_filter);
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
