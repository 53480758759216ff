// What carries probes and brings back replies: the wire, or a replay. One thread makes all the
// calls, and the sink runs on that thread, inside `poll`.
#pragma once

#include "smartscan/base/reply.h"
#include "smartscan/base/round.h"

typedef struct {
    // Every valid reply, repeats and late ones included. Its pair lies in the space.
    void (*reply)(void *context, const ss_reply *reply);
    // Every packet sent, in sending order. NULL when nobody needs to know.
    void (*sent)(void *context, const ss_probe *probes, size_t count);
    void *context;
} ss_sink;

// As of the last `poll`.
typedef struct {
    uint64_t packets;
    uint64_t *port_packets; // by port index
    uint64_t send_failures;
    uint64_t captured, capture_drops, interface_drops;
    uint64_t valid_replies, invalid_replies;
    int64_t last_send_us; // g_get_monotonic_time(); 0 before the first packet
    int64_t starved_us;   // time between the first and last packet with no round to send
} ss_traffic;

typedef struct ss_transport ss_transport;

struct ss_transport {
    // Queues a round, which stays the caller's and must live until it is settled or halted, or
    // the transport is closed. Rounds start in order but may overlap, and settle in any order.
    void (*submit)(ss_transport *transport, ss_round *round);
    // Delivers replies and updates `traffic` and the rounds' states. Waits up to `timeout_ms`
    // for a reply or a change of state. Fails when the link is gone.
    bool (*poll)(ss_transport *transport, int timeout_ms, GError **error);
    // Stops sending for good: on return no more packets leave, and the next `poll` halts every
    // round that is not wholly sent. Replies still come.
    void (*halt)(ss_transport *transport);
    void (*close)(ss_transport *transport);
    // Multiplies the rate limit, if there is one. May be NULL.
    void (*scale_rate)(ss_transport *transport, double factor);

    ss_sink sink; // set by the caller before the first `submit`
    ss_traffic traffic;
    const char *link;    // "sendmmsg", "xdp", "replay" or "dryrun"
    int64_t cooldown_us; // how long replies may take
    bool instant;        // `poll` never has to wait
};
