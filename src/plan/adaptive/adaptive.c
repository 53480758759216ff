// The adaptive planner: the newest history's responders, a thin pilot, then many small rounds of
// whatever scores best, on any port.
#include "lessons.h"
#include "picker.h"

#include <math.h>

enum { MOST_PICKS = 1 << 20, LEAST_ROUND = 256, SLICE_PERIOD = 8 };

static const double PILOT_SHARE = 0.004;
static const double PILOT_ADDRESSES = 4e6;
static const double PILOT_PART_OF_BUDGET = 0.05;
// A round is this share of what has been probed, and at least that share of the space.
static const double ROUND_GROWTH = 0.03;
static const double LEAST_ROUND_SHARE = 0.003;
// On the wire, a round should outlast the wait for the replies to the one before.
static const double ROUND_SECONDS = 0.5;
static const double RANDOM_SHARE = 0.01;
// Scouting pays while a host brings this many responders on the ports still running.
static const double WORTHWHILE_FOLLOW_UP = 0.7;
// Today's scores overstate what the rest will cost, since the scan goes on learning.
static const double LEARNING_DISCOUNT = 0.5;

typedef enum { REVISITING, PILOT, LEARNING } stage;

typedef struct {
    ss_planner planner;
    ss_plan_options options;
    evidence *known;
    model_set *models;
    picker picker;
    stage stage;
    uint32_t parts, next_part; // of the stages before learning
    uint64_t rounds;
    unsigned rounds_without_examples;
    bool scored, scout_is_done;
} adaptive;

static void plan_revisit(adaptive *self, uint32_t block, uint32_t port) {
    const GPtrArray *history = self->options.history;
    const ss_pairset *newest = history->pdata[history->len - 1];
    if (ss_pairset_any(newest, block, port)) {
        picker_add(&self->picker, block, port, ss_pairset_get(newest, block, port));
    }
}

// The same addresses on every port, which shows how the ports go together.
static void plan_pilot(adaptive *self, uint32_t block, uint32_t port) {
    const ss_plan_options *options = &self->options;
    double share = fmin(PILOT_SHARE, PILOT_ADDRESSES / (double)options->space->address_count);
    share = fmax(share, 256 / (double)options->space->address_count);
    if (options->budget) {
        share = fmin(share, PILOT_PART_OF_BUDGET * (double)options->budget /
                                (double)options->space->pair_count);
    }
    picker_add(&self->picker, block, port,
               ss_sample_block(self->picker.key, options->space->prefixes[block], share));
}

static void plan_opening(adaptive *self) {
    const ss_space *space = self->options.space;
    while (self->stage != LEARNING && !self->picker.round->pair_count) {
        if (self->next_part == self->parts) {
            if (self->stage == PILOT && self->known->in_flight.length) {
                return;
            }
            self->next_part = 0;
            self->stage++;
            continue;
        }
        for (uint32_t port = 0; port < space->port_count; port++) {
            for (uint32_t block = (self->next_part + port) % self->parts;
                 block < space->block_count; block += self->parts) {
                (self->stage == REVISITING ? plan_revisit : plan_pilot)(self, block, port);
            }
        }
        self->next_part++;
    }
}

// A host found on the leading port also brings its responders on the others, for one probe each.
// So that port scouts: it runs ahead and, while that pays, goes on after its own promise is met.
static void weigh_scouting(adaptive *self) {
    scoreboard *board = self->picker.board;
    const evidence *known = self->known;
    uint32_t scout = known->port_order[0];
    double others = 0;
    for (uint32_t port = 0; port < known->space->port_count; port++) {
        region_sum on_hosts = known->ports[port].on_hosts;
        others +=
            port == scout || board->stopped[port] ? 0 : on_hosts.found / (on_hosts.tried + 20);
    }
    board->stopped[scout] |= self->scout_is_done && others < WORTHWHILE_FOLLOW_UP;
    float bonus =
        CODES_PER_OCTAVE * rough_log2((float)fmax(others, self->scout_is_done ? 1e-3 : 1));
    if (fabsf(bonus - board->scout_bonus) >= 2) {
        board->scout_bonus = bonus;
        board->stale_ports[scout] = EVERY_KIND;
    }
}

static bool update_scores(adaptive *self, GError **error) {
    scoreboard *board = self->picker.board;
    if (!self->planner.port_order) {
        if (!self->models->ordered) {
            evidence_order_ports(self->known);
        }
        self->planner.port_order = self->known->port_order;
        self->planner.phase = "scanning";
    }
    model_set_promote(self->models, self->known);
    uint8_t changed[MOST_OWN_LEARNERS] = {0};
    if (!model_set_train(self->models, changed, error)) {
        return false;
    }
    for (uint32_t port = 0; port < self->options.space->port_count; port++) {
        board->stale_ports[port] |= changed[self->models->learner_of[port]];
    }
    weigh_scouting(self);
    if (self->rounds % SLICE_PERIOD == 0) {
        slice_table_build(&self->picker.slices, self->known->byte_lift);
    }
    scoreboard_renew(board);
    self->scored = true;
    return true;
}

static double round_pairs(const adaptive *self) {
    const ss_plan_options *options = &self->options;
    double done = 0;
    double all = 0;
    for (uint32_t port = 0; port < options->space->port_count; port++) {
        if (!self->picker.board->stopped[port]) {
            done += (double)options->reached->counts[port];
            all += (double)options->space->address_count;
        }
    }
    double pairs = fmax(ROUND_GROWTH * done,
                        LEAST_ROUND_SHARE *
                            (options->budget ? fmin(all, 3.0 * (double)options->budget) : all));
    // Every round scores every /16 on every port, which a tiny round would not repay.
    double scored = all / (double)options->space->address_count * self->known->map->groups->len;
    return fmax(fmax(pairs, fmax(LEAST_ROUND, scored / 4)),
                fmin(ROUND_SECONDS * (double)options->rate, 0.02 * all));
}

