#pragma once

#include <stddef.h>
#include <stdint.h>

// Sorts indexes into `weights`, heaviest first. Equal ones keep their order.
void ss_sort_by_falling_weight(uint32_t *indexes, size_t count, const double *weights);

// Ascending order, for qsort, bsearch and g_array_sort.
int ss_uint32_compare(const void *a, const void *b);
int ss_uint64_compare(const void *a, const void *b);
