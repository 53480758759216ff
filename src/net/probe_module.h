// A kind of probe: all that follows the IP header (the "segment"), going out and coming back.
#pragma once

#include "cookie.h"
#include "smartscan/base/reply.h"

#include <stdio.h>

// The least that an ICMP error quotes of a segment.
enum { SS_QUOTE_SIZE = 8 };

typedef struct {
    uint8_t protocol;
    const uint8_t *blank; // the segment, with zeros wherever probes differ
    size_t size;
    const char *capture_filter; // passes at least every direct reply

    // Completes a copy of `blank`. `sum` is the ss_sum of that and of the pseudo-header.
    void (*fill)(uint8_t *segment, ss_probe probe, ss_cookie cookie, uint64_t sum);
    // Whether a segment from `reply->target` answers a probe. If so, completes the reply.
    bool (*read_reply)(const ss_secret *secret, const uint8_t *segment, size_t size,
                       ss_reply *reply);
    // Whether SS_QUOTE_SIZE bytes begin a probe to `reply->target`. If so, sets `target_port`.
    bool (*read_quote)(const ss_secret *secret, const uint8_t *quote, ss_reply *reply);
    // The segment's line in a dry run.
    void (*print)(FILE *out, const uint8_t *segment);
} ss_probe_module;

extern const ss_probe_module ss_tcp_syn_module;
