// Captured frames, from the link header to the written row. The first byte chooses the probe module
// and the link type. The key is fixed, and the seeds answer real probes, so cookies match.
#include "fuzz.h"
#include "net/bytes.h"
#include "net/discovery.h"
#include "net/settings.h"
#include "smartscan/scan/output.h"

#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <pcap/dlt.h>

static const ss_wire_options *const WIRES[] = {
    &(ss_wire_options){.probe_module = "tcp_synscan", .probe_args = "linux", .probes = 2},
    &(ss_wire_options){
        .probe_module = "tcp_synscan", .probe_args = "bsd", .validate_source_port = "disable"},
    &(ss_wire_options){.probe_module = "udp", .probe_args = "dns", .source_ports = "40000-40001"},
    &(ss_wire_options){
        .probe_module = "udp", .probe_args = "ntp", .validate_source_port = "enable"},
    &(ss_wire_options){.probe_module = "icmp_echoscan"},
};
static const int LINK_TYPES[] = {DLT_EN10MB, DLT_RAW, DLT_LINUX_SLL};
enum { WIRE_COUNT = G_N_ELEMENTS(WIRES), KIND_COUNT = WIRE_COUNT * G_N_ELEMENTS(LINK_TYPES) };

static const ss_ipv6 SCANNER[] = {0xc6130002, SS_IPV6(0x20010db8ffff0000, 2)};
static const ss_ipv6 TARGET[] = {0xc6120007, SS_IPV6(0x20010db800010000, 7)};

static struct scanner {
    ss_wire_settings settings;
    ss_output *outputs[2];
} scanners[WIRE_COUNT];

static void start_scanners(void) {
    static ss_space *space;
    if (space) {
        return;
    }
    space = make_space("198.18.0.0/24", "0,53,443");
    g_autoptr(ss_ranges6) targets = ss_ranges6_new();
    ss_ranges6_add(targets, ss_range6_of_prefix(TARGET[SS_V6], 120));
    space->stand_ins = ss_stand_ins_lay_out(targets);
    for (size_t i = 0; i < WIRE_COUNT; i++) {
        g_assert_true(ss_wire_settings_parse(WIRES[i], space, &scanners[i].settings, NULL));
        ss_packet_format *format = &scanners[i].settings.format;
        memset(format->jar.key, 1, sizeof format->jar.key);
        for (size_t j = 0; j < 2; j++) {
            g_array_append_vals(format->families[j].hop_sources, &SCANNER[j], 1);
            ss_output_options options = {WIRES[i]->probe_module, SS_OUTPUT_FORMATS[j],
                                         .fields = "*"};
            scanners[i].outputs[j] = ss_output_new(&options, space, NULL);
            ss_output_start(scanners[i].outputs[j], fuzz_output(), NULL);
        }
    }
}

// Whether the frame is a reply or an advertisement.
static bool read_frame(unsigned kind, const uint8_t *frame, size_t size) {
    struct scanner *scanner = &scanners[kind % WIRE_COUNT];
    ss_captured packet = ss_capture_unwrap(LINK_TYPES[kind / WIRE_COUNT], frame, size);
    ss_row row = {0};
    if (ss_discovery_read(&packet, &(ss_discovered){0})) {
        return true;
    }
    if (!ss_packet_read(&scanner->settings.format, packet.bytes, packet.size, &row.reply)) {
        return false;
    }
    const ss_reply *reply = &row.reply;
    g_assert_true(!reply->data_size ||
                  (reply->data > frame && reply->data + reply->data_size <= frame + size));
    row.reply.time_us = G_USEC_PER_SEC;
    g_assert_true(ss_output_add(scanner->outputs[size % 2], &row));
    return true;
}

void fuzz_one(const uint8_t *data, size_t size) {
    start_scanners();
    read_frame(data[0] % KIND_COUNT, data + 1, size - 1);
}

