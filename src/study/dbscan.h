// DBSCAN (Ester et al., 1996) in the plane, for a few thousand points.
#pragma once

#include <stddef.h>

// The radius within which nine points in ten have `least` points, themselves included.
double dbscan_radius(const double *x, const double *y, size_t count, size_t least);

// Labels clusters from 1, and noise 0. Returns how many clusters there are.
size_t dbscan(const double *x, const double *y, size_t count, double radius, size_t least,
              size_t *labels);
