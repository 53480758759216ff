// Exact t-SNE (van der Maaten and Hinton, 2008). Time and memory grow with the square of `count`.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Places `count` vectors, at least two, of `width` numbers in the plane.
void tsne(const float *vectors, size_t count, size_t width, uint64_t key, double *x, double *y);
