#include "smartscan/base/random.h"
#include "smartscan/bgp/classify.h"
#include "smartscan/bgp/detector_rule.h"
#include "support.h"

static char *const FEATURES[] = {"noise", "hum", "signal", NULL};

static ss_window_model *trained(const ss_classifier *classifier) {
    g_autoptr(ss_samples) samples = ss_samples_new(90, 3);
    for (uint64_t i = 0; i < 90; i++) {
        bool label = i % 3 == 0;
        double signal = label ? SS_Z_LIMIT : 4 * ss_uniform(3, i) - 2;
        ss_samples_add(samples, (double[]){ss_uniform(1, i), ss_uniform(2, i), signal}, label);
    }
    g_autoptr(GArray) subsets = ss_subsets_select(samples, (size_t[]){1, 3, 0});
    assert_int_equal(subsets->len, 2);
    assert_true(!classifier->prepare || classifier->prepare(NULL));
    return ss_window_model_search(classifier, samples, &g_array_index(subsets, ss_subset, 0), 2, 0);
}

static const char *saved(json_object *file) {
    return scratch_file("model.json", json_object_to_json_string(file));
}

TEST(a_saved_model_scores_the_same_and_drives_the_detector) {
    for (size_t i = 0; i < SS_CLASSIFIER_COUNT; i++) {
        g_autoptr(ss_window_model) model = trained(SS_CLASSIFIERS[i]);
        assert_int_equal(model->count, 1);
        g_autoptr(json_object) file = ss_window_model_json(model, FEATURES);
        g_auto(GStrv) features = NULL;
        g_autoptr(ss_window_model) loaded = ss_window_model_load(saved(file), &features, NULL);
        const double row[] = {0, 0, 7.3};
        assert_true(ss_window_model_score(loaded, row) == ss_window_model_score(model, row));

        g_autoptr(ss_detector) detector = ss_detector_new(
            (const char *[]){"signal", "other", "hum", "noise"}, 4, saved(file), NULL);
        for (int window = 0; window < 30; window++) {
            bool raised = window == 3 || window >= 28;
            ss_detection found =
                ss_detector_step(detector, (double[]){raised ? 900 : 5, window * window, 1, 1});
            assert_int_equal(found.alarm, raised && window >= SS_WARM_UP_WINDOWS);
            assert_int_equal(found.moved[0], found.alarm);
            assert_false(found.moved[1] || found.moved[2] || found.moved[3]);
        }
    }
}

TEST(a_bad_model_is_refused_with_its_cause) {
    static const struct {
        const char *key, *value, *cause;
    } CASES[] = {
        {"format", "\"x\"", "not a model"},
        {"version", "2", "upgrade"},
        {"classifier", "\"knn\"", "there are nb"},
        {"features", "[1]", "\"features\" is"},
        {"selected", "[3]", "\"selected\" is"},
        {"selected", "[-1]", "\"selected\" is"},
        {"numbers", "[0, 1]", "\"numbers\" is"},
        {"numbers", "[0, 0, 1, 1e99, 1]", "\"numbers\" is"},
        {"settings", "\"\"", "needs the feature \"hum\""},
    };
    g_autoptr(ss_window_model) model = trained(&SS_NAIVE_BAYES);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(json_object) file = ss_window_model_json(model, FEATURES);
        ss_json_put(file, CASES[i].key, json_tokener_parse(CASES[i].value));
        GError *error = NULL;
        assert_null(ss_detector_new((const char *[]){"signal", "noise"}, 2, saved(file), &error));
        assert_error_has(&error, CASES[i].cause);
    }
}

RUN_TESTS(T(a_saved_model_scores_the_same_and_drives_the_detector),
          T(a_bad_model_is_refused_with_its_cause))
