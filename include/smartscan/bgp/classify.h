// Classifiers of feature windows, chosen as in Sanchez et al., and their file.
#pragma once

#include "smartscan/base/json.h"
#include "smartscan/learn/classifier.h"
#include "smartscan/learn/confusion.h"

enum { SS_FOLDS = 3, SS_Z_LIMIT = 20 };

// A classifier's input for a z-score: a flat baseline must not turn one feature into the only one.
static inline double ss_limit_z(double z) {
    return CLAMP(z, -SS_Z_LIMIT, SS_Z_LIMIT);
}

typedef struct {
    const ss_classifier *classifier;
    size_t count, columns[SS_MOST_COLUMNS]; // those that it reads
    GArray *numbers;                        // of double
    // How the search arrived at it; not known for a model from a file.
    const char *selector;
    ss_parameters parameters;
    double search_f1;
} ss_window_model;

void ss_window_model_free(ss_window_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_window_model, ss_window_model_free)

// The subsets of columns that a search tries.
typedef struct {
    const char *selector;
    uint64_t columns; // a bit for each
} ss_subset;

// A GArray of ss_subset: each selector's best few columns, for each of `sizes` (which ends with 0),
// fewest first and without repeats. A size past the count of columns means all of them.
GArray *ss_subsets_select(const ss_samples *samples, const size_t *sizes);
extern const size_t SS_SUBSET_SIZES[];

// Fails unless there are enough windows of each class for the folds.
bool ss_window_model_can_train(const ss_samples *samples, GError **error);

// Tries each subset with each of the classifier's parameters, and trains the pair with the best F1
// over the folds on all samples. The classifier must have been prepared.
ss_window_model *ss_window_model_search(const ss_classifier *classifier, const ss_samples *samples,
                                        const ss_subset *subsets, size_t count, uint64_t key);

// Above 0 for an anomaly. `row` has every column.
double ss_window_model_score(const ss_window_model *model, const double *row);
// Keeps each row's score too, unless `scores` is NULL.
ss_confusion ss_window_model_classify(const ss_window_model *model, const ss_samples *samples,
                                      double *scores);

// Such as "C=1 gamma=0.125", and "closeness eigenvector".
char *ss_window_model_settings(const ss_window_model *model);
char *ss_window_model_features(const ss_window_model *model, char *const *features);

// `features` names every column, and ends with NULL.
json_object *ss_window_model_json(const ss_window_model *model, char *const *features);
ss_window_model *ss_window_model_load(const char *path, char ***features, GError **error);
