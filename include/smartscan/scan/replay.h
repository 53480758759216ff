// The transport that answers from a set of responders. It opens no socket.
#pragma once

#include "smartscan/base/pairset.h"
#include "smartscan/base/transport.h"

// The set must outlive the transport.
ss_transport *ss_replay_open(const ss_pairset *responders);

// The success that a pair is known to give, with no packet behind it.
ss_reply ss_reply_on_record(uint32_t address, uint16_t port);
