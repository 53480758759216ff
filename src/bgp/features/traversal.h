// Brandes's two passes over a quotient graph, for LANES sources at once. They give betweenness,
// load and each source's distances together.
#pragma once

#include "quotient.h"

enum { LANES = 16 };

// Sums over sources, for each member of a class.
typedef struct {
    double betweenness, load;
} through_traffic;

// Sums over the nodes that a source reaches, itself left out.
typedef struct {
    double reached, distances, inverse_distances, farthest;
} reach;

// Of a class's members, and of its leaves.
typedef struct {
    reach member, leaf;
} class_reach;

typedef struct traversal traversal;

traversal *traversal_new(const quotient *reduced);
void traversal_free(traversal *self);

// `sources` are up to LANES classes. `traffic`, which is added to, and `reaches` are by class.
void traverse(traversal *self, const uint32_t *sources, unsigned count, through_traffic *traffic,
              class_reach *reaches);
