// The compiled evaluators against XGBoost's own predictor.
#include "smartscan/base/random.h"
#include "smartscan/learn/booster.h"
#include "support.h"
#include "trees.h"

#include <math.h>
#include <xgboost/c_api.h>

enum { FEATURES = 12, ROWS = SS_COLUMN_ROWS };

static void make_row(uint8_t *row, ss_feature_kind kind, uint64_t key) {
    for (unsigned i = 0; i < FEATURES; i++) {
        row[i] = (uint8_t)(ss_hash(key, i) & (kind == SS_SPARSE_BITS || i == 3 ? 1 : 255));
    }
}

static ss_forest *train(ss_feature_kind kind, int depth) {
    g_autoptr(ss_examples) examples = ss_examples_new(kind, FEATURES);
    for (uint64_t i = 0; i < 3000; i++) {
        uint8_t row[FEATURES];
        make_row(row, kind, i);
        bool label = ((row[0] > row[1]) ^ row[3]) != (ss_uniform(1, i) < 0.2);
        ss_examples_add(examples, row, label, 1, 0);
    }
    ss_boosting settings = {21, depth, 0.3, 1, 1, 1, 0, 1, 256, NULL};
    ss_forest *forest = ss_booster_train(examples, &settings, NULL);
    assert_non_null(forest);
    return forest;
}

static void predict_with_xgboost(const ss_forest *forest, const float *values, float missing,
                                 float *margins) {
    BoosterHandle booster;
    DMatrixHandle matrix;
    bst_ulong count;
    const float *result;
    GBytes *model = ss_forest_model(forest);
    assert_int_equal(XGBoosterCreate(NULL, 0, &booster), 0);
    assert_int_equal(XGBoosterLoadModelFromBuffer(booster, g_bytes_get_data(model, NULL),
                                                  g_bytes_get_size(model)),
                     0);
    assert_int_equal(XGBoosterSetParam(booster, "nthread", "1"), 0);
    assert_int_equal(XGDMatrixCreateFromMat(values, ROWS, FEATURES, missing, &matrix), 0);
    assert_int_equal(XGBoosterPredict(booster, matrix, 1, 0, 0, &count, &result), 0);
    memcpy(margins, result, ROWS * sizeof *margins);
    XGDMatrixFree(matrix);
    XGBoosterFree(booster);
}

static void check_evaluators(ss_feature_kind kind, int depth) {
    g_autoptr(ss_forest) forest = train(kind, depth);
    assert_int_equal(forest->full_trees != NULL, depth <= SS_VECTOR_DEPTH);
    ss_column columns[FEATURES];
    float values[ROWS][FEATURES], expected[ROWS], by_row[ROWS];
    for (unsigned i = 0; i < ROWS; i++) {
        uint8_t row[FEATURES];
        make_row(row, kind, 10000 + i);
        for (unsigned feature = 0; feature < FEATURES; feature++) {
            values[i][feature] = columns[feature].rows[i] = row[feature];
        }
        by_row[i] = ss_forest_margin(forest, row, 0);
    }
    predict_with_xgboost(forest, values[0], kind == SS_SPARSE_BITS ? 0 : NAN, expected);
    assert_true(expected[0] != expected[1]);
    assert_memory_equal(by_row, expected, sizeof expected);

    void (*evaluators[])(const ss_forest *, const ss_column *, float *) = {
        ss_forest_add_margins,
        add_margins_portable,
#ifdef __x86_64__
        forest->full_trees && __builtin_cpu_supports("avx2") ? add_margins_avx2
                                                             : ss_forest_add_margins,
#endif
    };
    for (size_t i = 0; i < G_N_ELEMENTS(evaluators); i++) {
        float margins[ROWS] = {0};
        evaluators[i](forest, columns, margins);
        assert_memory_equal(margins, expected, sizeof expected);
    }
}

TEST(margins_equal_xgboosts_bit_for_bit) {
    static const int DEPTHS[] = {1, 4, 5, 20};
    for (size_t i = 0; i < G_N_ELEMENTS(DEPTHS); i++) {
        check_evaluators(SS_DENSE_BYTES, DEPTHS[i]);
        check_evaluators(SS_SPARSE_BITS, DEPTHS[i]);
    }
}

TEST(damaged_models_are_refused) {
    static const char *const CASES[][3] = {
        {"\"base_score\":\"", "\"base_score\":\"1", "base_score"},
        {"binary:logistic", "reg:squarederror", "objective"},
        {"\"left_children\":[1", "\"left_children\":[0", "tree 0"},
        {"\"right_children\":[2", "\"right_children\":[999", "tree 0"},
        {"\"split_indices\":[", "\"split_indices\":[99,", "tree 0"},
        {"\"num_feature\":\"12\"", "\"num_feature\":\"13\"", "features"},
        {"{", "", "JSON"},
    };
    g_autoptr(ss_forest) forest = train(SS_DENSE_BYTES, 3);
    GBytes *model = ss_forest_model(forest);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        GString *text =
            g_string_new_len(g_bytes_get_data(model, NULL), (gssize)g_bytes_get_size(model));
        assert_true(g_string_replace(text, CASES[i][0], CASES[i][1], 0) > 0);
        g_autoptr(GBytes) damaged = g_string_free_to_bytes(text);
        GError *error = NULL;
        assert_null(ss_forest_compile(damaged, SS_DENSE_BYTES, FEATURES, &error));
        assert_error_has(&error, CASES[i][2]);
    }
}

RUN_TESTS(T(margins_equal_xgboosts_bit_for_bit), T(damaged_models_are_refused))
