#include "picker.h"

#include <math.h>

enum {
    RANDOM_SLICE = 8,
    SLACK = 2, // codes below the threshold that a picked cell still takes
    SURE = CODE_OF_ONE - 3 * CODES_PER_OCTAVE / 2, // about one chance in four
};

// Cells above `priority` are picked, and those at it with the chance `share`.
typedef struct {
    uint8_t priority;
    double share;
} threshold;

void picker_add(picker *self, uint32_t block, uint32_t port, ss_mask mask) {
    mask = ss_mask_and(mask, ss_pairset_rest(self->board->known->options->reached, block, port));
    ss_round_add(self->round, block, port, ss_pairset_add(self->picks, block, port, mask));
}

static const ss_pairset *previous_round(const picker *self) {
    const GList *link = self->board->known->in_flight.head;
    return link ? link->data : NULL;
}

// A cell sits out the round after it is picked, since its answers are not in yet.
static bool is_resting(const ss_pairset *previous, uint32_t block, uint32_t port) {
    return previous && ss_pairset_any(previous, block, port);
}

static threshold find_threshold(const picker *self, double pairs, double most_cells) {
    const scoreboard *board = self->board;
    const ss_space *space = board->known->space;
    const ss_pairset *previous = previous_round(self);
    uint64_t takes[256] = {0};
    uint64_t cells[256] = {0};
    for (uint32_t port = 0; port < space->port_count; port++) {
        const cell_score *scores = scoreboard_cell(board, 0, port);
        for (uint32_t block = 0; !board->stopped[port] && block < space->block_count; block++) {
            // Resting cells keep their place, or the threshold would sink whenever the best cells
            // rest. Those with responders usually come back for more, and the others seldom do.
            bool resting = is_resting(previous, block, port);
            unsigned take = scores[block].take;
            takes[scores[block].priority] += !resting ? take
                                             : board->known->ports[port].probes.found[block]
                                                 ? 2 * take
                                                 : take / 3;
            cells[scores[block].priority] += !resting;
        }
    }
    for (uint8_t priority = 255; priority > 0; priority--) {
        double share = fmin(pairs / (double)MAX(1, takes[priority]),
                            most_cells / (double)MAX(1, cells[priority]));
        if (share < 1) {
            return (threshold){priority, share};
        }
        pairs -= (double)takes[priority];
        most_cells -= (double)cells[priority];
    }
    return (threshold){1, 1};
}

// What other leading ports are asking right now: their answers should come first.
static ss_mask asked_elsewhere(const picker *self, uint32_t block, uint32_t port) {
    const evidence *known = self->board->known;
    ss_mask asked = SS_MASK_EMPTY;
    for (uint32_t rank = 0; rank < MIN(LEADING_PORTS, known->space->port_count); rank++) {
        uint32_t other = known->port_order[rank];
        if (other != port) {
            asked = ss_mask_or(asked, ss_mask_or(evidence_in_flight(known, block, other),
                                                 ss_pairset_get(self->picks, block, other)));
        }
    }
    return asked;
}

static uint64_t slice_order(const picker *self, uint32_t block) {
    return ss_hash(self->key, self->board->known->space->prefixes[block]);
}

// Known hosts go first, then addresses that the leading port has not tried.
static void pick_cold(picker *self, uint32_t block, uint32_t port, unsigned count) {
    const evidence *known = self->board->known;
    const ss_pairset *reached = known->options->reached;
    ss_mask candidates = ss_pairset_rest(reached, block, port);
    if (known->space->port_count > 1) {
        if (known->space->port_count <= LEADING_PORTS &&
            ss_mask_any(asked_elsewhere(self, block, port))) {
            return;
        }
        ss_mask hosts = ss_mask_and(candidates, ss_pairset_get(known->hosts, block, 0));
        ss_mask untried = candidates;
        for (uint32_t rank = 0; rank < MIN(LEADING_PORTS, known->space->port_count); rank++) {
            ss_mask fewer =
                ss_mask_minus(untried, ss_pairset_get(reached, block, known->port_order[rank]));
            untried = ss_mask_count(fewer) >= count ? fewer : untried;
        }
        candidates = ss_mask_any(hosts) ? hosts : untried;
    }
    picker_add(self, block, port,
               slice_take(&self->slices, slice_order(self, block), candidates, count));
}

