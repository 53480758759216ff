// One replayed scan, for tests.
#pragma once

#include "smartscan/scan/replay.h"
#include "smartscan/scan/scan.h"
#include "smartscan/scan/synthetic.h"
#include "support.h"

#include <math.h>

typedef struct {
    ss_scan *scan;
    const ss_outcome *outcome;
    const ss_pairset *found;
    GArray *log; // of uint64_t: address << 16 | port
    uint64_t probes;
    GError *error;
} trial;

static inline void trial_clear(trial *run) {
    ss_scan_free(run->scan);
    g_array_unref(run->log);
    g_clear_error(&run->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trial, trial_clear)

static inline void trial_log(void *log, const ss_probe *probes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t pair = (uint64_t)probes[i].address << 16 | probes[i].port;
        g_array_append_val(log, pair);
    }
}

static inline ss_scan_options trial_options(const char *method, const ss_space *space,
                                            const ss_geo *geo, double tpr, uint64_t seed) {
    return (ss_scan_options){.plan = {.space = space, .geo = geo, .seed = seed, .tpr = tpr},
                             .method = method ? ss_method_named(method) : NULL,
                             .control_key = ss_derive_key(seed, "control")};
}

// Closes the transport.
static inline trial trial_over(const ss_scan_options *options, ss_transport *transport,
                               bool logged) {
    trial run = {ss_scan_new(options, NULL), .log = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    assert_non_null(run.scan);
    ss_scan_run(run.scan, transport,
                &(ss_observer){.sent = logged ? trial_log : NULL, .context = run.log}, &run.error);
    run.outcome = ss_scan_outcome(run.scan);
    run.found = ss_scan_found(run.scan);
    run.probes = transport->traffic.packets;
    transport->close(transport);
    return run;
}

static inline trial trial_run(const ss_scan_options *options, const ss_pairset *truth,
                              bool logged) {
    trial run = trial_over(options, ss_replay_open(truth), logged);
    assert_null(run.error);
    return run;
}

static inline double trial_recall(const trial *run, const ss_pairset *truth, uint32_t port) {
    return port == SS_NONE ? (double)run->found->total / (double)truth->total
                           : (double)run->found->counts[port] / (double)truth->counts[port];
}

// Every pair answers with the same chance: there is nothing to learn.
static inline ss_pairset *uniform_responders(const ss_space *space, uint64_t seed, double share) {
    ss_pairset *responders = ss_pairset_new(space);
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; block < space->block_count; block++) {
            ss_pairset_add(responders, block, port,
                           ss_sample_block(ss_hash(seed, port), block, share));
        }
    }
    return responders;
}

// Scans that skipped something, and how many of them fell short.
typedef struct {
    unsigned scans, below_tpr, below_bound;
} score;

static inline void score_add(score *total, const trial *run, const ss_pairset *truth, uint32_t port,
                             double tpr) {
    const ss_recall *claim = port == SS_NONE ? &run->outcome->all : &run->outcome->ports[port];
    if (!claim->exhaustive) {
        assert_true(run->outcome->ending != SS_END_DONE || claim->recall_lower_bound >= tpr);
        total->scans++;
        total->below_tpr += trial_recall(run, truth, port) < tpr;
        total->below_bound += trial_recall(run, truth, port) < claim->recall_lower_bound;
    }
}

// At most 5%, give or take 2.5 standard errors.
static inline void assert_promise_kept(const char *name, score total, unsigned least_scans) {
    print_message("%s: %u scans skipped pairs; %u fell below --tpr and %u below their bound\n",
                  name, total.scans, total.below_tpr, total.below_bound);
    unsigned allowed = (unsigned)(0.05 * total.scans + 2.5 * sqrt(0.05 * 0.95 * total.scans));
    assert_in_range(total.scans, least_scans, UINT32_MAX);
    assert_in_range(total.below_tpr, 0, allowed);
    assert_in_range(total.below_bound, 0, allowed);
}
