// The paper's planners: a training sample, then each port in turn, best scores first.
#include "classes.h"
#include "training_sample.h"

#include <math.h>

static const double ROUND_SHARE = 0.01;
// A round holds whole /24s, and the ceiling spreads each over nearly three seconds.
static const double ROUND_SECONDS = 3;
// With this many responders in the training sample, their total is known well enough.
static const double WELL_COUNTED = 200;
// The held-out curve is hedged with this many responders spread evenly.
static const double HEDGE_RESPONDERS = 2;
enum { LEAST_ROUND = 512, LARGEST_ROUND = 1 << 26 };

typedef struct {
    ss_planner planner;
    ss_plan_options options;
    ss_chain_kind kind;
    ss_pairset *hits;
    unsigned unobserved;
    training_sample sample;
    double sampled_responders[SS_CHAIN_PORTS];

    ss_chain *chain;
    ss_vectors *vectors;
    ranking *ranking;
    const ss_chain_link *links[SS_CHAIN_PORTS]; // by port index
    uint32_t order[SS_CHAIN_PORTS];
    uint32_t turn; // in `order`
    bool turn_started;
    uint64_t turn_limit; // of the port's reached pairs, under a budget
    GArray *course;      // of ss_band: the port's totals at the turn's start and after each round
    bool stopped[SS_CHAIN_PORTS];
} paper_planner;

static bool adopt_chain(paper_planner *self, GError **error) {
    const ss_space *space = self->options.space;
    const char *path = self->options.bundle ? self->options.bundle->path : "";
    const ss_chain_link *skipped = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->chain->length; i++) {
        const ss_chain_link *link = &self->chain->links[i];
        uint32_t port = space->port_indexes[link->port];
        if (port == SS_NONE) {
            skipped = link;
        } else if (skipped && self->chain->kind == SS_SEQUENTIAL) {
            return ss_fail(error, "%s predicts port %u from port %u; add that port to -p", path,
                           link->port, skipped->port);
        } else {
            self->links[port] = link;
            self->order[count++] = port;
        }
    }
    for (uint32_t port = 0; port < space->port_count; port++) {
        if (!self->links[port]) {
            return ss_fail(error, "%s has no model for port %u; drop the port, or --model", path,
                           space->ports[port]);
        }
    }
    self->vectors = ss_vectors_new(self->chain->schema, self->options.geo);
    self->ranking = ranking_new(&self->options, self->vectors);
    self->planner.port_order = self->order;
    self->planner.phase = "scanning";
    return true;
}

static bool plan_sample(paper_planner *self, ss_round *round, GError **error) {
    do {
        training_sample_plan(&self->sample, round);
        if (round->pair_count || self->unobserved) {
            return true;
        }
    } while (training_sample_grow(&self->sample));
    training_sample_plan_checks(&self->sample, round);
    if (round->pair_count) {
        return true;
    }
    g_autoptr(ss_dataset) dataset = training_sample_dataset(&self->sample);
    for (uint32_t port = 0; port < dataset->space->port_count; port++) {
        self->sampled_responders[port] = ss_dataset_positives(dataset, port);
    }
    self->chain = ss_chain_train(dataset, self->kind, NULL, NULL, error);
    return self->chain && adopt_chain(self, error);
}

static void start_turn(paper_planner *self, uint32_t port) {
    const ss_plan_options *options = &self->options;
    ranking_start(self->ranking, self->chain, self->links[port], self->order, self->hits);
    self->turn_started = true;
    ss_band start = {(double)options->reached->counts[port], (double)self->hits->counts[port]};
    g_array_append_val(g_array_set_size(self->course, 0), start);
    uint64_t spare = options->budget - MIN(options->budget, options->reached->total);
    self->turn_limit = options->budget ? options->reached->counts[port] +
                                             spare / (options->space->port_count - self->turn)
                                       : UINT64_MAX;
}

static void plan_ports(paper_planner *self, ss_round *round) {
    const ss_plan_options *options = &self->options;
    double pairs = fmax(ROUND_SHARE * (double)options->space->address_count,
                        ROUND_SECONDS * (double)options->rate);
    for (; self->turn < options->space->port_count; self->turn++, self->turn_started = false) {
        uint32_t port = self->order[self->turn];
        if (self->stopped[port]) {
            continue;
        }
        if (!self->turn_started) {
            if (self->links[port]->input_count && self->unobserved) {
                return;
            }
            start_turn(self, port);
        }
        uint64_t spare = self->turn_limit - MIN(self->turn_limit, options->reached->counts[port]);
        ranking_take(self->ranking, round,
                     MIN(spare, (uint64_t)CLAMP(pairs, LEAST_ROUND, LARGEST_ROUND)));
        if (round->pair_count) {
            return;
        }
    }
}

static bool plan(ss_planner *planner, ss_round *round, GError **error) {
    paper_planner *self = (paper_planner *)planner;
    if (!self->chain && !plan_sample(self, round, error)) {
        return false;
    }
    if (self->chain) {
        plan_ports(self, round);
    }
    self->unobserved += round->pair_count > 0;
    return true;
}

