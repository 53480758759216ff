// Models of format version 1 must give the scores that they gave when they were written.
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/bgp/classify.h"
#include "smartscan/ipv6/veclm.h"
#include "smartscan/plan/bundle.h"
#include "stored_files.h"
#include "support.h"

#include <math.h>

static void assert_recorded(const char *what, double actual, double recorded) {
    if (!(fabs(actual - recorded) < 1e-4)) {
        fail_msg("%s gives %.6f, and gave %.6f", what, actual, recorded);
    }
}

static double mean_margin(const ss_forest *forest, ss_feature_kind kind, uint32_t width) {
    enum { ROWS = 100 };
    g_autofree uint8_t *row = g_malloc(width);
    double sum = 0;
    for (uint32_t i = 0; i < ROWS; i++) {
        for (uint32_t feature = 0; feature < width; feature++) {
            uint32_t value = (i + 3) * (feature + 7) % 251;
            row[feature] = (uint8_t)(kind == SS_SPARSE_BITS ? value % 3 == 0 : value);
        }
        sum += ss_forest_margin(forest, row, 0);
    }
    return sum / ROWS;
}

TEST(bundles_keep_their_margins) {
    static const struct {
        const char *method, *file;
        uint32_t width;
        double margin;
    } BOOSTERS[] = {
        {"adaptive", "port-443-addresses.json", 121, -0.370543},
        {"adaptive", "port-443-blocks.json", 73, 0.010523},
        {"adaptive", "port-80-addresses.json", 121, 0.358696},
        {"adaptive", "port-80-blocks.json", 73, 0.046344},
        {"adaptive", "prior-addresses.json", 121, -0.310083},
        {"adaptive", "prior-blocks.json", 73, -1.346388},
        {"parallel", "port-443.json", 13, -0.333674},
        {"parallel", "port-80.json", 13, -0.320547},
        {"sequential", "port-443.json", 14, -4.959891},
        {"sequential", "port-80.json", 13, -0.320547},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BOOSTERS); i++) {
        g_autofree char *folder = g_build_filename("bundles", BOOSTERS[i].method, NULL);
        g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
        g_autoptr(ss_bundle) bundle = ss_bundle_load(fixture_path(folder), sources, NULL);
        assert_non_null(bundle);
        assert_string_equal(ss_bundle_method(bundle), BOOSTERS[i].method);
        ss_feature_kind kind =
            g_str_equal(BOOSTERS[i].method, "adaptive") ? SS_DENSE_BYTES : SS_SPARSE_BITS;
        g_autoptr(ss_forest) forest =
            ss_bundle_forest(bundle, BOOSTERS[i].file, kind, BOOSTERS[i].width, NULL);
        assert_non_null(forest);
        assert_recorded(BOOSTERS[i].file, mean_margin(forest, kind, BOOSTERS[i].width),
                        BOOSTERS[i].margin);
    }
}

TEST(the_6veclm_model_keeps_its_loss_and_its_optimiser) {
    const double RECORDED_LOSS = 0.469069;
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) seeds =
        ss_ipv6_addresses_load(fixture_path("seeds.txt"), "seeds", sources, NULL);
    g_autoptr(ss_veclm) model = ss_veclm_load(fixture_path("6veclm.model"), NULL, NULL);
    assert_non_null(model);
    assert_int_equal(ss_veclm_steps(model), 600);
    const ss_ipv6 *addresses = (const ss_ipv6 *)seeds->data;
    assert_recorded("6VecLM", ss_veclm_loss(model, addresses, seeds->len), RECORDED_LOSS);

    g_autoptr(ss_veclm_trainer) trainer = ss_veclm_trainer_new(model, seeds, 1, NULL);
    assert_non_null(trainer);
    double loss;
    assert_true(ss_veclm_train_step(trainer, &loss, NULL));
    assert_true(fabs(ss_veclm_loss(model, addresses, seeds->len) - RECORDED_LOSS) < 0.01);
}

TEST(bgp_models_keep_their_scores) {
    static const double WINDOWS[][3] = {{0.2, -0.4, 0.1}, {-1.5, -1, -2}, {-6, -4, -5}};
    static const struct {
        const char *file;
        double scores[G_N_ELEMENTS(WINDOWS)];
    } MODELS[] = {
        {"bgp/nb.json", {-5.708687, -0.344045, 31.369163}},
        {"bgp/dt.json", {-0.500000, 0.500000, 0.500000}},
        {"bgp/rf.json", {-0.500000, 0.280000, 0.500000}},
        {"bgp/svm.json", {-1.455192, 0.212865, 2.238512}},
        {"bgp/mlp.json", {-2.654838, 1.577920, 9.740765}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(MODELS); i++) {
        g_auto(GStrv) features = NULL;
        g_autoptr(ss_window_model) model =
            ss_window_model_load(fixture_path(MODELS[i].file), &features, NULL);
        assert_non_null(model);
        assert_string_equal(features[2], "pagerank");
        for (size_t k = 0; k < G_N_ELEMENTS(WINDOWS); k++) {
            assert_recorded(MODELS[i].file, ss_window_model_score(model, WINDOWS[k]),
                            MODELS[i].scores[k]);
        }
    }
}

RUN_TESTS(T(bundles_keep_their_margins), T(the_6veclm_model_keeps_its_loss_and_its_optimiser),
          T(bgp_models_keep_their_scores))
