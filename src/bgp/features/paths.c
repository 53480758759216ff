// Betweenness, load, closeness, harmonic centrality and eccentricity, from one traversal.
#include "traversal.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/sort.h"

// Each share of the sources has its own sums, so that the result does not depend on the cores.
enum { SHARES = 32 };

typedef struct {
    quotient reduced;
    uint32_t *sources;
    through_traffic *traffic; // by share, then class
    class_reach *reaches;
} path_work;

// Sources that hang on the same hub see most nodes at the same distance, so their lanes stay
// together.
static uint32_t *order_sources(const ss_graph *classes) {
    uint32_t *sources = g_new(uint32_t, (size_t)classes->node_count + 1);
    g_autofree double *keys = g_new(double, (size_t)classes->node_count + 1);
    for (uint32_t index = 0; index < classes->node_count; index++) {
        uint32_t best = index;
        uint32_t second = classes->node_count;
        FOR_EACH_NEIGHBOUR(other, classes, index) {
            second = MIN(second, MAX(best, *other));
            best = MIN(best, *other);
        }
        sources[index] = index;
        keys[index] = -((double)best * (classes->node_count + 1.0) + second);
    }
    ss_sort_by_falling_weight(sources, classes->node_count, keys);
    return sources;
}

static bool traverse_share(void *context, size_t share, GError **error G_GNUC_UNUSED) {
    const path_work *work = context;
    size_t count = work->reduced.graph.node_count;
    traversal *walker = traversal_new(&work->reduced);
    for (size_t first = share * LANES; first < count; first += (size_t)SHARES * LANES) {
        traverse(walker, work->sources + first, (unsigned)MIN(LANES, count - first),
                 work->traffic + share * count, work->reaches);
    }
    traversal_free(walker);
    return true;
}

static void describe(const ss_graph *graph, const path_work *work, uint32_t node, double *values) {
    double others = graph->node_count - 1.0;
    uint32_t index = work->reduced.class_of[node];
    bool is_leaf = is_folded_leaf(graph, node);
    for (size_t share = 0; !is_leaf && others > 1 && share < SHARES; share++) {
        through_traffic traffic = work->traffic[share * work->reduced.graph.node_count + index];
        values[SS_BETWEENNESS] += traffic.betweenness / (others * (others - 1));
        values[SS_LOAD] += traffic.load / (others * (others - 1));
    }
    reach sums = is_leaf ? work->reaches[index].leaf : work->reaches[index].member;
    values[SS_CLOSENESS] =
        sums.reached > 0 ? sums.reached * sums.reached / (others * sums.distances) : 0;
    values[SS_HARMONIC] = sums.inverse_distances;
    values[SS_ECCENTRICITY] = sums.farthest;
}

bool add_path_features(const ss_graph *graph, ss_node_features *features, GError **error) {
    path_work work = {.reduced = quotient_make(graph)};
    size_t count = work.reduced.graph.node_count;
    work.sources = order_sources(&work.reduced.graph);
    work.traffic = g_new0(through_traffic, SHARES * count + 1);
    work.reaches = g_new(class_reach, count + 1);
    bool ok =
        ss_parallel_for(MIN(SHARES, (count + LANES - 1) / LANES), traverse_share, &work, error);
    for (uint32_t node = 0; ok && node < graph->node_count; node++) {
        describe(graph, &work, node, features[node].values);
    }
    quotient_clear(&work.reduced);
    g_free(work.sources);
    g_free(work.traffic);
    g_free(work.reaches);
    return ok;
}
