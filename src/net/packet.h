// Turns probes into frames, and captured frames into replies.
#pragma once

#include "hop.h"
#include "probe_module.h"

#include <net/ethernet.h>

// Always built with an Ethernet header, which a link that has no use for it skips.
typedef struct {
    uint16_t size;
    unsigned egress; // the hop's
    uint8_t bytes[ETH_FRAME_LEN];
} ss_frame;

// What all probes to a port share.
typedef struct {
    uint16_t port;
    ss_frame frame;
    uint64_t ip_sum, segment_sum, pseudo_sum;
} ss_blank;

typedef struct {
    const ss_probe_module *module;
    GArray *blanks;        // of ss_blank; the first also serves every port that has none
    GArray *given_sources; // of ss_ipv6, used in turn; when empty, each hop's own is used
    GArray *hop_sources;   // of ss_ipv6
} ss_family_format;

typedef struct {
    ss_family_format families[SS_FAMILY_COUNT];
    ss_cookie_jar jar;
    const ss_stand_ins *stand_ins; // NULL without IPv6 targets
} ss_packet_format;

void ss_packet_format_init(ss_packet_format *format);
void ss_packet_format_clear(ss_packet_format *format);

bool ss_packet_add_blank(ss_packet_format *format, ss_family family, const char *args,
                         uint16_t port, uint8_t ttl, GError **error);

size_t ss_packet_longest_frame(const ss_packet_format *format);

// The hop must be of the target's family.
void ss_packet_build(const ss_packet_format *format, const ss_hop *hop, ss_probe probe,
                     unsigned copy, ss_frame *frame);

// What the engine calls an address seen on the wire: itself, its stand-in, or else 0.
uint32_t ss_packet_target(const ss_packet_format *format, ss_family family, ss_ipv6 address);

// Whether any bytes at all are an IP datagram that answers a probe of this format. If so, fills
// in all of `reply` but the time; its data lie within `bytes`.
bool ss_packet_read(const ss_packet_format *format, const uint8_t *bytes, size_t size,
                    ss_reply *reply);

// A pcap filter that passes at least every reply and neighbour advertisement. The caller frees it.
char *ss_packet_capture_filter(const ss_packet_format *format);