// Seeds the body under each link header, and checks that it is accepted.
static void seed_frames(unsigned wire, uint16_t type, const void *body, size_t size) {
    static const size_t HEADER_SIZES[] = {ETH_HLEN + 4, 0, 16};
    for (unsigned link = 0; link < G_N_ELEMENTS(LINK_TYPES); link++) {
        uint8_t frame[ETH_FRAME_LEN] = {[12] = ETH_P_8021Q >> 8};
        size_t start = HEADER_SIZES[link];
        if (start) {
            ss_put16(frame + start - 2, type);
        } else if (type == ETH_P_ARP) {
            continue;
        }
        memcpy(frame + start, body, size);
        g_assert_true(read_frame(link * WIRE_COUNT + wire, frame, start + size));
        fuzz_seed_of_kind(link * WIRE_COUNT + wire, frame, start + size);
    }
}

static void seed_datagram(unsigned wire, ss_family family, uint8_t protocol, const uint8_t *segment,
                          size_t size) {
    uint8_t ip[ETH_DATA_LEN];
    ss_ip_write(ip, &(ss_datagram){.family = family,
                                   .protocol = protocol,
                                   .ttl = 255,
                                   .segment = segment,
                                   .segment_size = size});
    if (family == SS_V6) {
        ss_ip6_put_addresses(ip, TARGET[family], SCANNER[family]);
    } else {
        ss_put32(ip + SS_IP4_AT_SOURCE, (uint32_t)TARGET[family]);
        ss_put32(ip + SS_IP4_AT_DESTINATION, (uint32_t)SCANNER[family]);
    }
    seed_frames(wire, ss_ip_ether_type(family), ip, ss_ip_header_size(family) + size);
}

static void turn_round(uint8_t *segment, uint8_t protocol) {
    if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6) {
        segment[0] = protocol == IPPROTO_ICMP ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY;
        return;
    }
    ss_put32(segment, (uint32_t)ss_get16(segment + 2) << 16 | ss_get16(segment));
    if (protocol == IPPROTO_TCP) {
        ss_put32(segment + offsetof(struct tcphdr, th_ack),
                 ss_get32(segment + offsetof(struct tcphdr, th_seq)) + 1);
        segment[offsetof(struct tcphdr, th_flags)] |= TH_ACK;
    }
}

static void seed_answers(unsigned wire, ss_family family) {
    const ss_packet_format *format = &scanners[wire].settings.format;
    uint8_t protocol = format->families[family].module->protocol;
    ss_frame probe;
    ss_packet_build(format, &(ss_hop){.family = family, .source = SCANNER[family]},
                    (ss_probe){ss_packet_target(format, family, TARGET[family]),
                               wire == WIRE_COUNT - 1 ? 0 : 53},
                    0, &probe);
    uint8_t *ip = probe.bytes + ETH_HLEN;
    size_t size = probe.size - (size_t)ETH_HLEN;
    uint8_t message[ETH_DATA_LEN] = {family == SS_V6 ? ICMP6_DST_UNREACH : ICMP_DEST_UNREACH};
    memcpy(message + 8, ip, size);
    seed_datagram(wire, family, family == SS_V6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP, message, 8 + size);

    uint8_t *segment = ip + ss_ip_header_size(family);
    size -= ss_ip_header_size(family);
    turn_round(segment, protocol);
    seed_datagram(wire, family, protocol, segment, size);
    if (family == SS_V6) {
        message[0] = protocol;
        memcpy(message + 8, segment, size);
        seed_datagram(wire, family, IPPROTO_DSTOPTS, message, 8 + size);
    }
}

void fuzz_make_seeds(void) {
    start_scanners();
    for (unsigned wire = 0; wire < WIRE_COUNT; wire++) {
        seed_answers(wire, SS_V4);
        seed_answers(wire, SS_V6);
    }
    struct ether_arp arp = {
        .ea_hdr = {htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, 4, htons(ARPOP_REPLY)}};
    seed_frames(0, ETH_P_ARP, &arp, sizeof arp);
    const uint8_t advertisement[40] = {ND_NEIGHBOR_ADVERT, [24] = ND_OPT_SOURCE_LINKADDR,
                                       1, [32] = ND_OPT_TARGET_LINKADDR, 1};
    seed_datagram(0, SS_V6, IPPROTO_ICMPV6, advertisement, sizeof advertisement);
}
