// Two-class learners for small tables of real numbers. Each one's model is a list of numbers.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>

enum { SS_MOST_COLUMNS = 64, SS_MOST_PARAMETERS = 2 };

typedef struct {
    size_t rows, columns;
    double *values; // row after row
    bool *labels;
} ss_samples;

// Empty, with room for `capacity` rows.
ss_samples *ss_samples_new(size_t capacity, size_t columns);
void ss_samples_free(ss_samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_samples, ss_samples_free)

void ss_samples_add(ss_samples *samples, const double *row, bool label);

static inline const double *ss_samples_row(const ss_samples *samples, size_t row) {
    return samples->values + row * samples->columns;
}

typedef struct {
    double values[SS_MOST_PARAMETERS];
} ss_parameters;

typedef struct {
    const double *numbers;
    size_t count;
    size_t columns; // of the rows that it scores
} ss_fit;

typedef struct {
    const char *name;
    const char *parameter_names[SS_MOST_PARAMETERS];
    const ss_parameters *grid; // what a search tries
    size_t grid_size;
    // Unless NULL, to be called before `train`, while no other thread runs.
    bool (*prepare)(GError **error);
    // Appends the model to a GArray of double. Both classes must be among the samples.
    void (*train)(const ss_samples *samples, ss_parameters parameters, uint64_t key, GArray *model);
    // Whether finite numbers from outside are safe to score with.
    bool (*is_sound)(ss_fit fit);
    // Above 0 for the positive class.
    double (*score)(ss_fit fit, const double *row);
} ss_classifier;

extern const ss_classifier SS_NAIVE_BAYES, SS_DECISION_TREE, SS_RANDOM_FOREST, SS_SVM, SS_MLP;

enum { SS_CLASSIFIER_COUNT = 5 };
extern const ss_classifier *const SS_CLASSIFIERS[SS_CLASSIFIER_COUNT];

const ss_classifier *ss_classifier_find(const char *name, GError **error);
