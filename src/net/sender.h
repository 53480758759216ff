// Moves probes from the schedule to the link, a paced batch at a time, and retries what fails.
#pragma once

#include "egress.h"
#include "neighbours.h"
#include "news.h"
#include "pacer.h"
#include "path.h"

typedef struct {
    // Set by the owner, with the rest zero.
    const ss_paths *paths;
    const ss_egress *egresses;
    ss_neighbours *neighbours;
    const ss_packet_format *format;
    ss_schedule *schedule;
    ss_news *news;
    int64_t (*clock)(void);
    ss_pacer pacer;
    // As in ss_wire_options.
    unsigned batch, send_tries;
    uint64_t failures_to_end;

    ss_pending probes[SS_BATCH_LIMIT]; // that of a request for a MAC has no flight
    ss_frame frames[SS_BATCH_LIMIT];
    size_t next, count; // the batch's unsent part
    unsigned attempts;  // failed ones, of the next frame
    unsigned waits;     // for a busy link to take it
    int64_t retry_at;
    int64_t failing_since; // 0 while sends succeed
} ss_sender;

// Sends at most one batch, and never blocks. Fails when the link is gone, sends nothing at all, or
// has refused too many probes.
bool ss_sender_step(ss_sender *sender, GError **error);

// When a step is next worth taking, or SS_NEVER.
int64_t ss_sender_step_at(const ss_sender *sender);