static ss_mask at_least(const uint8_t *priorities, unsigned least) {
    ss_mask mask = SS_MASK_EMPTY;
    for (unsigned i = 0; i < SS_BLOCK_SIZE; i++) {
        mask.words[i / 64] |= (uint64_t)(priorities[i] >= least) << i % 64;
    }
    return mask;
}

// Of the addresses worth probing, a cell gets the likely ones and a slice of the
// rest, whose answers may save the others.
static void pick_warm(picker *self, uint32_t block, uint32_t port, unsigned least) {
    const evidence *known = self->board->known;
    uint8_t priorities[SS_BLOCK_SIZE];
    scoreboard_warm_priorities(self->board, block, port, priorities);
    unsigned best = scoreboard_cell(self->board, block, port)->priority;
    if (best < least) {
        return;
    }
    ss_mask worthy = at_least(priorities, MAX(least, SLACK + 1) - SLACK);
    ss_mask sure = at_least(priorities, MAX(least, SURE));
    if (known->space->port_count > 1) {
        ss_mask wait = ss_mask_minus(asked_elsewhere(self, block, port),
                                     ss_pairset_get(known->hosts, block, 0));
        worthy = ss_mask_minus(worthy, wait);
        sure = ss_mask_minus(sure, wait);
    }
    picker_add(self, block, port,
               ss_mask_or(sure, slice_take(&self->slices, slice_order(self, block),
                                           ss_mask_minus(worthy, sure), WARM_SLICE)));
}

static void pick_in_group(picker *self, const block_group *group, uint32_t port, threshold limit,
                          uint64_t key) {
    const ss_pairset *previous = previous_round(self);
    const cell_score *scores = scoreboard_cell(self->board, 0, port);
    for (uint32_t block = group->first_block; block < group->first_block + group->block_count;
         block++) {
        cell_score cell = scores[block];
        if (cell.priority < limit.priority || is_resting(previous, block, port) ||
            (cell.priority == limit.priority && ss_uniform(key, block) >= limit.share)) {
            continue;
        }
        if (evidence_is_warm(self->board->known, block, port)) {
            pick_warm(self, block, port, limit.priority);
        } else {
            pick_cold(self, block, port, cell.take);
        }
    }
}

// The walk starts at a random group: a stop cuts the round short, and must not always cut the
// same networks.
void pick_best(picker *self, double pairs, double most_cells, uint64_t round_key) {
    const evidence *known = self->board->known;
    threshold limit = find_threshold(self, pairs, most_cells);
    self->board->threshold = limit.priority;
    guint groups = known->map->groups->len;
    for (guint step = 0; step < groups; step++) {
        const block_group *group =
            regions_group(known->map, (uint32_t)((round_key % groups + step) % groups));
        for (uint32_t rank = 0; rank < known->space->port_count; rank++) {
            uint32_t port = known->port_order[rank];
            if (!self->board->stopped[port]) {
                pick_in_group(self, group, port, limit, ss_hash(round_key, port));
            }
        }
    }
}

void pick_at_random(picker *self, double pairs, uint64_t round_key) {
    const ss_space *space = self->board->known->space;
    const ss_pairset *reached = self->board->known->options->reached;
    uint64_t cells = (uint64_t)space->block_count * space->port_count;
    uint64_t stride = (uint64_t)fmax(1, (double)cells * RANDOM_SLICE / fmax(1, pairs));
    for (uint64_t first = 0; first < cells; first += stride) {
        uint64_t cell = first + ss_hash(round_key, first) % stride;
        uint32_t block = (uint32_t)(cell % space->block_count);
        uint32_t port = (uint32_t)(cell / space->block_count);
        if (cell < cells && !self->board->stopped[port] &&
            !ss_pairset_any(self->picks, block, port)) {
            picker_add(self, block, port,
                       slice_take(&self->slices, slice_order(self, block),
                                  ss_pairset_rest(reached, block, port), RANDOM_SLICE));
        }
    }
}
