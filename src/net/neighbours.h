// Targets on the scanner's own subnets. Each is asked for its MAC when its first probe is due, and
// the probes wait here. The kernel's table, which holds about a thousand, is not involved.
#pragma once

#include "ceiling.h"
#include "mac.h"

typedef enum {
    SS_NEIGHBOUR_KNOWN,
    SS_NEIGHBOUR_ABSENT,
    SS_NEIGHBOUR_NEW,   // the probe is held, and a request must be sent
    SS_NEIGHBOUR_ASKED, // the probe is held
} ss_neighbour_state;

typedef struct ss_neighbours ss_neighbours;

ss_neighbours *ss_neighbours_new(void);
void ss_neighbours_free(ss_neighbours *neighbours);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_neighbours, ss_neighbours_free)

// Sets `mac` if it is known.
ss_neighbour_state ss_neighbours_look_up(ss_neighbours *neighbours, ss_pending pending, int64_t now,
                                         ss_mac *mac);

bool ss_neighbours_knows(const ss_neighbours *neighbours, uint32_t address);

// Ignores an address that was not asked for.
void ss_neighbours_learn(ss_neighbours *neighbours, uint32_t address, ss_mac mac, int64_t now);

// Says that requests or answers may have been lost, so that those who seem absent are asked again.
void ss_neighbours_note_loss(ss_neighbours *neighbours);

// Whether an address must now be asked for again, and which.
bool ss_neighbours_next_request(ss_neighbours *neighbours, int64_t now, uint32_t *address);

// Takes out at most `limit` held probes whose target is now known or absent, and returns how many.
size_t ss_neighbours_release(ss_neighbours *neighbours, ss_pending *released, size_t limit);

// When there is next a request or a probe to take, or SS_NEVER.
int64_t ss_neighbours_due_at(const ss_neighbours *neighbours);
