#include "smartscan/base/sort.h"

#include <glib.h>

static int by_falling_weight(const void *a, const void *b, void *weights) {
    double x = ((const double *)weights)[*(const uint32_t *)a];
    double y = ((const double *)weights)[*(const uint32_t *)b];
    return (x < y) - (x > y);
}

void ss_sort_by_falling_weight(uint32_t *indexes, size_t count, const double *weights) {
    g_qsort_with_data(indexes, (int)count, sizeof *indexes, by_falling_weight, (void *)weights);
}

int ss_uint32_compare(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

int ss_uint64_compare(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}
