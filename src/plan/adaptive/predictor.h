// Predicts answers from features. A margin is a smoothed local rate, plus the trees of a prior that
// carries over between networks, plus trees that a port learns during the scan.
#pragma once

#include "columns.h"
#include "smartscan/learn/booster.h"

typedef enum { COLD, WARM, KINDS } cell_kind;
enum { EVERY_KIND = (1 << KINDS) - 1 };

extern const char *const KIND_NAMES[KINDS];
extern const uint32_t KIND_WIDTHS[KINDS];

// The rate that a margin starts from.
static inline unsigned starting_column(cell_kind kind) {
    return kind == COLD ? DISCOVERY_COLUMNS + F_RATE : F_LOCAL_RATE;
}

typedef struct {
    uint8_t features[ADDRESS_WIDTH];
    float label, weight;
    float margin; // before the port's own trees
} example;

// One port's trees for one kind of cell, and the latest examples to train them on.
typedef struct {
    ss_forest *trees; // may be NULL
    GArray *examples; // a ring
    guint next;
    double fresh_rows, trained_rows;
} learner;

// Fills 256 margins. `trees` and `prior` may be NULL.
void predict(cell_kind kind, const ss_forest *prior, const ss_forest *trees,
             const ss_column *columns, float *margins);

void learner_clear(learner *self);
void learner_add(learner *self, const example *row);

// Whether so much is new that training again is worth its time.
bool learner_is_due(const learner *self);
// Whether it has had all the examples that it can hold, so that training changes it little.
bool learner_is_mature(const learner *self);
bool learner_train(learner *self, cell_kind kind, GError **error);
