// A round: pairs that are sent together, and the order in which they leave.
#pragma once

#include "smartscan/base/random.h"
#include "smartscan/base/space.h"

// Some addresses of one block, on one port. The mask is never empty.
typedef struct {
    uint32_t block, port;
    ss_mask mask;
} ss_pick;

typedef struct {
    uint32_t address;
    uint16_t port; // the number, not the index
} ss_probe;

typedef enum {
    SS_ROUND_QUEUED,
    SS_ROUND_SENT,    // the last probe has left
    SS_ROUND_SETTLED, // replies have had their time, and all that came have been delivered
    SS_ROUND_HALTED,  // sending was stopped first; some probes may have left
} ss_round_state;

typedef struct {
    GArray *picks; // of ss_pick
    uint64_t pair_count;
    uint64_t order_key;
    bool shuffled; // the picks are single pairs, drawn evenly from the space and in sending order
    bool is_check; // asks known responders again, to see that the path still works
    bool patient;  // settles only after a full cooldown

    // Written by the transport, inside its calls.
    ss_round_state state;
    bool lossy; // a send failed for good or the capture dropped replies: silence proves nothing
} ss_round;

ss_round *ss_round_new(void);
void ss_round_free(ss_round *round);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_round, ss_round_free)

// Does nothing for an empty mask.
void ss_round_add(ss_round *round, uint32_t block, uint32_t port, ss_mask mask);

static inline const ss_pick *ss_round_pick(const ss_round *round, size_t index) {
    return &g_array_index(round->picks, ss_pick, index);
}

// Walks a round's pairs in keyed random order. The round and the space must outlive it.
typedef struct ss_order ss_order;

ss_order *ss_order_new(const ss_round *round, const ss_space *space);
void ss_order_free(ss_order *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_order, ss_order_free)

// Writes the next probes, at most `limit`, and returns how many: 0 at the end.
size_t ss_order_next(ss_order *order, ss_probe *probes, size_t limit);
