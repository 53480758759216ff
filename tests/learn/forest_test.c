// The compiled evaluators against XGBoost's own predictor.
#include "smartscan/base/json.h"
#include "smartscan/base/random.h"
#include "smartscan/learn/booster.h"
#include "stored_files.h"
#include "support.h"
#include "trees.h"

#include <glob.h>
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
    assert_int_equal(XGDMatrixCreateFromMat(values, ROWS, forest->feature_count, missing, &matrix),
                     0);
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

static void check_booster_file(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) model = g_mapped_file_get_bytes(file);
    g_autoptr(json_object) json =
        ss_json_parse(g_bytes_get_data(model, NULL), g_bytes_get_size(model), NULL);
    uint32_t width = (uint32_t)g_ascii_strtoull(
        ss_json_get_text(json, "/learner/learner_model_param/num_feature"), NULL, 10);
    bool dense =
        g_str_has_suffix(path, "-blocks.json") || g_str_has_suffix(path, "-addresses.json");
    g_autoptr(ss_forest) forest =
        ss_forest_compile(model, dense ? SS_DENSE_BYTES : SS_SPARSE_BITS, width, NULL);
    assert_non_null(forest);
    g_autofree float *values = g_new(float, (size_t)ROWS *width);
    g_autofree uint8_t *row = g_malloc(width);
    float expected[ROWS], margins[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) {
        for (uint32_t feature = 0; feature < width; feature++) {
            row[feature] = (uint8_t)(ss_hash(i, feature) & (dense ? 255U >> i % 8 : 1));
            values[i * width + feature] = row[feature];
        }
        margins[i] = ss_forest_margin(forest, row, 0);
    }
    predict_with_xgboost(forest, values, dense ? NAN : 0, expected);
    assert_memory_equal(margins, expected, sizeof expected);
}

// scripts/check-xgboost sets BUNDLES to a folder of those that another version of XGBoost made.
TEST(xgboost_scores_stored_bundles_as_we_do) {
    const char *folder = g_getenv("BUNDLES") ? g_getenv("BUNDLES") : fixture_path("bundles");
    g_autofree char *pattern = g_build_filename(folder, "*", "*-*.json", NULL);
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        check_booster_file(files.gl_pathv[i]);
    }
    globfree(&files);
}

TEST(damaged_models_are_refused) {
    static const char *const CASES[][3] = {
        {"\"base_score\":\"", "\"base_score\":\"1", "base_score"},
        {"binary:logistic", "reg:squarederror", "objective"},
        {"\"left_children\":[1", "\"left_children\":[0", "tree 0"},
        {"\"right_children\":[2", "\"right_children\":[999", "tree 0"},
        {"\"split_indices\":[", "\"split_indices\":[99,", "tree 0"},
        {"\"num_feature\":\"12\"", "\"num_feature\":\"13\"", "features"},
        {"\"num_target\":\"1\"", "\"num_target\":\"2\"", "several outputs"},
        {"\"tree_info\":", "\"weight_drop\":[0.5],\"tree_info\":", "dropout"},
        {"\"name\":\"gbtree\"", "\"name\":\"dart\"", "dropout"},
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

RUN_TESTS(T(margins_equal_xgboosts_bit_for_bit), T(xgboost_scores_stored_bundles_as_we_do),
          T(damaged_models_are_refused))
