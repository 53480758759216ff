// The transport that answers from a set of responders. It opens no socket.
#pragma once

#include "smartscan/base/pairset.h"
#include "smartscan/base/transport.h"

// The set must outlive the transport.
ss_transport *ss_replay_open(const ss_pairset *responders);

typedef struct {
    ss_ipv6 address;
    uint16_t port;
} ss_pair6;

// For targets that are generated as the scan goes: each joins `responders` when it is first probed,
// if `pairs`, a GArray of ss_pair6, has it. This sorts `pairs`, which must outlive the transport
// too.
ss_transport *ss_replay_open_generated(ss_pairset *responders, GArray *pairs);

// The success that a pair is known to give, with no packet behind it.
ss_reply ss_reply_on_record(uint32_t address, uint16_t port);

// Gives the sink such a success for each responder in the pick, and returns how many.
unsigned ss_replay_pick(const ss_pairset *responders, const ss_pick *pick, bool remembered,
                        const ss_sink *sink);
