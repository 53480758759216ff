// The scoreboard: for each cell, what probing it next is worth. Scores are renewed only where
// something has changed.
#pragma once

#include "models.h"

// The most uncertain addresses that a warm cell gets in one round.
enum { WARM_SLICE = 64 };

// Priorities are codes of the odds of an answer, raised where a probe would also teach much.
typedef struct {
    uint8_t priority; // of the best addresses; 0 when none is left
    uint8_t take;     // how many addresses are about that good; 0 once answers have outdated this
    uint8_t rate;     // code of the mean rate of all that is left
} cell_score;

typedef struct {
    const evidence *known;
    model_set *models;
    cell_score *cells;     // by port, then block
    uint8_t *stale_blocks; // by block: its warm cells need scoring
    uint8_t *stale_groups; // by group: its cold cells do
    uint8_t *stale_ports;  // by port: a bit for each kind of cell that does
    bool *stopped;         // by port
    float scout_bonus;     // codes added to the priorities of the leading port
    uint8_t threshold;     // the priority that the last round went down to
    unsigned renewals;
    GHashTable *kept; // from a cell to its addresses' priorities, as of this renewal
    group_view *view;
    ss_column *columns; // of the warm cell last scored
} scoreboard;

scoreboard *scoreboard_new(const evidence *known, model_set *models);
void scoreboard_free(scoreboard *board);

static inline cell_score *scoreboard_cell(const scoreboard *board, uint32_t block, uint32_t port) {
    return &board->cells[(size_t)port * board->known->space->block_count + block];
}

// The view for a block's group and a port.
group_view *scoreboard_view(scoreboard *board, uint32_t block, uint32_t port);

// After the evidence has changed.
void scoreboard_note(scoreboard *board, const ss_round *round, const ss_mask *hits);
void scoreboard_renew(scoreboard *board);

// Brings a warm cell's score up to date, and fills in each address's priority; those not left get
// 0.
void scoreboard_warm_priorities(scoreboard *board, uint32_t block, uint32_t port,
                                uint8_t *priorities);

// The port's unprobed pairs and their expected responders, by rate code.
void scoreboard_add_outlook(const scoreboard *board, uint32_t port, ss_band *by_rate);
