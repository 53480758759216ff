// Model bundles of every method. An input is a manifest and two forests, which are then run.
#include "fuzz.h"
#include "made_up_bundle.h"
#include "plan/adaptive/models.h"
#include "smartscan/plan/chain.h"

#include <unistd.h>

static void write_bundle(const uint8_t *data, size_t size) {
    static const char *const NAMES[][4] = {
        {"manifest.json"},
        {"port-80.json", "prior-blocks.json", "shared-blocks.json", "port-80-blocks.json"},
        {"port-443.json", "prior-addresses.json", "port-443-addresses.json"}};
    static bool linked;
    g_autoptr(GPtrArray) parts = fuzz_split(data, size, G_N_ELEMENTS(NAMES));
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        const char *path = fuzz_file_of(NAMES[i][0], parts->pdata[i]);
        for (size_t j = 1; !linked && j < G_N_ELEMENTS(*NAMES) && NAMES[i][j]; j++) {
            g_assert_true(link(path, scratch_path(NAMES[i][j])) == 0);
        }
    }
    linked = true;
}

// The vector code, and the walk of one row, must agree.
static void run_dense(const ss_forest *forest, uint32_t width) {
    ss_column columns[ADDRESS_WIDTH];
    uint8_t row[ADDRESS_WIDTH];
    for (uint32_t i = 0; i < width; i++) {
        row[i] = (uint8_t)(i * 127);
        memset(&columns[i], row[i], sizeof *columns);
    }
    float margins[SS_COLUMN_ROWS] = {0};
    ss_forest_add_margins(forest, columns, margins);
    g_assert_true(margins[0] == ss_forest_margin(forest, row, 0));
}

static void run_sparse(const ss_forest *forest, uint32_t width) {
    g_autofree ss_mask *columns = g_new(ss_mask, width);
    g_autofree uint8_t *row = g_malloc(width);
    for (uint32_t i = 0; i < width; i++) {
        row[i] = i % 3 == 0;
        columns[i] = ss_mask_of(i % 3);
    }
    float margins[SS_COLUMN_ROWS] = {0};
    ss_forest_add_bit_margins(forest, columns, margins);
    g_assert_true(margins[0] == ss_forest_margin(forest, row, 0));
}

static bool use_adaptive(const ss_bundle *bundle, GError **error) {
    static ss_space *space;
    space = space ? space : make_space("192.0.2.0/24", "80,443");
    model_set *models = model_set_new(space, bundle, (uint32_t[]){0, 1}, error);
    if (!models) {
        return false;
    }
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        run_dense(models->priors[kind], KIND_WIDTHS[kind]);
    }
    model_set_free(models);
    return true;
}

static bool use_chain(const ss_bundle *bundle, GError **error) {
    const ss_chain_link *only;
    g_autoptr(ss_chain) part = ss_chain_from_bundle_for(bundle, 443, &only, error);
    fuzz_check_outcome(part, error);
    g_autoptr(ss_chain) chain = ss_chain_from_bundle(bundle, error);
    for (uint32_t i = 0; chain && i < chain->length; i++) {
        const ss_chain_link *link = &chain->links[i];
        run_sparse(link->forest, ss_chain_width(chain, link->input_count));
        ss_operating_point point = ss_point_for(link->points, 0.9);
        g_assert_true(point.tpr >= 0.9 && point.probe_share <= 1);
    }
    return chain;
}

static bool use_bundle(const uint8_t *data, size_t size) {
    write_bundle(data, size);
    GError *error = NULL;
    g_autoptr(ss_bundle) bundle = ss_bundle_load(scratch_path(""), NULL, &error);
    bool ok =
        bundle && (g_str_equal(ss_bundle_method(bundle), "adaptive") ? use_adaptive
                                                                     : use_chain)(bundle, &error);
    fuzz_check_outcome(ok, &error);
    return ok;
}

void fuzz_one(const uint8_t *data, size_t size) {
    use_bundle(data, size);
}

// Too deep for the vector code.
#define DEEP_TREE                                                                                  \
    "[{\"left_children\":[1,2,3,4,5,6,-1,-1],\"right_children\":[7,7,7,7,7,7,-1,-1],"              \
    "\"split_indices\":[0,1,0,1,0,1,0,0],\"default_left\":[1,0,1,0,1,0,0,0],"                      \
    "\"split_type\":[0,0,0,0,0,0,0,0],\"split_conditions\":[9,200,9,200,9,200,1,2],"               \
    "\"loss_changes\":[1,1,1,1,1,1,0,0]},{"

static void seed_bundle(const char *manifest, unsigned first_width, unsigned second_width) {
    g_autofree char *first = made_up_forest(first_width);
    g_autofree char *second = made_up_forest(second_width);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\f%s\f%s", manifest, first, second);
    for (int deep = 0; deep < 2; deep++) {
        g_assert_true(use_bundle((const uint8_t *)text->str, text->len));
        fuzz_seed(text->str, text->len);
        g_string_replace(text, "[{\"left", DEEP_TREE "\"left", 1);
    }
}

#define CHAIN                                                                                      \
    "\"files\":[\"port-80.json\",\"port-443.json\"],\"port_order\":[80,443],"                      \
    "\"features\":[\"country=NL\",\"as_name=net\"],\"thresholds\":{\"443\":[],\"80\":"             \
    "[{\"threshold\":0.5,\"tpr\":0.8,\"probe_share\":0.1},"                                        \
    "{\"threshold\":0,\"tpr\":1,\"probe_share\":1}]}"

void fuzz_make_seeds(void) {
    seed_bundle(MANIFEST("parallel", CHAIN), 2, 2);
    seed_bundle(MANIFEST("sequential", CHAIN), 2, 3);
    seed_bundle(MANIFEST("adaptive",
                         "\"feature_set\":1,\"port_order\":[443,80],\"files\":[" PRIOR_FILES
                         ",\"shared-blocks.json\",\"port-80-blocks.json\","
                         "\"port-443-addresses.json\"]"),
                BLOCK_WIDTH, ADDRESS_WIDTH);
}
