#include "traversal.h"

#include "smartscan/base/vectorize.h"

#include <string.h>

typedef uint16_t lane_set;

// What a class passes to its neighbours, for each source. Outwards: its paths, and its members, as
// predecessors. Inwards: its dependency for each path, and its load for each predecessor.
typedef struct {
    _Alignas(64) double paths[LANES];
    double hops[LANES];
} flow;

typedef struct {
    uint32_t index;
    lane_set lanes;
} visit;

struct traversal {
    const quotient *reduced;
    flow *outward, *inward;        // by class; zero in the lanes that have not come to it
    flow *gathered;                // a level's sums, kept apart until the level is done
    double (*predecessors)[LANES]; // by class
    lane_set *seen, *marks;        // by class
    GArray *visits;                // of visit, level after level
    GArray *levels;                // of guint: where each begins, and one more
};

traversal *traversal_new(const quotient *reduced) {
    size_t count = (size_t)reduced->graph.node_count + 1;
    traversal *self = g_new(traversal, 1);
    flow *flows = g_aligned_alloc(3 * count, sizeof(flow), _Alignof(flow));
    *self = (traversal){reduced,
                        flows,
                        flows + count,
                        flows + 2 * count,
                        g_malloc_n(count, sizeof *self->predecessors),
                        g_new(lane_set, count),
                        g_new0(lane_set, count),
                        g_array_new(FALSE, FALSE, sizeof(visit)),
                        g_array_new(FALSE, FALSE, sizeof(guint))};
    return self;
}

void traversal_free(traversal *self) {
    g_aligned_free(self->outward);
    g_free(self->predecessors);
    g_free(self->seen);
    g_free(self->marks);
    g_array_unref(self->visits);
    g_array_unref(self->levels);
    g_free(self);
}

SS_INLINE const visit *level_of(const traversal *self, guint level, guint *count) {
    const guint *starts = &g_array_index(self->levels, guint, level);
    *count = starts[1] - starts[0];
    return &g_array_index(self->visits, visit, starts[0]);
}

SS_INLINE void mark_level(traversal *self, guint level, bool marked) {
    guint count;
    const visit *visits = level_of(self, level, &count);
    for (guint i = 0; i < count; i++) {
        self->marks[visits[i].index] = marked ? visits[i].lanes : 0;
    }
}

// Appends the next level, and returns whether it has anything.
SS_INLINE bool discover(traversal *self) {
    guint first = g_array_index(self->levels, guint, self->levels->len - 2);
    guint end = self->visits->len;
    for (guint i = first; i < end; i++) {
        visit from = g_array_index(self->visits, visit, i);
        FOR_EACH_NEIGHBOUR(other, &self->reduced->graph, from.index) {
            lane_set fresh = from.lanes & (lane_set)~self->seen[*other];
            if (fresh) {
                if (!self->marks[*other]) {
                    g_array_append_vals(self->visits, &(visit){*other, 0}, 1);
                }
                self->marks[*other] |= fresh;
                self->seen[*other] |= fresh;
            }
        }
    }
    for (guint i = end; i < self->visits->len; i++) {
        visit *to = &g_array_index(self->visits, visit, i);
        to->lanes = self->marks[to->index];
        self->marks[to->index] = 0;
    }
    g_array_append_val(self->levels, self->visits->len);
    return self->visits->len > end;
}

// Lanes that are not being visited collect nonsense, which is never used; in the others, only the
// neighbours of level `from` have a flow yet.
SS_INLINE void gather(traversal *self, guint level, guint from, const flow *flows) {
    guint count;
    const visit *visits = level_of(self, level, &count);
    mark_level(self, from, true);
    for (guint i = 0; i < count; i++) {
        flow sum = {{0}, {0}};
        FOR_EACH_NEIGHBOUR(other, &self->reduced->graph, visits[i].index) {
            if (self->marks[*other] & visits[i].lanes) {
                for (int lane = 0; lane < LANES; lane++) {
                    sum.paths[lane] += flows[*other].paths[lane];
                    sum.hops[lane] += flows[*other].hops[lane];
                }
            }
        }
        self->gathered[i] = sum;
    }
    mark_level(self, from, false);
}

SS_INLINE double one_if(lane_set lanes, int lane) {
    return (double)(lanes >> lane & 1);
}

static void add_distance(reach *sums, double nodes, double distance) {
    if (nodes > 0) {
        *sums = (reach){sums->reached + nodes, sums->distances + nodes * distance,
                        sums->inverse_distances + nodes / distance, MAX(sums->farthest, distance)};
    }
}

static void add_distances(class_reach *sums, double nodes, double distance) {
    add_distance(&sums->member, nodes, distance);
    add_distance(&sums->leaf, nodes, distance + 1);
}

