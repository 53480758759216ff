// Sends rounds and gathers their replies: resends what may have been lost, removes repeats, and
// watches the limits that end a scan early.
#pragma once

#include "smartscan/scan/scan.h"
#include "watchdog.h"

// Counts the rounds of one purpose that are not yet answered. It must outlive them.
typedef struct {
    unsigned unsent, unanswered;
} errand;

typedef struct {
    const ss_scan_options *options;
    ss_transport *transport;
    const ss_observer *observer;
    ss_certifier *certifier; // may be NULL
    ss_pairset *found;
    ss_outcome *outcome;
    ss_progress progress;
    GQueue flights;
    const ss_planner *gatekeeper; // NULL: rows are passed on as they come
    GQueue gate;
    watchdog dog;
    errand check;
    int64_t last_try_us;
    uint64_t rounds_sent;
    int64_t deadline_us;
    bool halted, cooling_down;
    GError *error;
} courier;

// The caller fills in the fields up to `outcome` first.
void courier_start(courier *self);
void courier_clear(courier *self);

// Adds the responders of earlier runs to `found`.
void courier_remember(courier *self);

// Passes on the rows that have a verdict, or all that are not to be dropped.
void courier_release_rows(courier *self, bool all);

// Takes the round. `errand` may be NULL.
void courier_send(courier *self, ss_round *round, errand *errand);

// How many more pairs may be sent.
uint64_t courier_spare_pairs(const courier *self);

// Each of these returns false once the scan has been halted.
bool courier_poll(courier *self, int timeout_ms);
bool courier_wait_for(courier *self, const unsigned *count); // until it is 0
bool courier_wait_for_room(courier *self);                   // until few rounds are queued
bool courier_wait_for_all(courier *self);

// Takes `error`, which is for SS_END_ERROR.
void courier_halt(courier *self, ss_ending ending, GError *error);

// Listens out the cooldown, as far as the way the scan ended allows.
void courier_finish(courier *self);
