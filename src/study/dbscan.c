#include "dbscan.h"

#include <glib.h>
#include <math.h>

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The distance from `point` to the last of its `kept` nearest points, itself included.
static double reach_of(const double *x, const double *y, size_t count, size_t point, size_t kept) {
    g_autofree double *nearest = g_new0(double, kept + 1);
    for (size_t j = 0; j < count; j++) {
        double distance = hypot(x[point] - x[j], y[point] - y[j]);
        size_t at = MIN(j, kept);
        for (; at > 0 && nearest[at - 1] > distance; at--) {
            nearest[at] = nearest[at - 1];
        }
        nearest[at] = distance;
    }
    return nearest[kept - 1];
}

double dbscan_radius(const double *x, const double *y, size_t count, size_t least) {
    g_autofree double *reaches = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        reaches[i] = reach_of(x, y, count, i, MIN(least, count));
    }
    qsort(reaches, count, sizeof *reaches, ascending);
    return reaches[count * 9 / 10];
}

static size_t find_near(const double *x, const double *y, size_t count, double radius, size_t point,
                        size_t *near) {
    size_t found = 0;
    for (size_t j = 0; j < count; j++) {
        near[found] = j;
        found += hypot(x[point] - x[j], y[point] - y[j]) <= radius;
    }
    return found;
}

size_t dbscan(const double *x, const double *y, size_t count, double radius, size_t least,
              size_t *labels) {
    g_autofree size_t *near = g_new0(size_t, count), *waiting = g_new0(size_t, count);
    memset(labels, 0, count * sizeof *labels);
    size_t clusters = 0;
    for (size_t start = 0; start < count; start++) {
        if (labels[start] || find_near(x, y, count, radius, start, near) < least) {
            continue;
        }
        labels[start] = ++clusters;
        waiting[0] = start;
        for (size_t left = 1; left > 0;) {
            size_t found = find_near(x, y, count, radius, waiting[--left], near);
            for (size_t k = 0; found >= least && k < found; k++) {
                if (!labels[near[k]]) {
                    labels[near[k]] = clusters;
                    waiting[left++] = near[k];
                }
            }
        }
    }
    return clusters;
}
