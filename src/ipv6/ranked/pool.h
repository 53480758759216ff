// Every address that a rule has proposed, with its score.
#pragma once

#include "../nybbles.h"

typedef enum {
    RULE_NYBBLE,    // a host with one digit changed
    RULE_STEP,      // a host plus or minus a little
    RULE_STRIDE,    // the gap between two hosts, repeated
    RULE_CROSSOVER, // the start of one host and the end of a nearby one
    RULE_SIBLING,   // a host of a subnet that shares an identifier with this one
    RULE_COMMON,    // identifiers and subnets that are usual everywhere
    RULE_REGION,    // several digits left free
    RULE_COUNT,
} rule;

typedef struct {
    ss_ipv6 address;
    nybble_set changed;        // by the rule below
    uint8_t rule;              // the earliest in the list to propose it
    uint8_t votes[RULE_COUNT]; // for RULE_REGION, the density of the best region
    bool stale;
} candidate;

// Scores of 0 mark seeds, addresses already given, and those that may not be given.
enum { SPENT = 0, SCORE_LEVELS = 4096, PROPOSAL_BATCH = 64 };

typedef struct {
    ss_ipv6 address;
    nybble_set changed;
    uint8_t rule, votes;
} proposal;

typedef struct {
    GArray *candidates;
    GArray *scores; // of uint16_t, apart so that they are quick to search
    GArray *stale;  // of uint32_t: the candidates proposed since they were scored
    size_t unspent;
    uint64_t *slots; // half a hash, then the candidate's index plus one
    size_t slot_mask;
    proposal batch[PROPOSAL_BATCH];
    unsigned batched;
} candidate_pool;

void pool_init(candidate_pool *pool);
void pool_clear(candidate_pool *pool);

static inline candidate *pool_at(const candidate_pool *pool, uint32_t index) {
    return &g_array_index(pool->candidates, candidate, index);
}

static inline uint16_t *pool_score(const candidate_pool *pool, uint32_t index) {
    return &g_array_index(pool->scores, uint16_t, index);
}

// Proposals take effect by the next pool_flush.
void pool_propose(candidate_pool *pool, proposal proposed);
void pool_flush(candidate_pool *pool);

// Adds the address if it is new.
uint32_t pool_index(candidate_pool *pool, ss_ipv6 address);
GArray *pool_indexes(candidate_pool *pool, const GArray *addresses);
void pool_spend(candidate_pool *pool, uint32_t index);

// The indexes of the `count` best unspent candidates, in the pool's order.
GArray *pool_best(const candidate_pool *pool, size_t count);
