// Eigenvector centrality and PageRank, by power iteration from a uniform start.
#include "parts.h"

#include <math.h>

static const double DAMPING = 0.85;
// A value has settled when it moves by less than this share of itself, or is next to nothing.
static const double SETTLED = 1e-13;
static const double NEGLIGIBLE = 1e-22;
enum { MOST_STEPS = 20000 };

typedef void step_function(const ss_graph *graph, double *before, double *after);

// Adding each node's own value keeps the iteration from swinging on a bipartite graph.
static void eigenvector_step(const ss_graph *graph, double *before, double *after) {
    double squares = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        double sum = before[node];
        FOR_EACH_NEIGHBOUR(other, graph, node) {
            sum += before[*other];
        }
        after[node] = sum;
        squares += sum * sum;
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        after[node] /= sqrt(squares);
    }
}

// A node without links shares its rank with everyone.
static void pagerank_step(const ss_graph *graph, double *before, double *after) {
    double stranded = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        stranded += degree_of(graph, node) ? 0 : before[node];
        before[node] /= MAX(1, degree_of(graph, node));
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        double sum = 0;
        FOR_EACH_NEIGHBOUR(other, graph, node) {
            sum += before[*other];
        }
        after[node] = DAMPING * sum + (1 - DAMPING + DAMPING * stranded) / graph->node_count;
    }
}

// A step may spoil its input.
static void iterate(const ss_graph *graph, step_function *step, ss_graph_feature column,
                    ss_node_features *features) {
    g_autofree double *before = g_new(double, graph->node_count);
    g_autofree double *after = g_new(double, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        before[node] = 1.0 / graph->node_count;
    }
    bool moving = true;
    for (int steps = 0; moving && steps < MOST_STEPS; steps++) {
        step(graph, before, after);
        moving = false;
        for (uint32_t node = 0; node < graph->node_count; node++) {
            double *value = &features[node].values[column];
            moving |= fabs(after[node] - *value) > SETTLED * after[node] + NEGLIGIBLE;
            *value = before[node] = after[node];
        }
    }
}

void add_spectral_features(const ss_graph *graph, ss_node_features *features) {
    iterate(graph, eigenvector_step, SS_EIGENVECTOR, features);
    iterate(graph, pagerank_step, SS_PAGERANK, features);
}
