#include "smartscan/plan/planner.h"

enum { ROUND_PAIRS = 1 << 15 };

typedef struct {
    ss_planner planner;
    const ss_space *space;
    ss_permutation order;
    uint64_t position, stride;
    unsigned round_pairs;
} sweep;

static bool plan(ss_planner *planner, ss_round *round, GError **error G_GNUC_UNUSED) {
    sweep *self = (sweep *)planner;
    const ss_space *space = self->space;
    ss_pick *picks = (ss_pick *)g_array_set_size(round->picks, self->round_pairs)->data;
    guint count = 0;
    for (; count < self->round_pairs && self->position < space->pair_count; count++) {
        uint64_t pair = ss_permutation_at(&self->order, self->position);
        uint32_t address = ss_space_address(space, pair / space->port_count);
        picks[count] = (ss_pick){ss_space_block(space, address),
                                 (uint32_t)(pair % space->port_count), ss_mask_of(address & 255)};
        self->position += self->stride;
    }
    g_array_set_size(round->picks, count);
    round->pair_count = count;
    round->shuffled = true;
    return true;
}

static void free_sweep(ss_planner *planner) {
    g_free(planner);
}

ss_planner *ss_sweep_new(const ss_plan_options *options) {
    sweep *self = g_new(sweep, 1);
    *self = (sweep){
        .planner = {.plan = plan, .free = free_sweep, .phase = "sweeping"},
        .space = options->space,
        .order =
            ss_permutation_make(options->space->pair_count, ss_derive_key(options->seed, "sweep")),
        .position = options->shard,
        .stride = MAX(1, options->shard_count),
        .round_pairs = ROUND_PAIRS,
    };
    return &self->planner;
}
