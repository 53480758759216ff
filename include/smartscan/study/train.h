// Makes a model bundle from finished scans.
#pragma once

#include "smartscan/learn/booster.h"
#include "smartscan/plan/planner.h"
#include "smartscan/study/corpus.h"

typedef struct {
    const ss_method *method;
    uint64_t seed;
    ss_hardware hardware;
    // Gets the share of the work that is done, from any thread. May be NULL.
    void (*progress)(double share);
} ss_train_options;

// Finds the mistakes that need no data.
bool ss_train_check(const ss_train_options *options, GError **error);

// Learns from the newest snapshot. Only the pairs in `positives`, unless it is NULL, are sought.
ss_bundle *ss_train(const ss_corpus *corpus, const ss_pairset *positives,
                    const ss_train_options *options, GError **error);
