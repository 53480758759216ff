// What the parts of `bgp eval` share.
#pragma once

#include "smartscan/bgp/classify.h"
#include "smartscan/study/bgp_eval.h"

// How a method did on an event that it had not seen, and on quiet periods.
typedef struct {
    ss_confusion event, quiet;
    double auc;
} outcome;

typedef struct {
    ss_window_model *model;
    outcome outcome;
    double *scores; // of the event's windows
} trial;

// An event left out, under one scaling.
typedef struct {
    ss_samples *training, *test;
    GArray *subsets;
    trial trials[SS_CLASSIFIER_COUNT];
    double single_accuracy[SS_CLASSIFIER_COUNT][SS_MOST_COLUMNS]; // balanced; causal only
} holdout;

typedef struct {
    const ss_windows *windows;
    const ss_classifier *const *classifiers;
    size_t classifier_count, event_count;
    uint64_t key;
    ss_report *report;
    ss_samples *quiet[SS_SCALING_COUNT];
    holdout *holdouts[SS_SCALING_COUNT]; // by event
} bgp_study;

// A table whose `leading` columns, which end with NULL, are followed by those of add_outcomes.
ss_table *outcome_table(const char *name, const char *caption, const char *const *leading);
// Ends a row with the mean of each measure; quiet windows are pooled.
void add_outcomes(ss_table *table, const outcome *outcomes, size_t count);
// Leaves out NANs.
double mean_of(const double *values, size_t count);

// Adds the untrained rules to the summary, and a table of their own.
void report_rules(const bgp_study *study, ss_table *summary);
void report_figures(const bgp_study *study);
