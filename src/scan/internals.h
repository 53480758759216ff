// The inside of an ss_scan, shared by the loop and its summing up.
#pragma once

#include "courier.h"
#include "smartscan/certify/middleboxes.h"

// A round of the planner's, waiting for its answers.
typedef struct {
    ss_round *picks;
    errand errand;
    uint32_t draws; // of the control sample, when it was picked
} lesson;

struct ss_scan {
    ss_scan_options options;
    const ss_space *space;
    ss_pairset *reached, *found;
    ss_planner *planner;
    ss_certifier *certifier; // NULL when nothing is skipped
    courier courier;
    errand control;
    GQueue lessons;
    bool *stopped;          // by group
    double *expected_pairs; // by group, for the time left
    uint32_t running_groups;
    ss_outcome outcome;
    ss_middleboxes *middleboxes;
};

// Fills in the outcome's figures for each port.
void sum_up(ss_scan *scan);
