#include "packet.h"

#include "bytes.h"
#include "smartscan/net/wire.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

enum {
    ETHERNET_AT_DESTINATION = 0,
    ETHERNET_AT_SOURCE = 6,
    ETHERNET_AT_TYPE = 12,

    ICMP_AT_REST = 4,
};

void ss_packet_format_init(ss_packet_format *format) {
    *format = (ss_packet_format){0};
    for (size_t i = 0; i < SS_FAMILY_COUNT; i++) {
        format->families[i] = (ss_family_format){
            .blanks = g_array_new(FALSE, FALSE, sizeof(ss_blank)),
            .given_sources = g_array_new(FALSE, FALSE, sizeof(ss_ipv6)),
            .hop_sources = g_array_new(FALSE, FALSE, sizeof(ss_ipv6)),
        };
    }
}

void ss_packet_format_clear(ss_packet_format *format) {
    for (size_t i = 0; i < SS_FAMILY_COUNT; i++) {
        g_clear_pointer(&format->families[i].blanks, g_array_unref);
        g_clear_pointer(&format->families[i].given_sources, g_array_unref);
        g_clear_pointer(&format->families[i].hop_sources, g_array_unref);
    }
}

bool ss_packet_add_blank(ss_packet_format *format, ss_family family, const char *args,
                         uint16_t port, uint8_t ttl, GError **error) {
    const ss_probe_module *module = format->families[family].module;
    g_autoptr(GByteArray) segment = g_byte_array_new();
    if (!module->write_blank(segment, args, port, error)) {
        return false;
    }
    size_t size = ETH_HLEN + ss_ip_header_size(family) + segment->len;
    if (size > ETH_FRAME_LEN) {
        return ss_fail(error, "the payload is too long for IPv6; shorten --probe-args by %zu bytes",
                       size - ETH_FRAME_LEN);
    }
    ss_blank blank = {port, .frame.size = (uint16_t)size};
    ss_put16(blank.frame.bytes + ETHERNET_AT_TYPE, ss_ip_ether_type(family));
    uint8_t *ip = blank.frame.bytes + ETH_HLEN;
    ss_ip_write(ip, &(ss_datagram){.family = family,
                                   .mark = SS_IP_IDENTIFIER,
                                   .protocol = module->protocol,
                                   .ttl = ttl,
                                   .segment = segment->data,
                                   .segment_size = segment->len});
    blank.ip_sum = ss_sum(ip, ss_ip_header_size(family));
    blank.segment_sum = ss_sum(segment->data, segment->len);
    blank.pseudo_sum = module->protocol + segment->len;
    g_array_append_val(format->families[family].blanks, blank);
    return true;
}

size_t ss_packet_longest_frame(const ss_packet_format *format) {
    size_t longest = 0;
    for (size_t family = 0; family < SS_FAMILY_COUNT; family++) {
        const GArray *blanks = format->families[family].blanks;
        for (guint i = 0; i < blanks->len; i++) {
            longest = MAX(longest, g_array_index(blanks, ss_blank, i).frame.size);
        }
    }
    return longest;
}

static const ss_blank *blank_for(const ss_family_format *format, uint16_t port) {
    guint i = format->blanks->len - 1;
    while (i > 0 && g_array_index(format->blanks, ss_blank, i).port != port) {
        i--;
    }
    return &g_array_index(format->blanks, ss_blank, i);
}

void ss_packet_build(const ss_packet_format *format, const ss_hop *hop, ss_probe probe,
                     unsigned copy, ss_frame *frame) {
    const ss_family_format *own = &format->families[hop->family];
    const ss_blank *blank = blank_for(own, probe.port);
    frame->size = blank->frame.size;
    frame->egress = hop->egress;
    memcpy(frame->bytes, blank->frame.bytes, frame->size);
    memcpy(frame->bytes + ETHERNET_AT_DESTINATION, hop->next_mac.bytes, ETH_ALEN);
    memcpy(frame->bytes + ETHERNET_AT_SOURCE, hop->source_mac.bytes, ETH_ALEN);

    const GArray *given = own->given_sources;
    ss_ipv6 source = given->len && !hop->local
                         ? g_array_index(given, ss_ipv6, (probe.address + copy) % given->len)
                         : hop->source;
    uint8_t *ip = frame->bytes + ETH_HLEN;
    uint64_t addresses = (uint64_t)source + probe.address;
    if (hop->family == SS_V6) {
        addresses =
            ss_ip6_put_addresses(ip, source, ss_stand_in_address(format->stand_ins, probe.address));
    } else {
        ss_put32(ip + SS_IP4_AT_SOURCE, (uint32_t)source);
        ss_put32(ip + SS_IP4_AT_DESTINATION, probe.address);
        ss_put16(ip + SS_IP4_AT_CHECKSUM, ss_checksum(blank->ip_sum + addresses));
    }
    own->module->fill(ip + ss_ip_header_size(hop->family), probe,
                      ss_cookie_of(&format->jar, probe, copy), blank->segment_sum,
                      blank->pseudo_sum + addresses);
}

static bool lists(const GArray *addresses, ss_ipv6 address) {
    for (guint i = 0; i < addresses->len; i++) {
        if (g_array_index(addresses, ss_ipv6, i) == address) {
            return true;
        }
    }
    return false;
}

static bool is_ours(const ss_family_format *format, ss_ipv6 address) {
    return lists(format->hop_sources, address) || lists(format->given_sources, address);
}

