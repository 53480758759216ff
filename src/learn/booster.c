#include "smartscan/learn/booster.h"

#include "smartscan/base/json.h"

#include <string.h>
#include <xgboost/c_api.h>

ss_examples *ss_examples_new(ss_feature_kind kind, uint32_t feature_count) {
    ss_examples *examples = g_new(ss_examples, 1);
    *examples = (ss_examples){
        .kind = kind,
        .feature_count = feature_count,
        .labels = g_array_new(FALSE, FALSE, sizeof(float)),
        .weights = g_array_new(FALSE, FALSE, sizeof(float)),
        .margins = g_array_new(FALSE, FALSE, sizeof(float)),
        .values = g_array_new(FALSE, FALSE, sizeof(float)),
        .features = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1),
        .row_starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(size_t)), 1),
    };
    return examples;
}

void ss_examples_free(ss_examples *examples) {
    g_array_unref(examples->labels);
    g_array_unref(examples->weights);
    g_array_unref(examples->margins);
    g_array_unref(examples->values);
    g_array_unref(examples->features);
    g_array_unref(examples->row_starts);
    g_free(examples);
}

static void add_answer(ss_examples *examples, float label, float weight, float margin) {
    g_array_append_val(examples->labels, label);
    g_array_append_val(examples->weights, weight);
    g_array_append_val(examples->margins, margin);
}

static void end_sparse_row(ss_examples *examples) {
    size_t next = examples->features->len;
    while (examples->values->len < next) {
        g_array_append_vals(examples->values, &(float){1}, 1);
    }
    g_array_append_val(examples->row_starts, next);
}

void ss_examples_add_bits(ss_examples *examples, const GArray *features, float label,
                          float weight) {
    add_answer(examples, label, weight, 0);
    g_array_append_vals(examples->features, features->data, features->len);
    end_sparse_row(examples);
}

void ss_examples_add(ss_examples *examples, const uint8_t *row, float label, float weight,
                     float margin) {
    add_answer(examples, label, weight, margin);
    const uint8_t *end = row + examples->feature_count;
    if (examples->kind == SS_DENSE_BYTES) {
        guint start = examples->values->len;
        g_array_set_size(examples->values, start + examples->feature_count);
        for (float *value = &g_array_index(examples->values, float, start); row < end;) {
            *value++ = *row++;
        }
        return;
    }
    for (const uint8_t *at = row; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        uint32_t feature = (uint32_t)(at - row);
        g_array_append_val(examples->features, feature);
    }
    end_sparse_row(examples);
}

