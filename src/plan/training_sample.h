// The paper's training sample: a uniform share of the addresses, probed on every port.
#pragma once

#include "smartscan/plan/chain.h"
#include "smartscan/plan/planner.h"

typedef struct {
    const ss_plan_options *options;
    const ss_pairset *hits;
    uint64_t key;
    double share;
    uint32_t parts, next_part; // the share is probed in this many rounds
} training_sample;

training_sample training_sample_make(const ss_plan_options *options, const ss_pairset *hits);

// Adds the next part of the sample; nothing once it has all been planned.
void training_sample_plan(training_sample *sample, ss_round *round);

// With all of it answered: doubles the sample if it has too few responders to learn from.
bool training_sample_grow(training_sample *sample);

// With all of it answered: adds the rest of each /24 in which every probe was answered, to tell
// middleboxes from dense networks.
void training_sample_plan_checks(const training_sample *sample, ss_round *round);

ss_dataset *training_sample_dataset(const training_sample *sample);
