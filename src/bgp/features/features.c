#include "parts.h"

const char *const SS_GRAPH_FEATURE_NAMES[SS_GRAPH_FEATURES] = {"degree_centrality",
                                                               "betweenness",
                                                               "load",
                                                               "closeness",
                                                               "harmonic",
                                                               "eigenvector",
                                                               "pagerank",
                                                               "number_of_cliques",
                                                               "node_clique_number",
                                                               "clustering",
                                                               "triangles",
                                                               "square_clustering",
                                                               "average_neighbor_degree",
                                                               "eccentricity"};

ss_node_features *ss_graph_features(const ss_graph *graph, const uint32_t *nodes, size_t count,
                                    GError **error) {
    g_autofree ss_node_features *all = g_new0(ss_node_features, (size_t)graph->node_count + 1);
    if (!add_path_features(graph, all, error) || !add_clique_features(graph, all, error)) {
        return NULL;
    }
    add_spectral_features(graph, all);
    add_local_features(graph, nodes, count, all);
    if (!nodes) {
        return g_steal_pointer(&all);
    }
    ss_node_features *chosen = g_new(ss_node_features, count + 1);
    for (size_t i = 0; i < count; i++) {
        chosen[i] = all[nodes[i]];
    }
    return chosen;
}
