// A running scan's counts, rate and time left, for the progress line.
#pragma once

#include "smartscan/scan/scan.h"

typedef struct {
    int64_t cooldown_us;
    int64_t read_us, sending_us; // the last reading, and the time in which packets have left
    uint64_t read_packets;
} scan_meter;

// Shows the line, and renews its text a few times a second at most.
void scan_meter_show(scan_meter *meter, const ss_progress *progress);