static bool plan(ss_planner *planner, ss_round *round, GError **error) {
    adaptive *self = (adaptive *)planner;
    g_autoptr(ss_pairset) picks = ss_pairset_new(self->options.space);
    self->picker.round = round;
    self->picker.picks = picks;
    plan_opening(self);
    if (self->stage == LEARNING) {
        if (!update_scores(self, error)) {
            return false;
        }
        double pairs = round_pairs(self);
        uint64_t key = ss_hash(self->picker.key, self->rounds++);
        pick_best(&self->picker, pairs, MOST_PICKS, key);
        pick_at_random(&self->picker, RANDOM_SHARE * (double)round->pair_count, ss_mix(key));
        // Stale scores can leave a round empty, which must not end the scan.
        while (!round->pair_count && !self->known->in_flight.length &&
               pairs < 4 * (double)self->options.space->pair_count) {
            pick_best(&self->picker, pairs *= 4, INFINITY, key);
        }
    }
    if (round->pair_count) {
        self->rounds_without_examples += self->stage != LEARNING;
        evidence_start_round(self->known, g_steal_pointer(&picks));
    }
    return true;
}

static void observe(ss_planner *planner, const ss_round *round, const ss_mask *hits) {
    adaptive *self = (adaptive *)planner;
    if (self->rounds_without_examples) {
        self->rounds_without_examples--;
    } else {
        collect_examples(self->picker.board, round, hits, ss_hash(~self->picker.key, self->rounds));
    }
    evidence_observe(self->known, round, hits);
    scoreboard_note(self->picker.board, round, hits);
}

static void stop(ss_planner *planner, uint32_t port) {
    adaptive *self = (adaptive *)planner;
    *(port == self->known->port_order[0] ? &self->scout_is_done
                                         : &self->picker.board->stopped[port]) = true;
}

static bool forecast(ss_planner *planner, uint32_t port, ss_forecast *result) {
    const adaptive *self = (adaptive *)planner;
    const ss_plan_options *options = &self->options;
    // Until then no port can stop, so the newest history is always probed in full.
    if (!self->scored) {
        return false;
    }
    ss_band by_rate[256] = {0};
    ss_band bands[257] = {0}; // what is done, then the best rates first
    for (uint32_t end = options->pooled ? options->space->port_count : port + 1, i = port; i < end;
         i++) {
        scoreboard_add_outlook(self->picker.board, i, by_rate);
        bands[0].pairs += self->known->ports[i].probes.total.tried;
        bands[0].responders += (double)self->known->hits->counts[i];
    }
    ss_band left = {0};
    for (unsigned code = 0; code < 256; code++) {
        bands[256 - code] =
            (ss_band){by_rate[code].pairs * LEARNING_DISCOUNT, by_rate[code].responders};
        left =
            (ss_band){left.pairs + by_rate[code].pairs, left.responders + by_rate[code].responders};
    }
    double spare = 1 - options->tpr;
    double missing = left.responders / (left.responders + bands[0].responders + 1e-9);
    bool far_along = left.pairs < (1 - 0.7 * options->tpr) * (left.pairs + bands[0].pairs);
    // The fewer the responders, the more of them must be counted before the sample can be sized.
    double near_enough = (bands[0].responders * spare >= 100 ? 0.15 : 0.05) + 1.5 * spare;
    if (missing > fmin(1 - options->tpr / 2, near_enough) && !far_along) {
        return false;
    }
    double found = 0;
    for (uint32_t end = options->pooled ? options->space->port_count : port + 1, i = port; i < end;
         i++) {
        found += (double)ss_ordinary_responders(self->known->hits, i);
    }
    // Too few to certify so far, but more may come.
    if (found * spare < 5) {
        return false;
    }
    result->responders_at_least = found;
    result->responders = found + left.responders;
    bands[0].responders = found;
    ss_forecast_set_curve(result, bands, G_N_ELEMENTS(bands));
    return true;
}

static ss_bundle *save(ss_planner *planner, GError **error G_GNUC_UNUSED) {
    const adaptive *self = (adaptive *)planner;
    return model_set_to_bundle(self->models, self->known->port_order);
}

static void free_planner(ss_planner *planner) {
    adaptive *self = (adaptive *)planner;
    g_clear_pointer(&self->picker.board, scoreboard_free);
    g_clear_pointer(&self->models, model_set_free);
    evidence_free(self->known);
    g_free(self);
}

ss_planner *ss_adaptive_new(const ss_plan_options *options, GError **error) {
    const ss_space *space = options->space;
    adaptive *self = g_new0(adaptive, 1);
    self->planner =
        (ss_planner){plan, observe, stop, forecast, save, free_planner, .phase = "sampling"};
    self->options = *options;
    self->known = evidence_new(&self->options);
    self->models = model_set_new(space, options->bundle, self->known->port_order, error);
    if (!self->models) {
        free_planner(&self->planner);
        return NULL;
    }
    self->picker.board = scoreboard_new(self->known, self->models);
    self->picker.key = ss_derive_key(options->seed, "adaptive");
    self->stage = options->history && options->history->len ? REVISITING : PILOT;
    self->parts =
        (uint32_t)((uint64_t)space->block_count * space->port_count / (2 * MOST_PICKS) + 1);
    return &self->planner;
}
