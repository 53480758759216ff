#include "smartscan/learn/booster.h"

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

void ss_examples_add(ss_examples *examples, const uint8_t *row, float label, float weight,
                     float margin) {
    g_array_append_val(examples->labels, label);
    g_array_append_val(examples->weights, weight);
    g_array_append_val(examples->margins, margin);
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
        g_array_append_vals(examples->values, &(float){1}, 1);
    }
    size_t next = examples->features->len;
    g_array_append_val(examples->row_starts, next);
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
                 XGBoosterSetParam(booster, "tree_method", "hist");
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
    int status = make_matrix(examples, &matrix) || XGBoosterCreate(&matrix, 1, &booster) ||
                 configure(booster, settings);
    for (int tree = 0; !status && tree < settings->trees; tree++) {
        status = XGBoosterUpdateOneIter(booster, tree, matrix);
    }
    bst_ulong size = 0;
    const char *text = NULL;
    ss_forest *forest = NULL;
    if (status || XGBoosterSaveModelToBuffer(booster, "{\"format\":\"json\"}", &size, &text)) {
        const char *cause = XGBGetLastError();
        ss_fail(error, "XGBoost failed: %.*s", (int)strcspn(cause, "\n"), cause);
    } else {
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
