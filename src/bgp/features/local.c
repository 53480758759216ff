// Features of a node's surroundings, two steps out.
#include "parts.h"

// `shared` is zero by node, and is left so. It counts the neighbours that each other node shares
// with this one: pairs of them close squares, and those of a neighbour close triangles.
static void describe(const ss_graph *graph, uint32_t node, uint32_t *shared, double *values) {
    uint64_t squares = 0;
    uint64_t neighbour_degrees = 0;
    FOR_EACH_NEIGHBOUR(near, graph, node) {
        neighbour_degrees += degree_of(graph, *near);
        FOR_EACH_NEIGHBOUR(far, graph, *near) {
            squares += shared[*far]++;
        }
    }
    uint64_t triangle_ends = 0;
    FOR_EACH_NEIGHBOUR(near, graph, node) {
        triangle_ends += shared[*near];
    }
    FOR_EACH_NEIGHBOUR(near, graph, node) {
        FOR_EACH_NEIGHBOUR(far, graph, *near) {
            shared[*far] = 0;
        }
    }
    double degree = degree_of(graph, node);
    double pairs = degree * (degree - 1) / 2;
    double closed = (double)squares - pairs; // every pair also meets at the node itself
    double possible =
        (degree - 1) * (double)neighbour_degrees - closed - 2 * pairs - (double)triangle_ends;
    values[SS_DEGREE_CENTRALITY] = graph->node_count > 1 ? degree / (graph->node_count - 1) : 1;
    values[SS_TRIANGLES] = (double)triangle_ends / 2;
    values[SS_CLUSTERING] = pairs > 0 ? values[SS_TRIANGLES] / pairs : 0;
    values[SS_SQUARE_CLUSTERING] = possible > 0 ? closed / possible : 0;
    values[SS_AVERAGE_NEIGHBOR_DEGREE] = degree > 0 ? (double)neighbour_degrees / degree : 0;
}

void add_local_features(const ss_graph *graph, const uint32_t *nodes, size_t count,
                        ss_node_features *features) {
    g_autofree uint32_t *shared = g_new0(uint32_t, graph->node_count);
    for (size_t i = 0; i < (nodes ? count : graph->node_count); i++) {
        uint32_t node = nodes ? nodes[i] : (uint32_t)i;
        describe(graph, node, shared, features[node].values);
    }
}
