// Turns what the capture holds into replies, and watches for loss.
#pragma once

#include "egress.h"
#include "neighbours.h"
#include "news.h"
#include "path.h"

typedef struct {
    // Set by the owner, with the rest zero.
    const ss_paths *paths;
    const ss_egress *egresses;
    ss_neighbours *neighbours;
    const ss_packet_format *format;
    const ss_space *space;
    ss_schedule *schedule;
    ss_news *news;

    int64_t now;
    unsigned draining; // the egress
    size_t room;
    uint64_t discarded; // for lack of room, since the last audit
} ss_receiver;

// Reads every frame that waits. Replies beyond the first `room` bytes count as capture drops.
bool ss_receiver_drain(ss_receiver *receiver, size_t room, int64_t now, GError **error);

// Passes on any drops since the last audit, and says whether there were some.
bool ss_receiver_audit(ss_receiver *receiver);
