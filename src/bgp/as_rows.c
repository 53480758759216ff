// The features of chosen ASes, which may be absent from the graph.
#include "smartscan/bgp/windows.h"

#include <math.h>

GArray *ss_as_rows_new(const ss_graph *graph, const GArray *ases, GError **error) {
    guint count = ases ? ases->len : graph->node_count;
    g_autoptr(GArray) rows = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ss_as_row)), count);
    g_autofree uint32_t *nodes = g_new(uint32_t, count);
    size_t present = 0;
    for (guint i = 0; i < count; i++) {
        ss_as_row *row = &g_array_index(rows, ss_as_row, i);
        row->as_number = ases ? g_array_index(ases, uint32_t, i) : graph->as_numbers[i];
        nodes[present] = ss_graph_node(graph, row->as_number);
        row->present = nodes[present] != UINT32_MAX;
        present += row->present;
        for (size_t k = 0; k < SS_GRAPH_FEATURES; k++) {
            row->features.values[k] = NAN;
        }
    }
    if (present) {
        g_autofree ss_node_features *features =
            ss_graph_features(graph, ases ? nodes : NULL, present, error);
        if (!features) {
            return NULL;
        }
        for (guint i = 0, next = 0; i < count; i++) {
            ss_as_row *row = &g_array_index(rows, ss_as_row, i);
            if (row->present) {
                row->features = features[next++];
            }
        }
    }
    return g_steal_pointer(&rows);
}

bool ss_as_rows_refresh(GArray **rows, ss_routes *routes, const GArray *ases, GError **error) {
    if (!*rows || ss_routes_changed(routes)) {
        g_clear_pointer(rows, g_array_unref);
        g_autoptr(ss_graph) graph = ss_routes_graph(routes);
        *rows = ss_as_rows_new(graph, ases, error);
    }
    return *rows != NULL;
}
