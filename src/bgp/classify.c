#include "smartscan/bgp/classify.h"

#include "smartscan/learn/selection.h"

const size_t SS_SUBSET_SIZES[] = {2, 4, 8, SS_MOST_COLUMNS, 0};

static const double TIE = 1e-9; // closer than this, the earlier and smaller model wins

void ss_window_model_free(ss_window_model *model) {
    if (model) {
        g_array_unref(model->numbers);
        g_free(model);
    }
}

static void add_subset(GArray *subsets, ss_subset subset) {
    for (guint i = 0; i < subsets->len; i++) {
        if (g_array_index(subsets, ss_subset, i).columns == subset.columns) {
            return;
        }
    }
    g_array_append_val(subsets, subset);
}

GArray *ss_subsets_select(const ss_samples *samples, const size_t *sizes) {
    size_t orders[SS_SELECTOR_COUNT][SS_MOST_COLUMNS];
    for (size_t i = 0; i < SS_SELECTOR_COUNT; i++) {
        ss_rank_columns(&SS_SELECTORS[i], samples, orders[i]);
    }
    GArray *subsets = g_array_new(FALSE, FALSE, sizeof(ss_subset));
    for (; *sizes; sizes++) {
        for (size_t i = 0; i < SS_SELECTOR_COUNT; i++) {
            ss_subset subset = {*sizes < samples->columns ? SS_SELECTORS[i].name : "all", 0};
            for (size_t place = 0; place < MIN(*sizes, samples->columns); place++) {
                subset.columns |= UINT64_C(1) << orders[i][place];
            }
            add_subset(subsets, subset);
        }
    }
    return subsets;
}

static size_t count_class(const ss_samples *samples, bool label) {
    size_t count = 0;
    for (size_t row = 0; row < samples->rows; row++) {
        count += samples->labels[row] == label;
    }
    return count;
}

bool ss_window_model_can_train(const ss_samples *samples, GError **error) {
    size_t normal = count_class(samples, false), anomalous = count_class(samples, true);
    return MIN(normal, anomalous) >= SS_FOLDS ||
           ss_fail(error,
                   "training needs %d windows of each class after the warm-up, and there are "
                   "%zu normal and %zu anomalous ones",
                   SS_FOLDS, normal, anomalous);
}

// Each class is cut into stretches, unshuffled, so that neighbouring windows mostly share a fold.
static uint8_t *assign_folds(const ss_samples *samples) {
    size_t totals[] = {count_class(samples, false), count_class(samples, true)}, seen[2] = {0};
    uint8_t *folds = g_new(uint8_t, samples->rows);
    for (size_t row = 0; row < samples->rows; row++) {
        bool label = samples->labels[row];
        folds[row] = (uint8_t)(SS_FOLDS * seen[label]++ / totals[label]);
    }
    return folds;
}

static void pick_columns(const ss_window_model *model, const double *row, double *picked) {
    for (size_t i = 0; i < model->count; i++) {
        picked[i] = row[model->columns[i]];
    }
}

double ss_window_model_score(const ss_window_model *model, const double *row) {
    double picked[SS_MOST_COLUMNS];
    pick_columns(model, row, picked);
    ss_fit fit = {&g_array_index(model->numbers, double, 0), model->numbers->len, model->count};
    return model->classifier->score(fit, picked);
}

ss_confusion ss_window_model_classify(const ss_window_model *model, const ss_samples *samples,
                                      double *scores) {
    ss_confusion confusion = {0};
    for (size_t row = 0; row < samples->rows; row++) {
        double score = ss_window_model_score(model, ss_samples_row(samples, row));
        confusion.counts[samples->labels[row]][score > 0]++;
        if (scores) {
            scores[row] = score;
        }
    }
    return confusion;
}

typedef struct {
    const ss_samples *samples;
    const uint8_t *folds;
    uint64_t key;
} search;

static void train_without(const search *work, int fold, ss_window_model *model) {
    g_autoptr(ss_samples) part = ss_samples_new(work->samples->rows, model->count);
    for (size_t row = 0; row < work->samples->rows; row++) {
        if (work->folds[row] != fold) {
            double picked[SS_MOST_COLUMNS];
            pick_columns(model, ss_samples_row(work->samples, row), picked);
            ss_samples_add(part, picked, work->samples->labels[row]);
        }
    }
    g_array_set_size(model->numbers, 0);
    model->classifier->train(part, model->parameters, work->key, model->numbers);
}

static double cross_validate(const search *work, ss_window_model *model) {
    double sum = 0;
    for (int fold = 0; fold < SS_FOLDS; fold++) {
        train_without(work, fold, model);
        ss_confusion confusion = {0};
        for (size_t row = 0; row < work->samples->rows; row++) {
            if (work->folds[row] == fold) {
                bool alarm = ss_window_model_score(model, ss_samples_row(work->samples, row)) > 0;
                confusion.counts[work->samples->labels[row]][alarm]++;
            }
        }
        sum += ss_f1(&confusion);
    }
    return sum / SS_FOLDS;
}

ss_window_model *ss_window_model_search(const ss_classifier *classifier, const ss_samples *samples,
                                        const ss_subset *subsets, size_t count, uint64_t key) {
    g_autofree uint8_t *folds = assign_folds(samples);
    search work = {samples, folds, key};
    ss_window_model best = {.classifier = classifier,
                            .numbers = g_array_new(FALSE, FALSE, sizeof(double)),
                            .search_f1 = -1};
    for (const ss_subset *subset = subsets; subset < subsets + count; subset++) {
        ss_window_model trial = {classifier, .numbers = best.numbers, .selector = subset->selector};
        for (size_t column = 0; column < samples->columns; column++) {
            if (subset->columns >> column & 1) {
                trial.columns[trial.count++] = column;
            }
        }
        for (size_t i = 0; i < classifier->grid_size; i++) {
            trial.parameters = classifier->grid[i];
            trial.search_f1 = cross_validate(&work, &trial);
            if (trial.search_f1 > best.search_f1 + TIE) {
                best = trial;
            }
        }
    }
    train_without(&work, SS_FOLDS, &best);
    return g_memdup2(&best, sizeof best);
}

char *ss_window_model_settings(const ss_window_model *model) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < SS_MOST_PARAMETERS && model->classifier->parameter_names[i]; i++) {
        g_string_append_printf(text, "%s%s=%g", i ? " " : "", model->classifier->parameter_names[i],
                               model->parameters.values[i]);
    }
    return g_string_free(text, FALSE);
}

char *ss_window_model_features(const ss_window_model *model, char *const *features) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < model->count; i++) {
        g_string_append_printf(text, "%s%s", i ? " " : "", features[model->columns[i]]);
    }
    return g_string_free(text, FALSE);
}
