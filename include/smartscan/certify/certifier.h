// Keeps the hidden control sample, and says when a scan has found enough.
//
// A promise covers a group of ports: one port, or all of them when pooled. Its sample is drawn in
// two steps. A small opening sample goes first. Once the planner has a forecast, the sample grows
// to its final size, and only then is the group tested.
#pragma once

#include "smartscan/base/forecast.h"
#include "smartscan/base/pairset.h"
#include "smartscan/base/round.h"

typedef struct {
    double tpr;
    bool pooled;
    uint64_t key;                 // used for nothing else
    uint64_t budget;              // pairs; 0 is none
    const double *earlier_shares; // by group, from ss_certifier_final_share; may be NULL
} ss_certify_options;

typedef struct ss_certifier ss_certifier;

// `reached` holds the planner's picks, and `found` the responders. The caller fills both, and
// tells the certifier through the calls below.
ss_certifier *ss_certifier_new(const ss_certify_options *options, const ss_pairset *reached,
                               const ss_pairset *found);
void ss_certifier_free(ss_certifier *certifier);

uint32_t ss_certifier_groups(const ss_certifier *certifier);
uint32_t ss_certifier_group_of(const ss_certifier *certifier, uint32_t port);

// Fixes the group's final sample size, spending at most `spare_pairs`.
void ss_certifier_size(ss_certifier *certifier, uint32_t group, const ss_forecast *forecast,
                       double spare_pairs);
bool ss_certifier_is_sized(const ss_certifier *certifier, uint32_t group);

// 0 until the group is sized, and 1 when it is to be probed in full. A resumed scan keeps it.
double ss_certifier_final_share(const ss_certifier *certifier, uint32_t group);

// The next part of the sample that is still to be probed, or NULL.
ss_round *ss_certifier_draw(ss_certifier *certifier);

// The number of samples drawn so far; and word that the first `draws` are wholly answered.
uint32_t ss_certifier_draws(const ss_certifier *certifier);
void ss_certifier_answered(ss_certifier *certifier, uint32_t draws);

// The pairs of the block that are in the sample.
ss_mask ss_certifier_sample(const ss_certifier *certifier, uint32_t block, uint32_t port);

// A responder is new in `found`.
void ss_certifier_note_found(ss_certifier *certifier, uint32_t block, uint32_t port, unsigned bit);

// A pick is new in `reached`. Returns whether it brought a stop nearer.
bool ss_certifier_note_reached(ss_certifier *certifier, const ss_pick *pick);

// The planner is given the responders `hits` of a pick that it made after `draws` draws.
void ss_certifier_note_lesson(ss_certifier *certifier, const ss_pick *pick, ss_mask hits,
                              uint32_t draws);

// The planner starts another round.
void ss_certifier_note_round(ss_certifier *certifier);

// Whether the test may pass once the probes in flight are answered.
bool ss_certifier_worth_testing(const ss_certifier *certifier, uint32_t group);

// The test itself. Every probe sent must have been answered.
bool ss_certifier_test(ss_certifier *certifier, uint32_t group);

// Whether sampled pairs answer clearly more often than the planner's, which shows lost probes.
bool ss_certifier_sees_loss(const ss_certifier *certifier);

typedef struct {
    uint64_t found;       // without those below
    uint64_t answers_all; // rows from hosts and /24s that answer for everything
    uint64_t unreached;   // responders of the sample that the planner never picked
    double control_fraction;
    bool exhaustive;                                                 // every pair was probed
    double responders_estimate, recall_estimate, recall_lower_bound; // NAN where unknown
} ss_recall;

// Ends the scan: samples not wholly answered are given up. `reached` must hold only picks that
// were answered. The functions below are for afterwards.
void ss_certifier_close(ss_certifier *certifier);

// For one port, or with SS_NONE for all. Only a group has estimates.
ss_recall ss_certifier_recall(const ss_certifier *certifier, uint32_t port);
