// Planners to compare with. Both take whole /24s, port after port.
#include "smartscan/base/sort.h"
#include "smartscan/plan/planner.h"

#include <math.h>

static const double SAMPLE_SHARE = 0.02;
static const double ROUND_SHARE = 0.01;

typedef struct {
    ss_planner planner;
    ss_plan_options options;
    bool by_density, sampled;
    unsigned unobserved;
    uint32_t *prefix_of; // by block: its stretch of one AS within a /16
    ss_band *seen;       // by port, then prefix: the sample's counts
    uint32_t prefix_count;
    uint32_t port, next; // in `blocks`
    uint32_t *blocks;    // in the port's order; NULL between ports
    bool *stopped;
} baseline;

static void find_prefixes(baseline *self) {
    const ss_space *space = self->options.space;
    const ss_geo *geo = self->options.geo;
    const char *previous = NULL;
    for (uint32_t block = 0; block < space->block_count; block++) {
        ss_mask targets = ss_space_targets(space, block);
        const ss_place *place = geo->places->pdata[ss_geo_place_of(
            geo, space->prefixes[block] << 8 | ss_mask_next(&targets, 0))];
        self->prefix_count += !block || place->values[SS_AS_NUMBER] != previous ||
                              space->prefixes[block] != space->prefixes[block - 1] + 1 ||
                              !(space->prefixes[block] & 255);
        self->prefix_of[block] = self->prefix_count - 1;
        previous = place->values[SS_AS_NUMBER];
    }
}

static ss_band *counts_of(const baseline *self, uint32_t block, uint32_t port) {
    return &self->seen[(size_t)port * self->prefix_count + self->prefix_of[block]];
}

static ss_band port_total(const baseline *self, uint32_t port) {
    ss_band total = {0};
    for (const ss_band *counts = counts_of(self, 0, port);
         counts < counts_of(self, 0, port) + self->prefix_count; counts++) {
        total = (ss_band){total.pairs + counts->pairs, total.responders + counts->responders};
    }
    return total;
}

// Fills each block's expected rate, and returns the blocks, best first and otherwise shuffled.
static uint32_t *rank_blocks(const baseline *self, uint32_t port, double *rates) {
    const ss_space *space = self->options.space;
    ss_band total = port_total(self, port);
    double mean = (total.responders + 1) / (total.pairs + 1);
    ss_permutation shuffle =
        ss_permutation_make(space->block_count, ss_hash(self->options.seed, port));
    uint32_t *blocks = g_new(uint32_t, space->block_count);
    for (uint32_t block = 0; block < space->block_count; block++) {
        const ss_band *counts = counts_of(self, block, port);
        rates[block] =
            self->by_density ? (counts->responders + 0.5) / (counts->pairs + 0.5 / mean) : mean;
        blocks[block] = (uint32_t)ss_permutation_at(&shuffle, block);
    }
    ss_sort_by_falling_weight(blocks, space->block_count, rates);
    return blocks;
}

static void plan_ports(baseline *self, ss_round *round) {
    const ss_space *space = self->options.space;
    while (self->port < space->port_count &&
           (double)round->pair_count < ROUND_SHARE * (double)space->address_count) {
        if (self->stopped[self->port] || self->next == space->block_count) {
            g_clear_pointer(&self->blocks, g_free);
            self->port++;
            self->next = 0;
            continue;
        }
        if (!self->blocks) {
            g_autofree double *rates = g_new(double, space->block_count);
            self->blocks = rank_blocks(self, self->port, rates);
        }
        uint32_t block = self->blocks[self->next++];
        ss_round_add(round, block, self->port,
                     ss_pairset_rest(self->options.reached, block, self->port));
    }
}

static bool plan(ss_planner *planner, ss_round *round, GError **error G_GNUC_UNUSED) {
    baseline *self = (baseline *)planner;
    const ss_space *space = self->options.space;
    if (!self->sampled && !self->unobserved) {
        uint64_t key = ss_derive_key(self->options.seed, "density sample");
        for (uint32_t block = 0; block < space->block_count; block++) {
            ss_mask sample =
                ss_mask_and(ss_space_targets(space, block),
                            ss_sample_block(key, space->prefixes[block], SAMPLE_SHARE));
            for (uint32_t port = 0; port < space->port_count; port++) {
                ss_round_add(round, block, port, sample);
            }
        }
        self->sampled = !round->pair_count;
    }
    if (self->sampled) {
        plan_ports(self, round);
    }
    self->unobserved += round->pair_count > 0;
    return true;
}

static void observe(ss_planner *planner, const ss_round *round, const ss_mask *hits) {
    baseline *self = (baseline *)planner;
    for (guint i = 0; !self->sampled && i < round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(round, i);
        counts_of(self, pick->block, pick->port)->pairs += ss_mask_count(pick->mask);
        counts_of(self, pick->block, pick->port)->responders += ss_mask_count(hits[i]);
    }
    self->sampled = true;
    self->unobserved--;
}

static void stop(ss_planner *planner, uint32_t port) {
    ((baseline *)planner)->stopped[port] = true;
}

static bool forecast(ss_planner *planner, uint32_t port, ss_forecast *result) {
    const baseline *self = (baseline *)planner;
    const ss_space *space = self->options.space;
    if (!self->sampled) {
        return false;
    }
    g_autofree double *rates = g_new(double, space->block_count);
    g_autofree uint32_t *blocks = rank_blocks(self, port, rates);
    g_autofree ss_band *bands = g_new(ss_band, space->block_count);
    for (uint32_t i = 0; i < space->block_count; i++) {
        double pairs = ss_mask_count(ss_space_targets(space, blocks[i]));
        bands[i] = (ss_band){pairs, pairs * rates[blocks[i]]};
    }
    ss_forecast_set_curve(result, bands, space->block_count);
    double sampled = port_total(self, port).responders;
    result->responders = result->responders_at_least =
        fmax(0, sampled - 2 * sqrt(sampled)) / SAMPLE_SHARE;
    return true;
}

static void free_planner(ss_planner *planner) {
    baseline *self = (baseline *)planner;
    g_free(self->prefix_of);
    g_free(self->seen);
    g_free(self->blocks);
    g_free(self->stopped);
    g_free(self);
}

static ss_planner *new_baseline(const ss_plan_options *options, bool by_density) {
    const ss_space *space = options->space;
    baseline *self = g_new(baseline, 1);
    *self = (baseline){{plan, observe, stop, forecast, NULL, free_planner, .phase = "scanning"},
                       *options,
                       by_density,
                       .prefix_of = g_new(uint32_t, space->block_count),
                       .stopped = g_new0(bool, space->port_count)};
    find_prefixes(self);
    self->seen = g_new0(ss_band, (size_t)self->prefix_count * space->port_count);
    return &self->planner;
}

ss_planner *ss_random_order_new(const ss_plan_options *options, GError **error G_GNUC_UNUSED) {
    return new_baseline(options, false);
}

ss_planner *ss_densest_first_new(const ss_plan_options *options, GError **error G_GNUC_UNUSED) {
    return new_baseline(options, true);
}
