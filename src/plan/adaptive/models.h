// The adaptive planner's models: the prior, and the learners of each port.
#pragma once

#include "predictor.h"

// Ports with few responders, and any beyond the first MOST_OWN_LEARNERS - 1, share learner 0.
enum { MOST_OWN_LEARNERS = 33 };

typedef struct {
    const ss_space *space;
    ss_forest *priors[KINDS];
    learner learners[MOST_OWN_LEARNERS][KINDS];
    uint32_t learner_count;
    uint8_t *learner_of; // by port
    bool ordered;        // the bundle has fixed the order of the ports
} model_set;

// From the bundle, which may also set `port_order`; without one, from the shipped prior.
model_set *model_set_new(const ss_space *space, const ss_bundle *bundle, uint32_t *port_order,
                         GError **error);
void model_set_free(model_set *models);

static inline learner *model_set_learner(model_set *models, uint32_t port, cell_kind kind) {
    return &models->learners[models->learner_of[port]][kind];
}

// Gives a learner of its own to each port that now has responders enough.
void model_set_promote(model_set *models, const evidence *known);

// Trains the learners that are due, and sets a bit of `changed`, by learner, for each kind of cell
// whose scores should not wait.
bool model_set_train(model_set *models, uint8_t *changed, GError **error);

// A bundle with the priors alone.
ss_bundle *priors_to_bundle(ss_forest *const *priors);
ss_bundle *model_set_to_bundle(const model_set *models, const uint32_t *port_order);
