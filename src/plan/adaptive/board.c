#include "board.h"

#include <math.h>

enum { ROWS = SS_COLUMN_ROWS };

enum {
    // A warm cell that nothing has touched still follows its wider surroundings, once in this many
    // rounds, unless it lies too far below the pairs being picked.
    RENEWAL_PERIOD = 10,
    HOPELESS_GAP = 3 * CODES_PER_OCTAVE,
    // Cells this near the last threshold keep their priorities, up to a share of all cells.
    KEPT_GAP = 4,
    CELLS_PER_KEPT = 32,
    LEAST_KEPT = 1 << 16,
    // Where even a whole block holds less than a tenth of a responder, thin slices only cost time.
    SPARSE_RATE = CODE_OF_ONE - 12 * CODES_PER_OCTAVE,
};

// What exploring is worth, as multiples of a pair's own chance.
static const float MOST_COLD_BONUS = 10;
static const float COLD_HALF_LIFE = 40; // probes
static const float UNKNOWN_STRETCH_BONUS = 1;
static const float WARM_BONUS = 0.5F;

scoreboard *scoreboard_new(const evidence *known, model_set *models) {
    const ss_space *space = known->space;
    scoreboard *board = g_new(scoreboard, 1);
    *board = (scoreboard){
        known,
        models,
        .cells = g_new0(cell_score, (size_t)space->block_count * space->port_count),
        .stale_blocks = g_malloc0(space->block_count),
        .stale_groups = g_malloc0(known->map->groups->len),
        .stale_ports = g_malloc(space->port_count),
        .stopped = g_new0(bool, space->port_count),
        .kept = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .view = g_aligned_alloc0(1, sizeof(group_view), _Alignof(group_view)),
        .columns = g_aligned_alloc0(ADDRESS_WIDTH, sizeof(ss_column), _Alignof(ss_column))};
    memset(board->stale_ports, EVERY_KIND, space->port_count);
    return board;
}

void scoreboard_free(scoreboard *board) {
    g_free(board->cells);
    g_free(board->stale_blocks);
    g_free(board->stale_groups);
    g_free(board->stale_ports);
    g_free(board->stopped);
    g_hash_table_unref(board->kept);
    g_aligned_free(board->view);
    g_aligned_free(board->columns);
    g_free(board);
}

group_view *scoreboard_view(scoreboard *board, uint32_t block, uint32_t port) {
    const regions *map = board->known->map;
    const block_group *group = regions_group(map, regions_group_of(map, block));
    if (board->view->group != group || board->view->port != port) {
        group_view_show(board->view, board->known, group, port);
    }
    return board->view;
}

void scoreboard_note(scoreboard *board, const ss_round *round, const ss_mask *hits) {
    board->view->group = NULL;
    for (guint i = 0; i < round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(round, i);
        board->stale_groups[regions_group_of(board->known->map, pick->block)] = true;
        // Silence lowers the other ports' scores, and a score that is too high is corrected when
        // its cell is picked.
        board->stale_blocks[pick->block] |= ss_mask_any(hits[i]);
        scoreboard_cell(board, pick->block, pick->port)->take = 0;
    }
}

static unsigned slice_size(unsigned tried, uint8_t rate) {
    return CLAMP(tried / 2, rate < SPARSE_RATE ? 16U : 8U, 48U);
}

static float port_bonus(const scoreboard *board, uint32_t port) {
    return port == board->known->port_order[0] ? board->scout_bonus : 0;
}

// How many more responders a block's first one has led to on this port.
static float follow_ups(const port_evidence *own) {
    return (float)fmin(MOST_COLD_BONUS, (own->follow_ups + 20 * MOST_COLD_BONUS) /
                                            (own->discoveries.total.found + 20));
}

SS_INLINE float margin_code(float margin) {
    return CODE_OF_ONE + margin * (CODES_PER_OCTAVE / LN_2);
}

