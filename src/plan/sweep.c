#include "smartscan/plan/planner.h"

enum { ROUND_PAIRS = 1 << 15, STEP_PAIRS = SS_PERMUTE_BATCH };

typedef struct {
    ss_planner planner;
    const ss_space *space;
    ss_permutation order;
    uint64_t position, stride;
    unsigned round_pairs;
} sweep;

static size_t next_pairs(sweep *self, uint64_t *pairs, size_t limit) {
    size_t count = 0;
    for (; count < limit && self->position < self->space->pair_count; count++) {
        pairs[count] = self->position;
        self->position += self->stride;
    }
    ss_permute(&self->order, pairs, count);
    return count;
}

static void write_pick(const ss_space *space, uint64_t pair, ss_pick *pick) {
    uint32_t address = ss_space_address(space, pair / space->port_count);
    *pick = (ss_pick){ss_space_block(space, address), (uint32_t)(pair % space->port_count),
                      SS_MASK_EMPTY};
    ss_mask_add(&pick->mask, address & 255);
}

static bool plan(ss_planner *planner, ss_round *round, GError **error G_GNUC_UNUSED) {
    sweep *self = (sweep *)planner;
    ss_pick *picks = (ss_pick *)g_array_set_size(round->picks, self->round_pairs)->data;
    guint count = 0;
    // In two short loops, the processor overlaps the work of several pairs.
    uint64_t pairs[STEP_PAIRS];
    for (size_t n; (n = next_pairs(self, pairs, MIN(STEP_PAIRS, self->round_pairs - count)));) {
        for (size_t i = 0; i < n; i++) {
            write_pick(self->space, pairs[i], &picks[count++]);
        }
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
        .position = options->shard + options->swept * MAX(1, options->shard_count),
        .stride = MAX(1, options->shard_count),
        // A round is what a resumed scan may repeat, and what a check must queue behind.
        .round_pairs =
            options->rate ? (unsigned)CLAMP(options->rate / 2, 1, ROUND_PAIRS) : ROUND_PAIRS,
    };
    return &self->planner;
}