static void observe(ss_planner *planner, const ss_round *round, const ss_mask *hits) {
    paper_planner *self = (paper_planner *)planner;
    for (guint i = 0; i < round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(round, i);
        ss_pairset_add(self->hits, pick->block, pick->port, hits[i]);
    }
    self->unobserved--;
    if (self->turn_started && round->picks->len &&
        ss_round_pick(round, 0)->port == self->order[self->turn]) {
        ss_band step = g_array_index(self->course, ss_band, self->course->len - 1);
        step = (ss_band){step.pairs + (double)round->pair_count,
                         (double)self->hits->counts[self->order[self->turn]]};
        g_array_append_val(self->course, step);
    }
}

static void stop(ss_planner *planner, uint32_t port) {
    ((paper_planner *)planner)->stopped[port] = true;
}

// Whether the last third of the port's probes brought so few of its responders that most must
// have been found.
static bool has_slowed(const paper_planner *self) {
    const ss_band *steps = (const ss_band *)self->course->data;
    guint last = self->course->len - 1;
    guint earlier = last;
    while (earlier > 0 && steps[earlier].pairs > steps[last].pairs * 2 / 3) {
        earlier--;
    }
    return steps[earlier].responders >= 0.9 * steps[last].responders;
}

static void set_curve(const paper_planner *self, uint32_t port, ss_forecast *forecast) {
    const GArray *points = self->links[port]->points;
    double pairs = (double)self->options.space->address_count;
    double hedge =
        HEDGE_RESPONDERS / (HEDGE_RESPONDERS + fmax(50, self->sampled_responders[port] / 5));
    g_autofree ss_band *bands = g_new(ss_band, points->len + 1);
    ss_operating_point before = {0};
    for (guint i = 0; i <= points->len; i++) {
        ss_operating_point point = i < points->len ? g_array_index(points, ss_operating_point, i)
                                                   : (ss_operating_point){0, 1, 1};
        double share = point.probe_share - before.probe_share;
        bands[i] = (ss_band){share * pairs, point.tpr - before.tpr + hedge * share};
        before = point;
    }
    ss_forecast_set_curve(forecast, bands, points->len + 1);
}

// A port with few responders in the training sample is counted by scanning most of it first.
static bool forecast(ss_planner *planner, uint32_t port, ss_forecast *result) {
    const paper_planner *self = (paper_planner *)planner;
    if (!self->chain) {
        return false;
    }
    double tpr = self->options.tpr;
    double sampled = self->sampled_responders[port];
    if (sampled >= WELL_COUNTED) {
        result->responders = sampled / self->sample.share;
        result->responders_at_least = tpr * (sampled - 3 * sqrt(sampled)) / self->sample.share;
    } else {
        if (!self->turn_started || self->order[self->turn] != port) {
            return false;
        }
        double share = (double)self->options.reached->counts[port] /
                       (double)self->options.space->address_count;
        // Thousands of responders need no closer count.
        bool plenty = (double)self->hits->counts[port] * (1 - tpr) >= WELL_COUNTED;
        if (!plenty && !has_slowed(self) && share < 0.7 * tpr) {
            return false;
        }
        result->responders_at_least = (double)ss_ordinary_responders(self->hits, port);
        // Too few to certify so far, but a poor model may have left most of them for later.
        if (result->responders_at_least * (1 - tpr) < 6) {
            return false;
        }
        result->responders = result->responders_at_least / 0.85;
    }
    set_curve(self, port, result);
    return true;
}

static ss_bundle *save(ss_planner *planner, GError **error) {
    const paper_planner *self = (paper_planner *)planner;
    if (!self->chain) {
        ss_fail(error, "the scan ended before a model was trained; nothing was saved");
        return NULL;
    }
    return ss_chain_to_bundle(self->chain);
}

static void free_planner(ss_planner *planner) {
    paper_planner *self = (paper_planner *)planner;
    g_clear_pointer(&self->ranking, ranking_free);
    g_clear_pointer(&self->vectors, ss_vectors_free);
    g_clear_pointer(&self->chain, ss_chain_free);
    ss_pairset_free(self->hits);
    g_array_unref(self->course);
    g_free(self);
}

static bool load_chain(paper_planner *self, GError **error) {
    self->chain = ss_chain_from_bundle(self->options.bundle, error);
    return self->chain &&
           ss_chain_check_fields(self->chain, self->options.bundle->path, self->options.geo,
                                 error) &&
           adopt_chain(self, error);
}

static ss_planner *new_planner(const ss_plan_options *options, ss_chain_kind kind, GError **error) {
    if (options->space->port_count > SS_CHAIN_PORTS) {
        ss_fail(error, "the paper's methods take at most %d ports; use --method adaptive",
                SS_CHAIN_PORTS);
        return NULL;
    }
    paper_planner *self = g_new0(paper_planner, 1);
    self->planner =
        (ss_planner){plan, observe, stop, forecast, save, free_planner, .phase = "sampling"};
    self->options = *options;
    self->kind = kind;
    self->hits = ss_pairset_new(options->space);
    self->course = g_array_new(FALSE, FALSE, sizeof(ss_band));
    self->sample = training_sample_make(&self->options, self->hits);
    if (options->bundle && !load_chain(self, error)) {
        free_planner(&self->planner);
        return NULL;
    }
    return &self->planner;
}

ss_planner *ss_parallel_new(const ss_plan_options *options, GError **error) {
    return new_planner(options, SS_PARALLEL, error);
}

ss_planner *ss_sequential_new(const ss_plan_options *options, GError **error) {
    return new_planner(options, SS_SEQUENTIAL, error);
}
