#include "smartscan/base/random.h"
#include "smartscan/learn/confusion.h"
#include "smartscan/learn/selection.h"
#include "support.h"

#include <math.h>

enum { NOISE, SIGNAL, ECHO, SECOND, COLUMNS };

// Anomalies lie far out on either side of SIGNAL, so no straight line separates them.
static ss_samples *two_sided(size_t rows, uint64_t key) {
    ss_samples *samples = ss_samples_new(rows, 2);
    for (uint64_t i = 0; i < rows; i++) {
        bool label = (i + key) % 3 == 0;
        double shift = label ? (i % 2 ? 6 : -6) : 0;
        ss_samples_add(
            samples, (double[]){ss_uniform(key, 2 * i), shift + ss_uniform(key, 2 * i + 1)}, label);
    }
    return samples;
}

static GArray *fitted(const ss_classifier *classifier, const ss_samples *samples, uint64_t key) {
    assert_true(!classifier->prepare || classifier->prepare(NULL));
    GArray *model = g_array_new(FALSE, FALSE, sizeof(double));
    classifier->train(samples, classifier->grid[classifier->grid_size - 1], key, model);
    return model;
}

static ss_fit fit_of(const GArray *model, size_t columns) {
    return (ss_fit){&g_array_index(model, double, 0), model->len, columns};
}

// The keys also vary which label comes first.
TEST(each_classifier_learns_and_repeats_itself) {
    for (uint64_t key = 0; key < 2; key++) {
        g_autoptr(ss_samples) training = two_sided(250, key);
        g_autoptr(ss_samples) test = two_sided(60, key + 10);
        for (size_t i = 0; i < SS_CLASSIFIER_COUNT; i++) {
            const ss_classifier *classifier = SS_CLASSIFIERS[i];
            g_autoptr(GArray) model = fitted(classifier, training, key);
            g_autoptr(GArray) again = fitted(classifier, training, key);
            assert_int_equal(model->len, again->len);
            assert_memory_equal(model->data, again->data, model->len * sizeof(double));
            assert_true(classifier->is_sound(fit_of(model, 2)));
            for (size_t row = 0; row < test->rows; row++) {
                double score = classifier->score(fit_of(model, 2), ss_samples_row(test, row));
                assert_int_equal(score > 0, test->labels[row]);
            }
            g_array_set_size(model, model->len - 1);
            assert_false(classifier->is_sound(fit_of(model, 2)));
        }
    }
}

TEST(constant_columns_give_the_majority) {
    g_autoptr(ss_samples) samples = ss_samples_new(12, 1);
    for (int i = 0; i < 12; i++) {
        ss_samples_add(samples, &(double){1}, i < 3);
    }
    for (size_t i = 0; i < SS_CLASSIFIER_COUNT; i++) {
        g_autoptr(GArray) model = fitted(SS_CLASSIFIERS[i], samples, 0);
        assert_true(SS_CLASSIFIERS[i]->score(fit_of(model, 1), &(double){1}) < 0);
    }
}

TEST(a_tree_cuts_midway) {
    g_autoptr(ss_samples) samples = ss_samples_new(4, 1);
    static const double VALUES[] = {11, 0, 1, 9}, TREE[] = {0, 5, 3, -1, 0, 1, -1, 1, 1};
    for (int i = 0; i < 4; i++) {
        ss_samples_add(samples, &VALUES[i], VALUES[i] > 1);
    }
    g_autoptr(GArray) model = fitted(&SS_DECISION_TREE, samples, 0);
    assert_int_equal(model->len, G_N_ELEMENTS(TREE));
    assert_memory_equal(model->data, TREE, sizeof TREE);
}

// The sanitizers watch the walk.
TEST(a_damaged_tree_is_refused_or_harmless) {
    g_autoptr(ss_samples) samples = two_sided(60, 1);
    g_autoptr(GArray) model = fitted(&SS_DECISION_TREE, samples, 0);
    int refused = 0;
    for (uint64_t key = 0; key < 2000; key++) {
        g_autofree double *numbers = g_memdup2(model->data, model->len * sizeof(double));
        for (uint64_t i = 0; i < 2; i++) {
            numbers[ss_hash(key, i) % model->len] = (double)(ss_hash(key, 2 + i) % 20) / 2 - 2;
        }
        ss_fit fit = {numbers, model->len, 2};
        if (SS_DECISION_TREE.is_sound(fit)) {
            assert_true(isfinite(SS_DECISION_TREE.score(fit, ss_samples_row(samples, key % 60))));
        } else {
            refused++;
        }
    }
    assert_in_range(refused, 500, 1900);
}

TEST(selectors_find_the_signal_and_mrmr_skips_its_echo) {
    g_autoptr(ss_samples) samples = ss_samples_new(600, COLUMNS);
    for (uint64_t i = 0; i < 600; i++) {
        bool label = i % 2;
        double signal = label != (ss_uniform(1, i) < 0.1),
               second = label != (ss_uniform(2, i) < 0.2);
        ss_samples_add(samples, (double[]){ss_uniform(3, i), signal, signal, second}, label);
    }
    for (size_t i = 0; i < SS_SELECTOR_COUNT; i++) {
        size_t order[COLUMNS];
        ss_rank_columns(&SS_SELECTORS[i], samples, order);
        assert_int_equal(order[0], SIGNAL);
        assert_int_equal(order[1] == ECHO, !SS_SELECTORS[i].merit);
        assert_true(SS_SELECTORS[i].merit || order[2] == SECOND);
    }
}

TEST(measures_follow_their_definitions) {
    ss_confusion confusion = {{{80, 20}, {2, 8}}};
    assert_float_equal(ss_balanced_accuracy(&confusion), 0.8, 1e-6);
    assert_float_equal(ss_precision(&confusion), (8.0 / 28), 1e-6);
    assert_float_equal(ss_f1(&confusion), (16.0 / 38), 1e-6);
    assert_true(isnan(ss_recall(&(ss_confusion){{{5, 1}}})));
}

TEST(the_area_is_the_share_of_pairs_in_order) {
    double scores[50], ordered = 0, pairs = 0;
    bool labels[50];
    for (uint64_t i = 0; i < 50; i++) {
        labels[i] = ss_uniform(4, i) < 0.3;
        scores[i] = (double)(ss_hash(5, i) % 6 + labels[i]);
    }
    for (int i = 0; i < 50; i++) {
        for (int j = 0; labels[i] && j < 50; j++) {
            pairs += !labels[j];
            ordered += !labels[j] * ((scores[i] > scores[j]) + (scores[i] == scores[j]) / 2.0);
        }
    }
    assert_float_equal(ss_roc(scores, labels, 50, NULL, NULL), (ordered / pairs), 1e-6);
}

RUN_TESTS(T(each_classifier_learns_and_repeats_itself), T(constant_columns_give_the_majority),
          T(a_tree_cuts_midway), T(a_damaged_tree_is_refused_or_harmless),
          T(selectors_find_the_signal_and_mrmr_skips_its_echo),
          T(measures_follow_their_definitions), T(the_area_is_the_share_of_pairs_in_order))
