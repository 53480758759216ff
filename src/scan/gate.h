// Holds rows back until a planner has said whether they are real.
#pragma once

#include "smartscan/scan/scan.h"

// `row.reply.data` points into the same allocation.
typedef struct {
    ss_row row;
    uint8_t data[];
} gated_row;

void gate_hold(GQueue *gate, const ss_row *row);

// Calls `release` for each row that has a verdict or, when `all` is set, is not to be dropped.
typedef void gate_release(void *context, const ss_row *row, bool keep);
void gate_open(GQueue *gate, const ss_planner *planner, bool all, gate_release *release,
               void *context);
