// All that the adaptive planner knows: its answers so far, and the history.
//
// A cell is one block on one port. It is warm once there is a signal in it: a responder, now or in
// the history, on this port or another. Warm cells are scored address by address, cold ones whole.
#pragma once

#include "regions.h"
#include "smartscan/plan/planner.h"

enum {
    LEADING_PORTS = 12, // whose replies are features for the others
    MOST_REFINED_PORTS = 256,
};

// Tries and finds by last byte.
typedef struct {
    float tried[SS_BLOCK_SIZE], found[SS_BLOCK_SIZE];
} byte_counts;

typedef struct {
    ledger probes;       // every probe and responder
    ledger discoveries;  // probes of cold cells, and the cells that they warmed
    ledger history;      // all zero without one
    region_sum on_hosts; // probes of addresses that answer on another port
    double follow_ups;   // responders in the cells that were discovered, beyond the first
    bool refined;        // other ports' responders warm its cells
} port_evidence;

typedef struct {
    const ss_plan_options *options;
    const ss_space *space;
    regions *map;
    port_evidence *ports;
    uint32_t *port_order;
    uint32_t refined_count;
    ledger any_port; // discoveries of a block's first responder on any port
    ss_pairset *hits;
    ss_pairset *hosts;              // under port 0: addresses that answer on any port
    ss_pairset *past;               // responders of any history
    ss_pairset *past_hosts;         // under port 0: the same on any port
    GQueue in_flight;               // of ss_pairset: the rounds not yet observed
    byte_counts bytes;              // of cold cells and sparse ones, over all ports
    float byte_lift[SS_BLOCK_SIZE]; // each last byte's rate over the mean
} evidence;

evidence *evidence_new(const ss_plan_options *options);
void evidence_free(evidence *known);

static inline bool evidence_is_warm(const evidence *known, uint32_t block, uint32_t port) {
    const port_evidence *own = &known->ports[port];
    return own->probes.found[block] || own->history.found[block] ||
           (own->refined && (ss_pairset_any(known->hosts, block, 0) ||
                             ss_pairset_any(known->past_hosts, block, 0)));
}

ss_mask evidence_in_flight(const evidence *known, uint32_t block, uint32_t port);
ss_mask evidence_answered(const evidence *known, uint32_t block, uint32_t port);

// A round has been planned; a round has been answered.
void evidence_start_round(evidence *known, ss_pairset *picks);
void evidence_observe(evidence *known, const ss_round *round, const ss_mask *hits);

// Puts first the ports whose responders include most of the other ports'.
void evidence_order_ports(evidence *known);
