// The untrained rule: an alarm while several features are far from their own recent past.
#pragma once

#include "smartscan/bgp/detector.h"

enum {
    SS_WARM_UP_WINDOWS = 12,
    SS_BASELINE_WINDOWS = 288, // a day of 5-minute windows
    SS_LONGEST_ALARM = 144,    // after this many windows the new level is learnt afresh
};

typedef struct {
    double threshold; // in deviations; an alarm lasts until they fall to half of it
    unsigned quorum;  // features that must move, or all where there are fewer
    double floor;     // the least scale, as a share of the median
} ss_rule_settings;

extern const ss_rule_settings SS_DEFAULT_RULE;

typedef struct ss_rule ss_rule;

// There must be a column.
ss_rule *ss_rule_new(size_t columns, ss_rule_settings settings);
void ss_rule_free(ss_rule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_rule, ss_rule_free)

// Whether the next window has a baseline to be judged by.
bool ss_rule_is_warm(const ss_rule *rule);

// The score is the size of deviation that a quorum of features reaches.
ss_detection ss_rule_step(ss_rule *rule, const double *values);
