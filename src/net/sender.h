// Moves probes from the schedule to the link, a paced batch at a time, and retries what fails.
#pragma once

#include "link.h"
#include "news.h"
#include "pacer.h"

typedef struct {
    // Set by the owner, with the rest zero.
    ss_link *link;
    const ss_packet_format *format;
    ss_schedule *schedule;
    ss_news *news;
    int64_t (*clock)(void);
    ss_pacer pacer;

    ss_pending probes[SS_BATCH_LIMIT];
    ss_frame frames[SS_BATCH_LIMIT];
    size_t next, count; // the batch's unsent part
    unsigned attempts;  // failed ones, of the next frame
    int64_t retry_at;
    int64_t failing_since; // 0 while sends succeed
} ss_sender;

// Sends at most one batch, and never blocks. Fails when the link is gone or sends nothing at all.
bool ss_sender_step(ss_sender *sender, GError **error);

// When a step is next worth taking, or SS_NEVER.
int64_t ss_sender_step_at(const ss_sender *sender);