// 0 is kept for pairs that are not left.
SS_INLINE uint8_t to_priority(float code) {
    int32_t whole = (int32_t)code;
    return (uint8_t)CLAMP(whole, 1, 255);
}

SS_INLINE float chance(float margin) {
    return 1 / (1 + rough_exp2(-margin / LN_2));
}

// A first responder in a block leads to the rest, so the first probes of a cold cell are worth
// more than their own chance. So are those of a stretch where little has been found.
SS_VECTORIZED static void score_cold_rows(const ss_column *columns, const float *margins,
                                          float port_bonus, float follow_ups, uint8_t *priorities,
                                          uint8_t *rates) {
    for (unsigned i = 0; i < ROWS; i++) {
        float tried = columns[PROBE_COLUMNS + F_TRIED].rows[i];
        float untried = (SS_BLOCK_SIZE - tried) / SS_BLOCK_SIZE;
        float unknown = rough_exp2((float)columns[DISCOVERY_COLUMNS + F_FOUND_STRETCH].rows[i] /
                                   -CODES_PER_OCTAVE);
        float bonus = (1 + follow_ups * untried / (1 + tried / COLD_HALF_LIFE)) *
                      (1 + UNKNOWN_STRETCH_BONUS * unknown * untried);
        priorities[i] = to_priority(margin_code(margins[i]) + port_bonus +
                                    CODES_PER_OCTAVE * rough_log2(bonus));
        rates[i] = rate_code(chance(margins[i]));
    }
}

SS_VECTORIZED static cell_score score_warm_rows(const float *margins, ss_mask rest, float bonus,
                                                uint8_t *restrict priorities) {
    uint8_t left[ROWS];
    spread(rest, left);
    uint8_t best = 0;
    int32_t expected = 0;  // in units of 2^-22: whole numbers add up the same in any order
    int32_t chances[ROWS]; // in a loop of their own, or neither loop vectorises
    for (unsigned i = 0; i < ROWS; i++) {
        chances[i] = (int32_t)(chance(margins[i]) * 0x1p22F);
    }
    for (unsigned i = 0; i < ROWS; i++) {
        priorities[i] = (uint8_t)(left[i] * to_priority(margin_code(margins[i]) + bonus));
        best = MAX(best, priorities[i]);
        expected += left[i] * chances[i];
    }
    uint8_t near_best = (uint8_t)MAX(1, best - CODES_PER_OCTAVE / 2);
    unsigned take = 0;
    for (unsigned i = 0; i < ROWS; i++) {
        take += priorities[i] >= near_best;
    }
    return (cell_score){best, (uint8_t)CLAMP(take, 1, WARM_SLICE),
                        rate_code((float)expected * 0x1p-22F / (float)MAX(1, ss_mask_count(rest)))};
}

static void score_warm(scoreboard *board, uint32_t block, uint32_t port, uint8_t *priorities) {
    float margins[ROWS];
    address_features(scoreboard_view(board, block, port), board->known, block, board->columns);
    predict(WARM, board->models->priors[WARM], model_set_learner(board->models, port, WARM)->trees,
            board->columns, margins);
    ss_mask rest = ss_pairset_rest(board->known->options->reached, block, port);
    float bonus = CODES_PER_OCTAVE * rough_log2(1 + WARM_BONUS * (float)ss_mask_count(rest) / 256);
    *scoreboard_cell(board, block, port) =
        score_warm_rows(margins, rest, bonus + port_bonus(board, port), priorities);
}

// A cell that is about to be picked keeps its addresses' priorities, which saves scoring it twice.
static void renew_warm(scoreboard *board, uint32_t block, uint32_t port) {
    const ss_space *space = board->known->space;
    uint8_t priorities[ROWS];
    score_warm(board, block, port, priorities);
    cell_score *cell = scoreboard_cell(board, block, port);
    size_t most = MAX(LEAST_KEPT, (size_t)space->block_count * space->port_count / CELLS_PER_KEPT);
    if (cell->priority + KEPT_GAP >= board->threshold && g_hash_table_size(board->kept) < most) {
        g_hash_table_insert(board->kept, cell, g_memdup2(priorities, ROWS));
    }
}

