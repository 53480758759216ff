#include "smartscan/bgp/graph.h"

#include "smartscan/base/sort.h"

#include <stdlib.h>

uint32_t ss_graph_node(const ss_graph *graph, uint32_t as_number) {
    const uint32_t *found = bsearch(&as_number, graph->as_numbers, graph->node_count,
                                    sizeof as_number, ss_uint32_compare);
    return found ? (uint32_t)(found - graph->as_numbers) : UINT32_MAX;
}

ss_graph *ss_graph_new(const ss_as_link *links, size_t count) {
    g_autofree uint64_t *arcs = g_new(uint64_t, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        arcs[2 * i] = (uint64_t)links[i].a << 32 | links[i].b;
        arcs[2 * i + 1] = (uint64_t)links[i].b << 32 | links[i].a;
    }
    qsort(arcs, 2 * count, sizeof *arcs, ss_uint64_compare);
    ss_graph *graph = g_new(ss_graph, 1);
    *graph = (ss_graph){0, g_new(uint32_t, 2 * count + 1), g_new(uint32_t, 2 * count + 1),
                        g_new(uint32_t, 2 * count + 1)};
    uint32_t arc_count = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t from = (uint32_t)(arcs[i] >> 32);
        if (!i || from != arcs[i - 1] >> 32) {
            graph->starts[graph->node_count] = arc_count;
            graph->as_numbers[graph->node_count++] = from;
        }
        if ((uint32_t)arcs[i] != from && (!i || arcs[i] != arcs[i - 1])) {
            graph->neighbours[arc_count++] = (uint32_t)arcs[i];
        }
    }
    graph->starts[graph->node_count] = arc_count;
    for (uint32_t i = 0; i < arc_count; i++) {
        graph->neighbours[i] = ss_graph_node(graph, graph->neighbours[i]);
    }
    return graph;
}

void ss_graph_free(ss_graph *graph) {
    g_free(graph->as_numbers);
    g_free(graph->starts);
    g_free(graph->neighbours);
    g_free(graph);
}
