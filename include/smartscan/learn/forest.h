// XGBoost's trees, compiled for features that are bytes. Margins equal XGBoost's bit for bit.
#pragma once

#include "smartscan/base/error.h"
#include "smartscan/base/mask.h"

#include <stdint.h>

typedef struct ss_forest ss_forest;

typedef enum {
    SS_DENSE_BYTES, // 0 is a number like any other
    SS_SPARSE_BITS, // features are 1 or, to XGBoost, missing
} ss_feature_kind;

// Reads a binary:logistic model in XGBoost's JSON format, and checks all of it.
ss_forest *ss_forest_compile(GBytes *model, ss_feature_kind kind, uint32_t feature_count,
                             GError **error);
void ss_forest_free(ss_forest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_forest, ss_forest_free)

// The model that the forest was compiled from.
GBytes *ss_forest_model(const ss_forest *forest);

// By feature: the sum of the loss reductions of its splits.
const double *ss_forest_gains(const ss_forest *forest);

// Adds the trees' output for one row of features to `margin`.
float ss_forest_margin(const ss_forest *forest, const uint8_t *row, float margin);

// Many rows at once: one feature of 256 rows is a column.
enum { SS_COLUMN_ROWS = 256, SS_VECTOR_DEPTH = 5 };
typedef struct {
    _Alignas(64) uint8_t rows[SS_COLUMN_ROWS];
} ss_column;

// Adds to 256 margins. Vector instructions do the work when no tree is over SS_VECTOR_DEPTH deep.
void ss_forest_add_margins(const ss_forest *forest, const ss_column *columns, float *margins);

// The same for SS_SPARSE_BITS at any depth: each feature's column is the set of rows that have it.
void ss_forest_add_bit_margins(const ss_forest *forest, const ss_mask *columns, float *margins);

float ss_probability(float margin);
