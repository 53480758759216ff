// Turns an answered round into training examples. It runs before the answers join the evidence,
// so that no label can leak into its own features.
#pragma once

#include "board.h"

void collect_examples(scoreboard *board, const ss_round *round, const ss_mask *hits, uint64_t key);