void scoreboard_warm_priorities(scoreboard *board, uint32_t block, uint32_t port,
                                uint8_t *priorities) {
    const uint8_t *kept = g_hash_table_lookup(board->kept, scoreboard_cell(board, block, port));
    if (kept) {
        memcpy(priorities, kept, ROWS);
    } else {
        score_warm(board, block, port, priorities);
    }
}

static void renew_group(scoreboard *board, const block_group *group, uint32_t port, bool periodic) {
    const evidence *known = board->known;
    const group_view *view = scoreboard_view(board, group->first_block, port);
    float margins[ROWS];
    uint8_t priorities[ROWS];
    uint8_t rates[ROWS];
    predict(COLD, board->models->priors[COLD], model_set_learner(board->models, port, COLD)->trees,
            view->columns, margins);
    score_cold_rows(view->columns, margins, port_bonus(board, port),
                    follow_ups(&known->ports[port]), priorities, rates);
    const uint8_t *tried = known->ports[port].probes.tried;
    for (uint32_t block = group->first_block; block < group->first_block + group->block_count;
         block++) {
        cell_score *cell = scoreboard_cell(board, block, port);
        unsigned row = regions_position(known->map, block);
        // Only a cell that has been picked can have run out.
        if (!cell->take && !ss_mask_any(ss_pairset_rest(known->options->reached, block, port))) {
            *cell = (cell_score){.take = 1};
        } else if (cell->take && !cell->priority) {
            continue;
        } else if (!evidence_is_warm(known, block, port)) {
            unsigned hosts = view->columns[F_HOSTS_UNTRIED].rows[row];
            *cell = (cell_score){priorities[row],
                                 (uint8_t)(hosts ? MIN(hosts, slice_size(tried[block], rates[row]))
                                                 : slice_size(tried[block], rates[row])),
                                 rates[row]};
        } else if (!cell->take || board->stale_blocks[block] ||
                   (board->stale_ports[port] & 1 << WARM) ||
                   (periodic && cell->priority + HOPELESS_GAP >= board->threshold)) {
            renew_warm(board, block, port);
        }
    }
}

void scoreboard_renew(scoreboard *board) {
    const evidence *known = board->known;
    const ss_space *space = known->space;
    board->renewals++;
    g_hash_table_remove_all(board->kept);
    for (guint index = 0; index < known->map->groups->len; index++) {
        for (uint32_t port = 0; port < space->port_count; port++) {
            bool periodic = (board->renewals + index + port) % RENEWAL_PERIOD == 0;
            if (!board->stopped[port] &&
                (periodic || board->stale_ports[port] || board->stale_groups[index])) {
                renew_group(board, regions_group(known->map, index), port, periodic);
            }
        }
    }
    memset(board->stale_blocks, 0, space->block_count);
    memset(board->stale_groups, 0, known->map->groups->len);
    memset(board->stale_ports, 0, space->port_count);
}

void scoreboard_add_outlook(const scoreboard *board, uint32_t port, ss_band *by_rate) {
    const ss_space *space = board->known->space;
    const uint8_t *tried = board->known->ports[port].probes.tried;
    uint64_t pairs[256] = {0};
    for (uint32_t block = 0; block < space->block_count; block++) {
        const cell_score *cell = scoreboard_cell(board, block, port);
        if (cell->priority) {
            unsigned targets = space->shape_of[block]
                                   ? ss_mask_count(ss_space_targets(space, block))
                                   : SS_BLOCK_SIZE;
            pairs[cell->rate] += targets - tried[block];
        }
    }
    for (unsigned code = 0; code < 256; code++) {
        by_rate[code].pairs += (double)pairs[code];
        by_rate[code].responders +=
            (double)pairs[code] * rough_exp2(((float)code + 0.5F - CODE_OF_ONE) / CODES_PER_OCTAVE);
    }
}
