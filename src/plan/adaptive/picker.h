// Fills rounds from the scoreboard.
#pragma once

#include "board.h"
#include "slices.h"

typedef struct {
    scoreboard *board;
    slice_table slices;
    uint64_t key;
    ss_round *round;
    ss_pairset *picks; // the same pairs as `round`
} picker;

// Adds the addresses that are neither reached nor picked already.
void picker_add(picker *self, uint32_t block, uint32_t port, ss_mask mask);

// About `pairs` of the best pairs, from at most about `most_cells` cells.
void pick_best(picker *self, double pairs, double most_cells, uint64_t round_key);

// About `pairs` pairs from random cells, so that the models also see what they rate low.
void pick_at_random(picker *self, double pairs, uint64_t round_key);
