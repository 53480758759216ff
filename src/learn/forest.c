#include "smartscan/base/json.h"
#include "trees.h"

#include <math.h>
#include <string.h>

enum { LEFT, RIGHT, FEATURE, DEFAULT_LEFT, SPLIT_TYPE, CONDITION, GAIN, ARRAY_COUNT };

static const char *const ARRAY_NAMES[ARRAY_COUNT] = {
    "/left_children", "/right_children",   "/split_indices", "/default_left",
    "/split_type",    "/split_conditions", "/loss_changes"};

static bool read_node(json_object *const *arrays, size_t index, double *values) {
    for (int i = 0; i < ARRAY_COUNT; i++) {
        json_object *item = json_object_array_get_idx(arrays[i], index);
        values[i] = json_object_get_double(item);
        bool fits = json_object_is_type(item, json_type_int) ||
                    (i == DEFAULT_LEFT && json_object_is_type(item, json_type_boolean)) ||
                    (i >= CONDITION && json_object_is_type(item, json_type_double));
        if (!fits || !(fabs(values[i]) <= G_MAXFLOAT)) {
            return false;
        }
    }
    return true;
}

static tree_node make_split(const double *values, uint32_t root, ss_feature_kind kind) {
    uint32_t left = root + (uint32_t)values[LEFT];
    uint32_t right = root + (uint32_t)values[RIGHT];
    float condition = (float)values[CONDITION];
    tree_node node = {.feature = (uint32_t)values[FEATURE],
                      .limit = (uint32_t)CLAMP(ceilf(condition), 0, 256),
                      .children = {left, right}};
    if (kind == SS_SPARSE_BITS) {
        node.limit = 1;
        node.children[0] = values[DEFAULT_LEFT] != 0 ? left : right;
        node.children[1] = 1 < condition ? left : right;
    }
    return node;
}

static bool add_tree(ss_forest *forest, json_object *tree, ss_feature_kind kind) {
    json_object *arrays[ARRAY_COUNT];
    for (int i = 0; i < ARRAY_COUNT; i++) {
        arrays[i] = ss_json_get(tree, ARRAY_NAMES[i], json_type_array);
        if (!arrays[i]) {
            return false;
        }
    }
    uint32_t root = forest->nodes->len;
    uint32_t count = (uint32_t)json_object_array_length(arrays[LEFT]);
    g_array_append_val(forest->roots, root);
    for (uint32_t i = 0; i < count; i++) {
        double values[ARRAY_COUNT];
        if (!read_node(arrays, i, values)) {
            return false;
        }
        tree_node node = {.children = {root + i, root + i}, .value = (float)values[CONDITION]};
        if (values[LEFT] != -1) {
            // Children follow their parents, which also rules out cycles.
            if (MIN(values[LEFT], values[RIGHT]) <= i ||
                MAX(values[LEFT], values[RIGHT]) >= count || values[FEATURE] < 0 ||
                values[FEATURE] >= forest->feature_count || values[SPLIT_TYPE] != 0) {
                return false;
            }
            node = make_split(values, root, kind);
            forest->gains[node.feature] += values[GAIN];
        }
        g_array_append_val(forest->nodes, node);
    }
    return count > 0;
}

static bool pad_tree(const tree_node *nodes, uint32_t index, full_tree *full, unsigned position) {
    const tree_node *node = &nodes[index];
    if (position >= FULL_LEAVES) {
        full->leaves[position - FULL_LEAVES] = node->value;
        return node->children[0] == index;
    }
    full->uses_last_level |= position >= FULL_LEAVES / 2 && node->children[0] != index;
    full->features[position] = node->feature;
    full->limits[position] = (node->limit & 255) * 0x01010101;
    return pad_tree(nodes, node->children[0], full, 2 * position) &&
           pad_tree(nodes, node->children[node->limit < 256], full, 2 * position + 1);
}

static void pad_trees(ss_forest *forest) {
    forest->full_trees = g_new0(full_tree, forest->roots->len);
    for (guint i = 0; forest->full_trees && i < forest->roots->len; i++) {
        if (!pad_tree((const tree_node *)forest->nodes->data,
                      g_array_index(forest->roots, uint32_t, i), &forest->full_trees[i], 1)) {
            g_clear_pointer(&forest->full_trees, g_free);
        }
    }
}

static bool check_settings(json_object *document, uint32_t feature_count, GError **error) {
    if (!g_str_equal(ss_json_get_text(document, "/learner/objective/name"), "binary:logistic")) {
        return ss_fail(error, "not an XGBoost model with the objective binary:logistic");
    }
    if (g_ascii_strtoull(ss_json_get_text(document, "/learner/learner_model_param/num_target"),
                         NULL, 10) > 1) {
        return ss_fail(error, "it has several outputs");
    }
    // Older versions give dropout a booster of its own; in 3.4 only these weights show it.
    if (g_str_equal(ss_json_get_text(document, "/learner/gradient_booster/name"), "dart") ||
        ss_json_get(document, "/learner/gradient_booster/model/weight_drop", json_type_array)) {
        return ss_fail(error, "it was trained with dropout");
    }
    // From version 3.1 the score is written as a vector.
    const char *base = ss_json_get_text(document, "/learner/learner_model_param/base_score");
    if (g_ascii_strtod(base + (*base == '['), NULL) != 0.5) {
        return ss_fail(error, "its base_score is not 0.5");
    }
    guint64 count = g_ascii_strtoull(
        ss_json_get_text(document, "/learner/learner_model_param/num_feature"), NULL, 10);
    return count == feature_count ||
           ss_fail(error, "it has %" G_GUINT64_FORMAT " features, not %u", count, feature_count);
}

ss_forest *ss_forest_compile(GBytes *model, ss_feature_kind kind, uint32_t feature_count,
                             GError **error) {
    size_t size;
    const char *text = g_bytes_get_data(model, &size);
    g_autoptr(json_object) document = ss_json_parse_up_to(text ? text : "", size, SIZE_MAX, error);
    if (!document || !check_settings(document, feature_count, error)) {
        return NULL;
    }
    g_autoptr(ss_forest) forest = g_new0(ss_forest, 1);
    forest->model = g_bytes_ref(model);
    forest->feature_count = feature_count;
    forest->nodes = g_array_new(FALSE, FALSE, sizeof(tree_node));
    forest->roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    forest->gains = g_new0(double, feature_count);
    json_object *trees =
        ss_json_get(document, "/learner/gradient_booster/model/trees", json_type_array);
    if (!trees) {
        ss_fail(error, "it holds no trees");
        return NULL;
    }
    for (size_t i = 0; i < json_object_array_length(trees); i++) {
        if (!add_tree(forest, json_object_array_get_idx(trees, i), kind)) {
            ss_fail(error, "tree %zu is damaged or has categorical splits", i);
            return NULL;
        }
    }
    pad_trees(forest);
    return g_steal_pointer(&forest);
}

void ss_forest_free(ss_forest *forest) {
    if (!forest) {
        return;
    }
    g_bytes_unref(forest->model);
    g_array_unref(forest->nodes);
    g_array_unref(forest->roots);
    g_free(forest->full_trees);
    g_free(forest->gains);
    g_free(forest);
}

GBytes *ss_forest_model(const ss_forest *forest) {
    return forest->model;
}

const double *ss_forest_gains(const ss_forest *forest) {
    return forest->gains;
}
