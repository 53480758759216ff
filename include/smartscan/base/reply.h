// A validated answer to a probe. Addresses and numbers are in host byte order.
#pragma once

#include "smartscan/base/ipv6.h"

enum { SS_ABSENT = -1 };

typedef enum {
    SS_REPLY_SYNACK,
    SS_REPLY_RST,
    SS_REPLY_ICMP, // an ICMP error that quotes the probe
    SS_REPLY_UDP,
    SS_REPLY_ECHO,
} ss_reply_kind;

typedef struct {
    uint32_t target; // the pair that was probed
    uint16_t target_port;
    ss_reply_kind kind;
    bool success;
    bool remembered; // from an earlier run of this scan, which has reported it
    int64_t time_us; // since the epoch

    uint32_t source, destination; // from the reply's own IP header
    // For an IPv6 target, `target` is its stand-in, and these take the place of the addresses.
    ss_ipv6 target6, source6, destination6;
    bool is_ipv6;
    uint8_t ttl;
    uint16_t ip_id;

    uint16_t source_port, destination_port;
    uint32_t sequence, acknowledgement;
    uint16_t window;
    // TCP options, each SS_ABSENT when the reply lacks it. The scale is the multiplier.
    int32_t mss, window_scale, sack_permitted;
    int64_t timestamp_value, timestamp_echo;

    uint8_t icmp_type, icmp_code;
    uint32_t icmp_rest; // the header's last four bytes: an echo's identifier and sequence number
    uint16_t udp_size;  // as its header says, that included

    const uint8_t *data; // the payload; lives only as long as the call that delivers the reply
    uint16_t data_size;
} ss_reply;