uint32_t ss_packet_target(const ss_packet_format *format, ss_family family, ss_ipv6 address) {
    if (!format->stand_ins) {
        return family == SS_V4 ? (uint32_t)address : 0;
    }
    if (family == SS_V6) {
        return ss_stand_in_of(format->stand_ins, address);
    }
    return address < SS_FIRST_STAND_IN ? (uint32_t)address : 0;
}

static bool set_target(const ss_packet_format *format, ss_family family, ss_ipv6 address,
                       ss_reply *reply) {
    reply->target = ss_packet_target(format, family, address);
    reply->target6 = reply->is_ipv6 ? address : 0;
    return reply->target != 0;
}

static bool is_icmp_error(const ss_datagram *ip) {
    if (ip->segment_size < ICMP_MINLEN) {
        return false;
    }
    uint8_t type = ip->segment[0];
    if (ip->family == SS_V6) {
        return ip->protocol == IPPROTO_ICMPV6 && type >= ICMP6_DST_UNREACH &&
               type <= ICMP6_PARAM_PROB;
    }
    return ip->protocol == IPPROTO_ICMP &&
           (type == ICMP_DEST_UNREACH || type == ICMP_SOURCE_QUENCH || type == ICMP_REDIRECT ||
            type == ICMP_TIME_EXCEEDED);
}

static bool read_icmp_error(const ss_packet_format *format, const ss_datagram *outer,
                            ss_reply *reply) {
    const ss_probe_module *module = format->families[outer->family].module;
    ss_datagram quoted;
    if (!ss_ip_read(outer->segment + ICMP_MINLEN, outer->segment_size - ICMP_MINLEN, &quoted) ||
        quoted.family != outer->family || quoted.segment_size < SS_QUOTE_SIZE ||
        quoted.protocol != module->protocol || quoted.source != outer->destination) {
        return false;
    }
    reply->kind = SS_REPLY_ICMP;
    reply->icmp_type = outer->segment[0];
    reply->icmp_code = outer->segment[1];
    reply->data = outer->segment + ICMP_AT_REST;
    reply->data_size = (uint16_t)(outer->segment_size - ICMP_AT_REST);
    reply->icmp_rest = ss_get32(reply->data);
    return set_target(format, quoted.family, quoted.destination, reply) &&
           module->read_quote(&format->jar, quoted.segment, reply);
}

static void start_reply(const ss_datagram *ip, ss_reply *reply) {
    *reply = (ss_reply){
        .is_ipv6 = ip->family == SS_V6,
        .ttl = ip->ttl,
        .mss = SS_ABSENT,
        .window_scale = SS_ABSENT,
        .sack_permitted = SS_ABSENT,
        .timestamp_value = SS_ABSENT,
        .timestamp_echo = SS_ABSENT,
    };
    if (reply->is_ipv6) {
        reply->source6 = ip->source;
        reply->destination6 = ip->destination;
    } else {
        reply->source = (uint32_t)ip->source;
        reply->destination = (uint32_t)ip->destination;
        reply->ip_id = (uint16_t)ip->mark;
    }
}

bool ss_packet_read(const ss_packet_format *format, const uint8_t *bytes, size_t size,
                    ss_reply *reply) {
    ss_datagram ip;
    if (!ss_ip_read(bytes, size, &ip) || !is_ours(&format->families[ip.family], ip.destination)) {
        return false;
    }
    const ss_family_format *own = &format->families[ip.family];
    if (ip.protocol == IPPROTO_UDP && ip.mark == SS_IP_IDENTIFIER && is_ours(own, ip.source)) {
        return false; // on loopback, a probe could pass for its own reply
    }
    start_reply(&ip, reply);
    if (is_icmp_error(&ip)) {
        return read_icmp_error(format, &ip, reply);
    }
    return ip.protocol == own->module->protocol &&
           set_target(format, ip.family, ip.source, reply) &&
           own->module->read_reply(&format->jar, ip.segment, ip.segment_size, reply);
}

static void append_hosts(GString *filter, ss_family family, const GArray *addresses) {
    for (guint i = 0; i < addresses->len; i++) {
        char address[SS_IPV6_TEXT];
        ss_ip_format(address, family, g_array_index(addresses, ss_ipv6, i));
        g_string_append_printf(filter, "%s%s dst host %s", filter->len ? " or " : "",
                               family == SS_V6 ? "ip6" : "ip", address);
    }
}

char *ss_packet_capture_filter(const ss_packet_format *format) {
    // ICMP, and whatever lies behind an extension header.
    static const char *const ALWAYS[] = {
        "icmp", "icmp6 or ip6[6] == 0 or ip6[6] == 43 or ip6[6] == 44 or ip6[6] == 60"};
    GString *filter = g_string_new(NULL);
    for (ss_family family = SS_V4; family <= SS_V6; family++) {
        const ss_family_format *own = &format->families[family];
        if (own->hop_sources->len) {
            g_autoptr(GString) hosts = g_string_new(NULL);
            append_hosts(hosts, family, own->hop_sources);
            append_hosts(hosts, family, own->given_sources);
            g_string_append_printf(filter, "%s((%s) and (%s or (%s)))", filter->len ? " or " : "",
                                   hosts->str, ALWAYS[family],
                                   own->module->capture_filters[family]);
        }
    }
    return g_string_free(filter, FALSE);
}
