// A scan's memory on disk: which pairs are settled, and which answered.
//
// A resumed scan plans again from its start, and the journal answers for what it knows, as a
// replay would. With the same answers the planner retraces its steps. Where it does not, after a
// late reply or an upgrade, the scan is still right, and still repeats no probe.
#pragma once

#include "smartscan/base/json.h"
#include "smartscan/base/pairset.h"
#include "smartscan/base/transport.h"

typedef struct ss_journal ss_journal;

// Creates the file, or reads it up to its last whole checkpoint.
ss_journal *ss_journal_open(const char *path, const ss_space *space, GError **error);
void ss_journal_free(ss_journal *journal);

// The note of that checkpoint, or NULL.
json_object *ss_journal_last_note(const ss_journal *journal);

// Makes all that has been delivered so far durable, with a note.
bool ss_journal_checkpoint(ss_journal *journal, json_object *note, GError **error);

// Drops the checkpoints made since a responder last answered: their silence is in doubt.
bool ss_journal_distrust(ss_journal *journal, GError **error);

// A transport that sends only what the journal does not know, and records the rest. It owns
// `inner`. `withheld` addresses are never sent. On the wire, rounds go out in parts of
// `part_pairs`, so that little is unsettled at any time.
ss_transport *ss_journal_transport(ss_journal *journal, ss_transport *inner,
                                   const ss_ranges *withheld, uint64_t part_pairs);

// Every responder on record.
const ss_pairset *ss_journal_responders(const ss_journal *journal);
