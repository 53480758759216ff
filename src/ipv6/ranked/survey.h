// What is known of the network, the candidates that this suggests, and their features.
#pragma once

#include "rules.h"
#include "tallies.h"

#include "smartscan/learn/forest.h"

enum {
    CONTEXT_COUNT = 24, // groups of addresses that agree in some fixed bits
    MOVE_COUNT = 3,     // groups of candidates that were proposed in the same way
    PRODUCT_COUNT = 9,
    ORDER_FEATURES = 6,
    VOTE_FEATURES = 2 * CONTEXT_COUNT + MOVE_COUNT + PRODUCT_COUNT + ORDER_COUNT * ORDER_FEATURES,
    SPELLING_FEATURES = 8,
    FEATURE_COUNT = VOTE_FEATURES + RULE_COUNT + SPELLING_FEATURES,
};

typedef struct {
    host_list hosts;
    tally_table contexts[CONTEXT_COUNT], moves[MOVE_COUNT];
    candidate_pool pool;
    region_queue *regions;
} survey;

void survey_init(survey *known, const GArray *seeds);
void survey_clear(survey *known);

// Takes answers to candidates, and proposes more around the hits.
void survey_learn(survey *known, const GArray *hits, const GArray *misses);

// Drops the hosts in `ranges`.
void survey_forget(survey *known, const ss_ranges6 *ranges);

// The counts for the /32 of `address`.
const tally *survey_network(const survey *known, ss_ipv6 address);

// Fills FEATURE_COUNT columns for up to SS_COLUMN_ROWS candidates.
void survey_describe(const survey *known, const uint32_t *indexes, size_t count,
                     ss_column *columns);
