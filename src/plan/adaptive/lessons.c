#include "lessons.h"

#include "school.h"

#include <math.h>

// Silent picks kept for each answering one.
static const double SILENT_PER_HIT = 3;
// Responders kept from one round, for each learner.
static const double HITS_PER_ROUND = 400;
// Above these odds a pair is sure to be probed, so its exact rate matters less and less.
static const double ODDS_OF_INTEREST = 0.3;
// A cold cell is trained on finding hosts, not on how many: one full slice must not count as many.
static const double MOST_HITS_PER_SLICE = 2;

typedef struct {
    scoreboard *board;
    uint64_t key;
    float margins[SS_COLUMN_ROWS];
} collector;

// Of one round's picks for one learner. Counting the answers expected keeps silent examples
// coming when a model hopes for too much.
typedef struct {
    double hits, answering, expected, silent_pairs;
} round_totals;

static void keep(collector *self, const ss_pick *pick, cell_kind kind, const ss_column *columns,
                 unsigned row, float label, double weight) {
    example entry = {.label = label, .weight = (float)weight, .margin = self->margins[row]};
    for (unsigned feature = 0; feature < KIND_WIDTHS[kind]; feature++) {
        entry.features[feature] = columns[feature].rows[row];
    }
    learner_add(model_set_learner(self->board->models, pick->port, kind), &entry);
    if (self->board->known->options->school) {
        school_add(self->board->known->options->school, kind, &entry);
    }
}

static void keep_cold(collector *self, const ss_pick *pick, ss_mask hits, double weight) {
    scoreboard *board = self->board;
    const group_view *view = scoreboard_view(board, pick->block, pick->port);
    predict(COLD, board->models->priors[COLD], NULL, view->columns, self->margins);
    double tried = ss_mask_count(pick->mask);
    keep(self, pick, COLD, view->columns, regions_position(board->known->map, pick->block),
         (float)(fmin(ss_mask_count(hits), MOST_HITS_PER_SLICE) / tried), weight * tried);
}

static void keep_warm(collector *self, const ss_pick *pick, ss_mask hits, double weight) {
    scoreboard *board = self->board;
    address_features(scoreboard_view(board, pick->block, pick->port), board->known, pick->block,
                     board->columns);
    predict(WARM, board->models->priors[WARM], NULL, board->columns, self->margins);
    double silent_share =
        fmin(1, SILENT_PER_HIT * MAX(1, ss_mask_count(hits)) / 2 / ss_mask_count(pick->mask));
    SS_MASK_FOR_EACH(bit, pick->mask) {
        if (ss_mask_has(&hits, bit)) {
            keep(self, pick, WARM, board->columns, bit, 1, weight);
        } else if (ss_uniform(ss_hash(self->key, pick->block), bit) < silent_share) {
            keep(self, pick, WARM, board->columns, bit, 0, weight / silent_share);
        }
    }
}

static double expected_rate(const scoreboard *board, const ss_pick *pick) {
    return rough_exp2(code_margin(scoreboard_cell(board, pick->block, pick->port)->priority) /
                      LN_2);
}

static double interest(const scoreboard *board, const ss_pick *pick) {
    return fmin(1, ODDS_OF_INTEREST * (1 + 1 / expected_rate(board, pick)));
}

static bool looks_like_middlebox(const scoreboard *board, const ss_pick *pick, ss_mask hits) {
    const ledger *probes = &board->known->ports[pick->port].probes;
    unsigned found = probes->found[pick->block] + ss_mask_count(hits);
    return found >= 4 && found >= probes->tried[pick->block] + ss_mask_count(pick->mask);
}

// Picks are kept by chances that may depend on their answers, and weighted by the inverse.
void collect_examples(scoreboard *board, const ss_round *round, const ss_mask *hits, uint64_t key) {
    round_totals totals[MOST_OWN_LEARNERS][KINDS] = {0};
    collector self = {board, .key = key};
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < round->picks->len; i++) {
            const ss_pick *pick = ss_round_pick(round, i);
            cell_kind kind = evidence_is_warm(board->known, pick->block, pick->port) ? WARM : COLD;
            round_totals *total = &totals[board->models->learner_of[pick->port]][kind];
            unsigned found = ss_mask_count(hits[i]);
            double share = interest(board, pick);
            if (pass == 0) {
                total->hits += share * (kind == COLD ? found > 0 : found);
                total->answering += share * (found > 0);
                total->expected +=
                    share * fmin(1, 0.5 * expected_rate(board, pick) * ss_mask_count(pick->mask));
                total->silent_pairs += found ? 0 : share * ss_mask_count(pick->mask);
                continue;
            }
            double wanted_silent = (fmax(total->answering, total->expected) + 1) * SILENT_PER_HIT *
                                   (kind == COLD ? 1 : 0.5);
            double chance =
                found ? 1
                      : fmin(1, wanted_silent * ss_mask_count(pick->mask) / total->silent_pairs);
            if (ss_uniform(key, i) < chance * share * fmin(1, HITS_PER_ROUND / (total->hits + 1)) &&
                !looks_like_middlebox(board, pick, hits[i])) {
                (kind == COLD ? keep_cold : keep_warm)(&self, pick, hits[i], 1 / chance);
            }
        }
    }
}