// XGBoost takes arrays in NumPy's array interface.
static char *describe(const GArray *array, char type, size_t columns) {
    guint size = g_array_get_element_size((GArray *)array);
    g_autofree char *shape = columns ? g_strdup_printf("%zu,%zu", array->len / columns, columns)
                                     : g_strdup_printf("%u", array->len);
    return g_strdup_printf(
        "{\"data\":[%zu,true],\"shape\":[%s],\"typestr\":\"%c%c%u\",\"version\":3}",
        (size_t)array->data, shape, G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<', type, size);
}

static int make_matrix(const ss_examples *examples, DMatrixHandle *matrix) {
    const char *config = "{\"missing\":NaN,\"nthread\":1}";
    bool dense = examples->kind == SS_DENSE_BYTES;
    g_autofree char *values = describe(examples->values, 'f', dense ? examples->feature_count : 0);
    g_autofree char *starts = describe(examples->row_starts, 'u', 0);
    g_autofree char *features = describe(examples->features, 'u', 0);
    guint rows = examples->labels->len;
    return (dense ? XGDMatrixCreateFromDense(values, config, matrix)
                  : XGDMatrixCreateFromCSR(starts, features, values, examples->feature_count,
                                           config, matrix)) ||
           XGDMatrixSetFloatInfo(*matrix, "label", (float *)examples->labels->data, rows) ||
           XGDMatrixSetFloatInfo(*matrix, "weight", (float *)examples->weights->data, rows) ||
           XGDMatrixSetFloatInfo(*matrix, "base_margin", (float *)examples->margins->data, rows);
}

static bool fail_xgboost(GError **error) {
    const char *cause = XGBGetLastError();
    return ss_fail(error, "XGBoost failed: %.*s", (int)strcspn(cause, "\n"), cause);
}

bool ss_hardware_check(const ss_hardware *hardware, GError **error) {
    const char *text;
    if (!hardware || !hardware->cuda) {
        return true;
    }
    if (XGBuildInfo(&text)) {
        return fail_xgboost(error);
    }
    g_autoptr(json_object) build = json_tokener_parse(text);
    return json_object_get_boolean(ss_json_get(build, "/USE_CUDA", json_type_boolean)) ||
           ss_fail(error, "this XGBoost library was built without CUDA; link one that has it, or "
                          "use --device cpu");
}

// Version 2 replaced the method gpu_hist with the parameter `device`.
static bool has_device_parameter(void) {
    int major;
    XGBoostVersion(&major, NULL, NULL);
    return major >= 2;
}

static bool wants_cuda(const ss_boosting *settings) {
    return settings->hardware && settings->hardware->cuda;
}

static int choose_algorithm(BoosterHandle booster, const ss_boosting *settings) {
    bool cuda = wants_cuda(settings);
    if (cuda && !has_device_parameter()) {
        return XGBoosterSetParam(booster, "tree_method", "gpu_hist");
    }
    return XGBoosterSetParam(booster, "tree_method", "hist") ||
           (cuda && XGBoosterSetParam(booster, "device", "cuda"));
}

// Without a visible GPU, gpu_hist fails, but `device` is quietly set back to the CPU.
static bool check_device(BoosterHandle booster, GError **error) {
    bst_ulong size;
    const char *text;
    if (XGBoosterSaveJsonConfig(booster, &size, &text)) {
        return fail_xgboost(error);
    }
    g_autoptr(json_object) config = json_tokener_parse(text);
    json_object *device = ss_json_get(config, "/learner/generic_param/device", json_type_string);
    return !has_device_parameter() ||
           (device && g_str_has_prefix(json_object_get_string(device), "cuda")) ||
           ss_fail(error, "XGBoost found no usable GPU; check the driver, or use --device cpu");
}

static int configure(BoosterHandle booster, const ss_boosting *settings) {
    // The defaults of tree_method and base_score differ between XGBoost's versions.
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"nthread", settings->hardware ? settings->hardware->threads : 1},
        {"verbosity", 0},
        {"seed", 0},
        {"base_score", 0.5},
        {"max_depth", settings->depth},
        {"eta", settings->learning_rate},
        {"scale_pos_weight", settings->positive_weight},
        {"min_child_weight", settings->min_child_weight},
        {"lambda", settings->l2},
        {"max_delta_step", settings->max_step},
        {"colsample_bytree", settings->column_share},
        {"max_bin", settings->bins},
    };
    int status = XGBoosterSetParam(booster, "objective", "binary:logistic") ||
                 choose_algorithm(booster, settings);
    for (size_t i = 0; !status && i < G_N_ELEMENTS(numbers); i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        status = XGBoosterSetParam(booster, numbers[i].name,
                                   g_ascii_formatd(text, sizeof text, "%.9g", numbers[i].value));
    }
    return status;
}

ss_forest *ss_booster_train(const ss_examples *examples, const ss_boosting *settings,
                            GError **error) {
    g_assert(examples->labels->len > 0);
    DMatrixHandle matrix = NULL;
    BoosterHandle booster = NULL;
    bool ok = ss_hardware_check(settings->hardware, error) &&
              (!(make_matrix(examples, &matrix) || XGBoosterCreate(&matrix, 1, &booster) ||
                 configure(booster, settings)) ||
               fail_xgboost(error));
    for (int tree = 0; ok && tree < settings->trees; tree++) {
        ok = (!XGBoosterUpdateOneIter(booster, tree, matrix) || fail_xgboost(error)) &&
             (tree > 0 || !wants_cuda(settings) || check_device(booster, error));
    }
    bst_ulong size = 0;
    const char *text = NULL;
    ss_forest *forest = NULL;
    if (ok && (!XGBoosterSaveModelToBuffer(booster, "{\"format\":\"json\"}", &size, &text) ||
               fail_xgboost(error))) {
        g_autoptr(GBytes) model = g_bytes_new(text, size);
        forest = ss_forest_compile(model, examples->kind, examples->feature_count, error);
    }
    if (booster) {
        XGBoosterFree(booster);
    }
    if (matrix) {
        XGDMatrixFree(matrix);
    }
    return forest;
}
