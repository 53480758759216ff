// The families of graph features. Each fills its own columns of `features`, which is by node.
#pragma once

#include "smartscan/bgp/graph.h"

static inline uint32_t degree_of(const ss_graph *graph, uint32_t node) {
    return graph->starts[node + 1] - graph->starts[node];
}

// NOLINTBEGIN(bugprone-macro-parentheses): `other` is a name being declared
#define FOR_EACH_NEIGHBOUR(other, graph, node)                                                     \
    for (const uint32_t *other = (graph)->neighbours + (graph)->starts[node],                      \
                        *end_of_##other = (graph)->neighbours + (graph)->starts[(node) + 1];       \
         (other) < end_of_##other; (other)++)
// NOLINTEND(bugprone-macro-parentheses)

bool add_path_features(const ss_graph *graph, ss_node_features *features, GError **error);
bool add_clique_features(const ss_graph *graph, ss_node_features *features, GError **error);
void add_spectral_features(const ss_graph *graph, ss_node_features *features);

// For `nodes` only, or with NULL for all.
void add_local_features(const ss_graph *graph, const uint32_t *nodes, size_t count,
                        ss_node_features *features);
