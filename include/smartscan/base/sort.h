#pragma once

#include <stddef.h>
#include <stdint.h>

// Sorts indexes into `weights`, heaviest first. Equal ones keep their order.
void ss_sort_by_falling_weight(uint32_t *indexes, size_t count, const double *weights);
