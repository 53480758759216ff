// Which addresses of a cold cell to try next: likely last bytes first, and otherwise spread evenly,
// so that a cluster of hosts is soon met and an empty block is soon given up.
#pragma once

#include "smartscan/base/mask.h"

enum { SLICE_ORDERS = 64, SLICE_STEP = 4 };

// Each order lists all last bytes; prefixes[order][n] holds its first n * SLICE_STEP.
typedef struct {
    ss_mask prefixes[SLICE_ORDERS][SS_BLOCK_SIZE / SLICE_STEP + 1];
} slice_table;

// `lift` is each last byte's rate over the mean.
void slice_table_build(slice_table *table, const float *lift);

// At least `count` of `candidates`, if there are as many, and at most SLICE_STEP - 1 more.
ss_mask slice_take(const slice_table *table, uint64_t order, ss_mask candidates, unsigned count);
