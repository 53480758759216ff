// Notices when replies stop. A dead path looks like an empty network, so after a silence longer
// than chance explains, and at the end of a scan that skips, known responders are asked again.
#pragma once

#include "smartscan/base/round.h"

enum { WITNESSES = 8 };

typedef struct {
    ss_pick witnesses[WITNESSES]; // recent responders, from different /24s where possible
    bool asked[WITNESSES];
    unsigned witness_count, next_witness;
    uint64_t successes;
    uint64_t packets_at_success;
    unsigned tries; // of the check under way
} watchdog;

// Offers a new responder as one to ask again.
void watchdog_keep_witness(watchdog *dog, const ss_pick *pair);

// Returns whether the reply only answers a check, and so is no result.
bool watchdog_note_success(watchdog *dog, const ss_pick *pair, bool repeat, uint64_t packets);

// Whether to start a check. `doubt` is how many replies must be overdue.
bool watchdog_is_uneasy(const watchdog *dog, uint64_t packets, double doubt);

// The probes of the check's next try, or NULL when all its tries have gone unanswered.
ss_round *watchdog_next_try(watchdog *dog);