SS_INLINE void spread_outward(traversal *self, guint level, const uint32_t *sources,
                              unsigned source_count, class_reach *reaches) {
    guint count;
    const visit *visits = level_of(self, level, &count);
    double members[LANES] = {0};
    double leaves[LANES] = {0};
    for (guint i = 0; i < count; i++) {
        node_class own = self->reduced->classes[visits[i].index];
        flow *out = &self->outward[visits[i].index];
        for (int lane = 0; lane < LANES; lane++) {
            double here = one_if(visits[i].lanes, lane);
            out->paths[lane] += here * own.members * self->gathered[i].paths[lane];
            out->hops[lane] += here * own.members;
            self->predecessors[visits[i].index][lane] += here * self->gathered[i].hops[lane];
            members[lane] += here * own.members;
            leaves[lane] += here * own.leaves;
        }
    }
    for (unsigned lane = 0; lane < source_count; lane++) {
        add_distances(&reaches[sources[lane]], members[lane], level);
        add_distances(&reaches[sources[lane]], leaves[lane], level + 1);
    }
}

// `weights` says how many sources each lane stands for.
SS_INLINE void spread_inward(traversal *self, guint level, const double *weights,
                             through_traffic *traffic) {
    guint count;
    const visit *visits = level_of(self, level, &count);
    for (guint i = 0; i < count; i++) {
        uint32_t index = visits[i].index;
        node_class own = self->reduced->classes[index];
        flow through;
        for (int lane = 0; lane < LANES; lane++) {
            double here = one_if(visits[i].lanes, lane);
            double paths = MAX(1, self->outward[index].paths[lane] / own.members);
            double dependency = own.leaves + paths * self->gathered[i].paths[lane];
            double load = own.leaves + self->gathered[i].hops[lane];
            self->inward[index].paths[lane] += here * own.members * (1 + dependency) / paths;
            self->inward[index].hops[lane] +=
                here * own.members * (1 + load) / MAX(1, self->predecessors[index][lane]);
            through.paths[lane] = here * weights[lane] * dependency;
            through.hops[lane] = here * weights[lane] * load;
        }
        for (int lane = 0; lane < LANES; lane++) {
            traffic[index].betweenness += through.paths[lane];
            traffic[index].load += through.hops[lane];
        }
    }
}

// What the quotient graph hides of a source: its twins, two steps away through any of its
// neighbours, and its leaves.
static void start_source(traversal *self, uint32_t source, unsigned lane, through_traffic *traffic,
                         class_reach *sums) {
    const quotient *reduced = self->reduced;
    node_class own = reduced->classes[source];
    self->outward[source].paths[lane] = self->outward[source].hops[lane] = 1;
    self->seen[source] = (lane_set)(1 << lane);
    g_array_append_vals(self->visits, &(visit){source, self->seen[source]}, 1);
    *sums = (class_reach){0};
    add_distances(sums, own.members - 1, 2);
    add_distance(&sums->member, own.leaves, 1);
    add_distance(&sums->leaf, 1, 1);
    add_distance(&sums->leaf, own.leaves - 1, 2);
    double degree = 0;
    FOR_EACH_NEIGHBOUR(other, &reduced->graph, source) {
        degree += reduced->classes[*other].members;
    }
    FOR_EACH_NEIGHBOUR(other, &reduced->graph, source) {
        traffic[*other].betweenness += own.members * (own.members - 1) / degree;
        traffic[*other].load += own.members * (own.members - 1) / degree;
    }
}

SS_VECTORIZED void traverse(traversal *self, const uint32_t *sources, unsigned count,
                            through_traffic *traffic, class_reach *reaches) {
    const node_class *classes = self->reduced->classes;
    size_t size = self->reduced->graph.node_count;
    memset(self->outward, 0, size * sizeof *self->outward);
    memset(self->inward, 0, size * sizeof *self->inward);
    memset(self->predecessors, 0, size * sizeof *self->predecessors);
    memset(self->seen, 0, size * sizeof *self->seen);
    g_array_set_size(self->visits, 0);
    double weights[LANES] = {0};
    for (unsigned lane = 0; lane < count; lane++) {
        start_source(self, sources[lane], lane, traffic, &reaches[sources[lane]]);
        weights[lane] = classes[sources[lane]].members + classes[sources[lane]].leaves;
    }
    g_array_append_vals(g_array_set_size(self->levels, 0), (guint[]){0, count}, 2);
    guint level = 1;
    for (; discover(self); level++) {
        gather(self, level, level - 1, self->outward);
        spread_outward(self, level, sources, count, reaches);
    }
    while (--level > 0) {
        gather(self, level, level + 1, self->inward);
        spread_inward(self, level, weights, traffic);
    }
    // From a leaf, every path but the one to its neighbour goes through that neighbour.
    for (unsigned lane = 0; lane < count; lane++) {
        double paths = classes[sources[lane]].leaves * (reaches[sources[lane]].member.reached - 1);
        traffic[sources[lane]].betweenness += paths;
        traffic[sources[lane]].load += paths;
    }
}
