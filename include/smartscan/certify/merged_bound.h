// A bound for several scans of disjoint pairs, each with a control sample of its own.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t unreached;
    double share; // above 0
} ss_control_count;

// The 95th percentile of the sum of the numbers missing. Adding the counts first would give too
// little, since each scan stopped by its own.
uint64_t ss_merged_missing_bound(const ss_control_count *counts, size_t size);
