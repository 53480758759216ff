// Scores every location/AS vector of IPv4 with one booster, by our evaluator and by XGBoost's, each
// on one thread. Fails unless the scores are identical.
//
//   time-scoring BUNDLE PORT MMDB...
#include "smartscan/base/ports.h"
#include "smartscan/plan/chain.h"

#include <stdio.h>
#include <time.h>
#include <xgboost/c_api.h>

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

// Only the prediction is timed, not loading the model or building the matrix.
static bool compare(const ss_chain_link *link, const ss_examples *rows, const float *ours,
                    double our_seconds, GError **error) {
    size_t size;
    const void *model = g_bytes_get_data(ss_forest_model(link->forest), &size);
    BoosterHandle booster = NULL;
    DMatrixHandle matrix = NULL;
    bool ok = !XGBoosterCreate(NULL, 0, &booster) &&
              !XGBoosterLoadModelFromBuffer(booster, model, size) &&
              !XGBoosterSetParam(booster, "nthread", "1") &&
              !XGDMatrixCreateFromCSREx((size_t *)rows->row_starts->data,
                                        (unsigned *)rows->features->data,
                                        (float *)rows->values->data, rows->row_starts->len,
                                        rows->values->len, rows->feature_count, &matrix);
    bst_ulong count = 0;
    const float *theirs = NULL;
    double start = cpu_seconds();
    ok = ok && !XGBoosterPredict(booster, matrix, 0, 0, 0, &count, &theirs);
    double seconds = cpu_seconds() - start;
    if (!ok) {
        ss_fail(error, "%s", XGBGetLastError());
    }
    for (guint i = 0; ok && i < rows->labels->len; i++) {
        ok = ours[i] == theirs[i] ||
             ss_fail(error, "vector %u scores %.9g, not %.9g", i, ours[i], theirs[i]);
    }
    if (ok) {
        printf("scoring %u vectors of %u features: %.2f CPU s, XGBoost %.2f (%.1f times as long), "
               "identical\n",
               rows->labels->len, rows->feature_count, our_seconds, seconds, seconds / our_seconds);
    }
    XGDMatrixFree(matrix);
    XGBoosterFree(booster);
    return ok;
}

static bool run(const char *path, uint16_t port, char **databases, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(ss_ranges) everything = ss_ranges_new();
    ss_ranges_add(everything, ss_range_of_prefix(0, 0));
    const ss_chain_link *link = NULL;
    g_autoptr(ss_bundle) bundle = ss_bundle_load(path, NULL, error);
    g_autoptr(ss_chain) chain =
        bundle ? ss_chain_from_bundle_for(bundle, port, &link, error) : NULL;
    g_autoptr(ss_geo) geo = chain ? ss_geo_load(databases, everything, sources, error) : NULL;
    if (!geo) {
        return false;
    }
    ss_vectors *vectors = ss_vectors_new(chain->schema, geo);
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(ss_view));
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(ss_examples) rows =
        ss_examples_new(SS_SPARSE_BITS, ss_chain_width(chain, link->input_count));
    for (uint32_t vector = 0; vector < vectors->features->len; vector++) {
        g_array_append_vals(views, &(ss_view){.vector = vector}, 1);
        ss_vectors_list(vectors, vector, g_array_set_size(features, 0));
        ss_examples_add_bits(rows, features, 0, 1);
    }
    double start = cpu_seconds();
    g_autofree float *ours = ss_chain_score_views(chain, link, vectors, NULL, views);
    double seconds = cpu_seconds() - start;
    ss_vectors_free(vectors);
    return compare(link, rows, ours, seconds, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    uint16_t port;
    if (argc < 4 || !ss_port_parse(argv[2], &port) || !run(argv[1], port, argv + 3, &error)) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: time-scoring BUNDLE PORT MMDB...");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
