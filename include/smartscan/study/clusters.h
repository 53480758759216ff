// The 6VecLM paper's pictures of words, addresses and attention (its Figures 4 to 6).
#pragma once

#include "smartscan/ipv6/veclm.h"
#include "smartscan/report/report.h"

enum { SS_MOST_CLUSTERED = 5000 };

typedef struct {
    size_t sample; // how many seeds to draw, from SS_VECLM_LEAST_SEEDS to SS_MOST_CLUSTERED
    uint64_t seed;
    const ss_ipv6 *attended; // whose attention is plotted; NULL for one of the sample
} ss_clusters_options;

// Needs at least SS_VECLM_LEAST_SEEDS seeds. Returns the summary, which the report owns.
const ss_table *ss_study_clusters(const ss_veclm *model, const GArray *seeds,
                                  const ss_clusters_options *options, ss_report *report);
