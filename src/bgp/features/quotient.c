#include "quotient.h"

#include <string.h>

// Twins compare equal. Nodes without links are not twins: they cannot reach each other.
static int by_neighbours(const void *a, const void *b, void *context) {
    const ss_graph *graph = context;
    uint32_t x = *(const uint32_t *)a;
    uint32_t y = *(const uint32_t *)b;
    uint32_t degree = degree_of(graph, x);
    if (degree != degree_of(graph, y)) {
        return degree > degree_of(graph, y) ? -1 : 1;
    }
    return degree ? memcmp(graph->neighbours + graph->starts[x],
                           graph->neighbours + graph->starts[y], degree * sizeof x)
                  : (x > y) - (x < y);
}

static void find_classes(const ss_graph *graph, quotient *reduced) {
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (!is_folded_leaf(graph, node)) {
            g_array_append_val(kept, node);
        }
    }
    g_array_sort_with_data(kept, by_neighbours, (void *)graph);
    const uint32_t *nodes = (const uint32_t *)kept->data;
    for (guint i = 0; i < kept->len; i++) {
        if (!i || by_neighbours(&nodes[i - 1], &nodes[i], (void *)graph) != 0) {
            reduced->classes[reduced->graph.node_count++].node = nodes[i];
        }
        reduced->class_of[nodes[i]] = reduced->graph.node_count - 1;
        reduced->classes[reduced->graph.node_count - 1].members++;
    }
}

quotient quotient_make(const ss_graph *graph) {
    size_t count = (size_t)graph->node_count + 1;
    quotient reduced = {
        {.starts = g_new(uint32_t, count),
         .neighbours = g_new(uint32_t, (size_t)graph->starts[graph->node_count] + 1)},
        g_new0(node_class, count),
        g_new(uint32_t, count)};
    find_classes(graph, &reduced);
    uint32_t arcs = 0;
    for (uint32_t index = 0; index < reduced.graph.node_count; index++) {
        reduced.graph.starts[index] = arcs;
        FOR_EACH_NEIGHBOUR(other, graph, reduced.classes[index].node) {
            if (is_folded_leaf(graph, *other)) {
                reduced.classes[index].leaves++;
                reduced.class_of[*other] = index;
            } else if (reduced.classes[reduced.class_of[*other]].node == *other) {
                reduced.graph.neighbours[arcs++] = reduced.class_of[*other];
            }
        }
    }
    reduced.graph.starts[reduced.graph.node_count] = arcs;
    return reduced;
}

void quotient_clear(quotient *reduced) {
    g_free(reduced->graph.starts);
    g_free(reduced->graph.neighbours);
    g_free(reduced->classes);
    g_free(reduced->class_of);
}
