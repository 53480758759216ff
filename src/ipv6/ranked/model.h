// Boosted trees that score candidates: first trained on hidden seeds, then corrected by answers.
#pragma once

#include "survey.h"

#include "smartscan/base/error.h"

typedef struct ranking_model ranking_model;

typedef struct {
    uint8_t bytes[FEATURE_COUNT];
} feature_row;

typedef struct {
    size_t count;
    ss_column columns[FEATURE_COUNT];
    float margins[SS_COLUMN_ROWS]; // log odds of a hit
} scored_batch;

// `region_candidates` is how many candidates the regions may add to the training pool.
ranking_model *model_new(const GArray *seeds, uint64_t region_candidates, uint64_t key,
                         GError **error);
void model_free(ranking_model *model);

// Scores the next batch of the candidates in `indexes`, from `first` on.
void model_score(const ranking_model *model, const survey *known, const GArray *indexes,
                 size_t first, scored_batch *batch);
feature_row batch_row(const scored_batch *batch, size_t row);

// Keeps an answer, with the features that the address had when it was chosen.
void model_note(ranking_model *model, ss_ipv6 address, const feature_row *features, bool hit);
void model_forget(ranking_model *model, const ss_ranges6 *ranges);

// Adds trees if enough answers have come since the last time.
bool model_update(ranking_model *model, GError **error);
