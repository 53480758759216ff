// The AS graph, and the 14 features of Sanchez et al. (Big-DAMA 2019), exactly. Definitions are
// networkx's; docs/bgp-features.md gives them, with the conventions for disconnected graphs.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>

typedef struct {
    uint32_t a, b; // AS numbers
} ss_as_link;

// Nodes are numbered in the order of their AS numbers, and each one's neighbours are sorted.
typedef struct {
    uint32_t node_count;
    uint32_t *as_numbers;
    uint32_t *starts; // by node, and one more: where its neighbours begin
    uint32_t *neighbours;
} ss_graph;

// Repeated links count once. A link from an AS to itself only adds the node.
ss_graph *ss_graph_new(const ss_as_link *links, size_t count);
void ss_graph_free(ss_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_graph, ss_graph_free)

// A file with two AS numbers at the start of each line.
ss_graph *ss_graph_load(const char *path, GError **error);

// UINT32_MAX for an AS that is not in the graph.
uint32_t ss_graph_node(const ss_graph *graph, uint32_t as_number);

typedef enum {
    SS_DEGREE_CENTRALITY,
    SS_BETWEENNESS,
    SS_LOAD,
    SS_CLOSENESS,
    SS_HARMONIC,
    SS_EIGENVECTOR,
    SS_PAGERANK,
    SS_NUMBER_OF_CLIQUES,
    SS_NODE_CLIQUE_NUMBER,
    SS_CLUSTERING,
    SS_TRIANGLES,
    SS_SQUARE_CLUSTERING,
    SS_AVERAGE_NEIGHBOR_DEGREE,
    SS_ECCENTRICITY,
    SS_GRAPH_FEATURES
} ss_graph_feature;

extern const char *const SS_GRAPH_FEATURE_NAMES[SS_GRAPH_FEATURES];

typedef struct {
    double values[SS_GRAPH_FEATURES];
} ss_node_features;

// One result for each of `nodes` or, when that is NULL, for every node. Uses all cores.
ss_node_features *ss_graph_features(const ss_graph *graph, const uint32_t *nodes, size_t count,
                                    GError **error);
