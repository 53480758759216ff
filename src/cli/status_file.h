// ZMap's status file (-u), and its --min-hitrate check: both look at the scan once a second.
#pragma once

#include "smartscan/base/output_file.h"
#include "smartscan/scan/scan.h"

enum { STATUS_COUNTERS = 5 };

typedef struct {
    ss_output_file *file;  // may be NULL
    double least_hit_rate; // in percent
    int64_t started_us, last_us, last_good_us;
    uint64_t last[STATUS_COUNTERS];
} status_monitor;

bool status_monitor_update(status_monitor *monitor, const ss_progress *progress, GError **error);
