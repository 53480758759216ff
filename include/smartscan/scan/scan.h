// The loop that joins a planner, the certifier and a transport.
#pragma once

#include "smartscan/base/transport.h"
#include "smartscan/certify/certifier.h"
#include "smartscan/plan/planner.h"

#include <stdatomic.h>

typedef struct {
    uint64_t pairs_sent;
    uint64_t successes, unique_successes, failures;
    uint64_t cooldown_successes, cooldown_unique_successes;
    uint64_t rows; // taken by the observer
} ss_tally;

typedef struct {
    ss_plan_options plan;    // `reached` is filled in by the scan; a `tpr` of 1 skips nothing
    const ss_method *method; // NULL: a sweep
    uint64_t control_key;
    uint64_t max_pairs;     // 0 is no limit, here and below
    uint64_t max_results;   // of rows that the observer takes
    int64_t max_runtime_us; // of sending
    bool idle;              // a shard with no pairs, or with no part of a limit
    bool live;              // silence may be a fault, and not the network's answer

    // From earlier runs of the same scan; see also `plan.swept`.
    ss_tally earlier_tally;
    const double *earlier_shares;
    const ss_pairset *earlier_responders;
} ss_scan_options;

// A reply, and what the scan knows about it.
typedef struct {
    ss_reply reply;
    bool repeat, cooldown;
    bool control, answers_all; // known only when the scan is over: see ss_scan_mark
} ss_row;

typedef struct {
    const char *phase;
    const ss_traffic *traffic;
    const ss_tally *tally;
    double pairs_left; // a forecast when pairs may be skipped
    int64_t cooldown_left_us;
    uint64_t swept; // the leading pairs of a sweep that are settled
} ss_progress;

// Any function may be NULL.
typedef struct {
    bool (*row)(void *context, const ss_row *row); // returns whether it took the row
    void (*sent)(void *context, const ss_probe *probes, size_t count);
    // Called after each batch of rows, and several times a second. Failing ends the scan.
    bool (*tick)(void *context, const ss_progress *progress, GError **error);
    void *context;
    const atomic_int *signal; // ends the scan when it is not 0
} ss_observer;

typedef enum {
    SS_END_DONE,
    SS_END_MAX_PAIRS,
    SS_END_MAX_RUNTIME,
    SS_END_MAX_RESULTS,
    SS_END_SIGNAL,
    SS_END_ERROR,
} ss_ending;

typedef struct {
    ss_ending ending;
    bool unsound;     // it ran to its end, but its answers show that probes were lost
    bool went_silent; // it ended because known responders stopped answering
    ss_tally tally;
    int64_t started_us, sending_ended_us, ended_us; // since the epoch
    int64_t planning_us;
    ss_recall *ports; // by port index
    ss_recall all;
    const uint32_t *port_order; // may be NULL
} ss_outcome;

typedef struct ss_scan ss_scan;

// The key of the control sample, from the seed and every model and history in `sources`.
uint64_t ss_control_key(uint64_t seed, const GArray *sources);

ss_scan *ss_scan_new(const ss_scan_options *options, GError **error);
void ss_scan_free(ss_scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_scan, ss_scan_free)

// For a checkpoint: the final share of each group's control sample, as a GArray of double.
GArray *ss_scan_shares(const ss_scan *scan);

// Runs once. The functions below are for afterwards, even when this fails. Close the transport
// before freeing the scan.
bool ss_scan_run(ss_scan *scan, ss_transport *transport, const ss_observer *observer,
                 GError **error);

const ss_outcome *ss_scan_outcome(const ss_scan *scan);
const ss_pairset *ss_scan_found(const ss_scan *scan);

// Fills in `control` and `answers_all`. False when the row is not of this scan.
bool ss_scan_mark(ss_scan *scan, ss_row *row);

ss_bundle *ss_scan_model(const ss_scan *scan, GError **error);
