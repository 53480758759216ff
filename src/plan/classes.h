// The targets of one port, grouped by feature vector and handed out best first.
#pragma once

#include "smartscan/plan/chain.h"
#include "smartscan/plan/planner.h"

// Adjacent targets within one block and one place.
typedef struct {
    uint32_t block;
    uint8_t first, last;
} target_run;

typedef void run_visitor(void *context, target_run run, uint32_t place);
void visit_runs(const ss_space *space, const ss_geo *geo, run_visitor *visitor, void *context);

// Bit i of the result: whether `hits` has the address on port index ports[i].
uint64_t reply_bits(const ss_mask *hits_by_port, uint32_t count, unsigned bit);

typedef struct ranking ranking;

// `hits` must hold the replies of the chain's earlier ports. Everything must outlive the result.
ranking *ranking_new(const ss_plan_options *options, const ss_vectors *vectors);
void ranking_free(ranking *self);

// Scores every class for a link. `order` gives the port index of each link before it.
void ranking_start(ranking *self, const ss_chain *chain, const ss_chain_link *link,
                   const uint32_t *order, const ss_pairset *hits);

// Adds the best pairs not yet reached, until the round has `pairs`.
void ranking_take(ranking *self, ss_round *round, uint64_t pairs);
