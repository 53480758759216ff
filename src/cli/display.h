// What a person sees of a scan: the progress line and the closing table.
#pragma once

#include "smartscan/scan/scan.h"

#include <stdio.h>

typedef struct {
    int64_t cooldown_us;
    int64_t started_us, shown_us;
    uint64_t shown_packets;
    bool visible;
} progress_line;

// Redraws the line on stderr, a few times a second at most.
void progress_line_show(progress_line *line, const ss_progress *progress);
void progress_line_erase(progress_line *line);

// Such as "45 s", "12 min" or "3.5 days".
char *format_duration(double seconds);

// `packets` is by port. `responders`, unless NULL, is the truth, and adds the true recall.
void print_summary(FILE *out, const ss_outcome *outcome, uint64_t pairs, const uint64_t *packets,
                   const ss_pairset *responders, const ss_pairset *found);
