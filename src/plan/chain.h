// The paper's classifiers (sections 21.4 and 21.5.1): a booster for each port, on location and AS
// and, in a sequential chain, the reply bits of the ports before it.
#pragma once

#include "schema.h"
#include "smartscan/plan/bundle.h"

enum { CHAIN_PORT_LIMIT = 64 };

// Sampled addresses with the same features and the same open ports (bit i is port index i).
typedef struct {
    uint64_t open_ports;
    uint32_t vector;
    double training, held_out;
} chain_example;

// Probing all that scores `threshold` or more finds `tpr` of the held-out responders, and takes
// `probe_share` of the held-out addresses.
typedef struct {
    double threshold, tpr, probe_share;
} operating_point;

typedef struct {
    uint16_t port;
    ss_forest *forest;
    // Its features are the schema's, then the reply bits of this many ports from the chain's start.
    uint32_t input_count;
    GArray *points; // of operating_point, by falling threshold
} chain_link;

typedef struct {
    bool sequential;
    GArray *schema;
    uint32_t length;
    chain_link links[CHAIN_PORT_LIMIT]; // in probing order
} port_chain;

// Takes a reference to `schema`. `ports` gives the number of each port index.
port_chain *chain_train(bool sequential, GArray *schema, const geo_vectors *vectors,
                        const GArray *examples, const uint16_t *ports, uint32_t port_count,
                        GError **error);
void chain_free(port_chain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(port_chain, chain_free)

// XGBoost needs a column even where there is no feature.
static inline uint32_t chain_width(const port_chain *chain, uint32_t input_count) {
    return MAX(1, chain->schema->len + input_count);
}

// Bit i of `replies` is the reply on the chain's i-th port. `row` is chain_width() zero bytes of
// scratch, and is left so.
float chain_score(const port_chain *chain, const chain_link *link, const geo_vectors *vectors,
                  uint32_t vector, uint64_t replies, uint8_t *row);

ss_bundle *chain_to_bundle(const port_chain *chain);
port_chain *chain_from_bundle(const ss_bundle *bundle, GError **error);
