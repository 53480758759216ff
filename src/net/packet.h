// Turns probes into frames, and captured frames into replies.
#pragma once

#include "mac.h"
#include "probe_module.h"

enum { SS_FRAME_LIMIT = 128 };

typedef struct {
    uint8_t bytes[SS_FRAME_LIMIT];
} ss_frame;

typedef struct {
    const ss_probe_module *module;
    ss_secret secret;
    uint32_t source_address;
    size_t frame_size;
    ss_frame blank;
    uint64_t ip_sum, segment_sum; // of what all probes share
} ss_packet_format;

// Draws a fresh secret.
ss_packet_format ss_packet_format_make(const ss_probe_module *module, uint32_t source_address,
                                       ss_mac source_mac, ss_mac gateway_mac);

size_t ss_packet_frame_size(const ss_probe_module *module);

void ss_packet_build(const ss_packet_format *format, ss_probe probe, ss_frame *frame);

// Whether any bytes at all are a reply to a probe of this format. If so, fills in all of `reply`
// but the time.
bool ss_packet_read(const ss_packet_format *format, const uint8_t *bytes, size_t size,
                    ss_reply *reply);

// A pcap filter that passes at least every reply. The caller frees it.
char *ss_packet_capture_filter(const ss_packet_format *format);

// Prints a built frame as ZMap's dry run does.
void ss_packet_print(const ss_packet_format *format, const ss_frame *frame, FILE *out);
