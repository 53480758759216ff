// A kind of probe: all that follows the IP header (the "segment"), going out and coming back.
#pragma once

#include "cookie.h"
#include "ip.h"
#include "smartscan/base/error.h"
#include "smartscan/base/reply.h"

// The least that an ICMP error quotes of a segment.
enum { SS_QUOTE_SIZE = 8 };

typedef struct ss_probe_module {
    uint8_t protocol;
    const struct ss_probe_module *for_ipv6;       // NULL where the segment is the same
    const char *capture_filters[SS_FAMILY_COUNT]; // each passes at least every direct reply
    int snap_length;                              // how much of a frame is worth capturing
    bool lenient;                                 // by default, replies may come from any port
    bool differs_by_port;                         // without --probe-args

    // Appends the segment for a port, with zeros wherever probes differ. `args` may be NULL.
    bool (*write_blank)(GByteArray *segment, const char *args, uint16_t port, GError **error);
    // Completes a copy of the blank. `sum` is its ss_sum, and `pseudo_sum` the pseudo-header's.
    void (*fill)(uint8_t *segment, ss_probe probe, ss_cookie cookie, uint64_t sum,
                 uint64_t pseudo_sum);
    // Whether a segment from `reply->target` answers a probe. If so, completes the reply.
    bool (*read_reply)(const ss_cookie_jar *jar, const uint8_t *segment, size_t size,
                       ss_reply *reply);
    // Whether SS_QUOTE_SIZE bytes begin a probe to `reply->target`. If so, sets `target_port`.
    bool (*read_quote)(const ss_cookie_jar *jar, const uint8_t *quote, ss_reply *reply);
    // Writes the segment's line in a dry run, up to its closing brace, and returns its end.
    char *(*describe)(char *out, const uint8_t *segment);
} ss_probe_module;

extern const ss_probe_module ss_tcp_syn_module, ss_icmp_echo_module, ss_udp_module;

// NULL names the default.
const ss_probe_module *ss_probe_module_named(const char *name, GError **error);
