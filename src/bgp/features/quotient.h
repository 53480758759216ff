// A smaller graph with the same shortest paths. Leaves fold into their neighbour, and nodes with
// the same neighbours merge into one class. In an AS graph, half the nodes go.
#pragma once

#include "parts.h"

typedef struct {
    uint32_t node; // one of its members
    double members;
    double leaves; // folded into it; only a class of one has any
} node_class;

typedef struct {
    ss_graph graph; // of the classes, by falling degree; it has no AS numbers
    node_class *classes;
    uint32_t *class_of; // by node; for a folded leaf, its neighbour's
} quotient;

quotient quotient_make(const ss_graph *graph);
void quotient_clear(quotient *reduced);

// Of two leaves that are each other's only neighbour, neither folds.
static inline bool is_folded_leaf(const ss_graph *graph, uint32_t node) {
    return degree_of(graph, node) == 1 &&
           degree_of(graph, graph->neighbours[graph->starts[node]]) > 1;
}
