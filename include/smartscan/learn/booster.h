// Trains gradient-boosted trees with XGBoost.
#pragma once

#include "smartscan/learn/forest.h"

typedef struct {
    ss_feature_kind kind;
    uint32_t feature_count;
    GArray *labels, *weights; // of float; a label may be a share
    GArray *margins;          // of float: where each row's prediction starts
    GArray *values;           // of float: dense rows, or a 1 for each set bit
    GArray *features;         // of uint32_t: the set bits of all rows
    GArray *row_starts;       // of size_t: where each row's bits start, and one more
} ss_examples;

ss_examples *ss_examples_new(ss_feature_kind kind, uint32_t feature_count);
void ss_examples_free(ss_examples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_examples, ss_examples_free)

// `row` has a byte for each feature.
void ss_examples_add(ss_examples *examples, const uint8_t *row, float label, float weight,
                     float margin);

// The same for SS_SPARSE_BITS, from a GArray of the uint32_t numbers of the row's set bits.
void ss_examples_add_bits(ss_examples *examples, const GArray *features, float label, float weight);

typedef struct {
    unsigned threads;
    bool cuda;
} ss_hardware;

// Fails when the XGBoost library cannot use the hardware.
bool ss_hardware_check(const ss_hardware *hardware, GError **error);

typedef struct {
    int trees, depth;
    double learning_rate;
    double positive_weight; // scale_pos_weight
    double min_child_weight;
    double l2;           // lambda
    double max_step;     // max_delta_step; 0 is none
    double column_share; // colsample_bytree
    int bins;            // max_bin
    const ss_hardware
        *hardware; // NULL: one thread, so that the result does not depend on the machine
} ss_boosting;

// There must be a row.
ss_forest *ss_booster_train(const ss_examples *examples, const ss_boosting *settings,
                            GError **error);
