// What a list of candidates is worth.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/ipv6.h"

typedef struct {
    const GArray *seeds; // sorted, as is `hidden`
    GArray *hidden;
    GArray *as_prefixes; // NULL without a table
} answer_key;

typedef struct {
    double candidates, seeds; // distinct; the first leaves out the second
    double hits, ases, subnets;
} candidate_score;

// Rows of prefix,asn and anything more. Where prefixes nest, the longest counts.
GArray *as_table_load(const char *path, GArray *sources, GError **error);

// A file's addresses in the order written.
GArray *candidates_load(const char *path, GArray *sources, GError **error);

// Counts up to the `budget`-th distinct candidate that is no seed.
candidate_score score_candidates(const answer_key *key, const GArray *candidates, uint64_t budget);
