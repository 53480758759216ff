#include "slices.h"

#include <glib.h>
#include <stdlib.h>

// 256 over the golden ratio: every run of its multiples is spread evenly over the block.
enum { GOLDEN_STRIDE = 159, STEPS = SS_BLOCK_SIZE / SLICE_STEP };

// Added to each place in the even order, so that a likely byte can overtake the first ones.
static const float HEAD_START = 24;

typedef struct {
    float time;
    unsigned byte;
} turn;

static int by_time(const void *a, const void *b) {
    const turn *x = a;
    const turn *y = b;
    return x->time != y->time ? (x->time > y->time) - (x->time < y->time)
                              : (int)x->byte - (int)y->byte;
}

void slice_table_build(slice_table *table, const float *lift) {
    for (unsigned order = 0; order < SLICE_ORDERS; order++) {
        turn turns[SS_BLOCK_SIZE];
        for (unsigned i = 0; i < SS_BLOCK_SIZE; i++) {
            unsigned byte = (i + order * SLICE_STEP) * GOLDEN_STRIDE % SS_BLOCK_SIZE;
            turns[i] =
                (turn){((float)i + HEAD_START) / (lift[byte] * lift[byte] * lift[byte]), byte};
        }
        qsort(turns, SS_BLOCK_SIZE, sizeof *turns, by_time);
        ss_mask prefix = table->prefixes[order][0] = SS_MASK_EMPTY;
        for (unsigned i = 0; i < SS_BLOCK_SIZE; i++) {
            ss_mask_add(&prefix, turns[i].byte);
            table->prefixes[order][i / SLICE_STEP + 1] = prefix;
        }
    }
}

ss_mask slice_take(const slice_table *table, uint64_t order, ss_mask candidates, unsigned count) {
    const ss_mask *prefixes = table->prefixes[order % SLICE_ORDERS];
    for (unsigned step = 0, have = 0;;) {
        step = MIN(STEPS, step + (count - have + SLICE_STEP - 1) / SLICE_STEP);
        ss_mask slice = ss_mask_and(candidates, prefixes[step]);
        have = ss_mask_count(slice);
        if (have >= count || step == STEPS) {
            return slice;
        }
    }
}
