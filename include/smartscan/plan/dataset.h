// What the paper's classifiers learn from (sections 21.2.2 and 21.5.1): a weighted sample of
// addresses whose answers are known on every port, split into a training and a held-out part.
#pragma once

#include "smartscan/base/pairset.h"
#include "smartscan/plan/schema.h"

enum { SS_CHAIN_PORTS = 64 };

// Features from what hosts said after the handshake. Only an evaluation has them.
typedef struct {
    GArray *ports;          // of uint32_t, by feature: the index of the port that it came from
    GPtrArray *sets;        // of GArray of uint32_t: each host's features; the first is empty
    GHashTable *by_address; // -> index in `sets`
} ss_banners;

// Everything pointed to must outlive the dataset.
typedef struct {
    const ss_geo *geo;
    const ss_pairset *open;
    const ss_pairset *wanted;  // the open pairs that count as positive; NULL: all
    const ss_banners *banners; // may be NULL
    uint64_t key;
    // The shares taken of the addresses with an open port, and of the others.
    double active_share, inactive_share;
    double held_out_share;
    bool keeps_middleboxes;
} ss_sampling;

// Sampled addresses that are alike. Bit i of a set of ports is port index i.
typedef struct {
    uint64_t open_ports, wanted_ports;
    uint32_t place, banner;
    double training, held_out; // weights; an active address weighs 1
} ss_example;

typedef struct {
    ss_sampling sampling;
    const ss_space *space;
    GArray *examples;
    GArray *schema;
    ss_vectors *vectors;
} ss_dataset;

// Takes as many addresses as the paper does: up to a million of each kind.
void ss_sampling_balance(ss_sampling *sampling);

// With a NULL schema, one is learned from the sample.
ss_dataset *ss_dataset_new(const ss_sampling *sampling, GArray *schema);
void ss_dataset_free(ss_dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_dataset, ss_dataset_free)

// The weight of the examples that are positive on the port, in both parts.
double ss_dataset_positives(const ss_dataset *dataset, uint32_t port);

// Gets the sampled addresses of a block that make one example; its weights are those of one of
// them.
typedef void ss_example_visitor(void *context, uint32_t block, ss_mask addresses,
                                const ss_example *example);
void ss_sampling_visit(const ss_sampling *sampling, ss_example_visitor *visitor, void *context);
