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
