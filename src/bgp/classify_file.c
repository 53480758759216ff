#include "smartscan/bgp/classify.h"

#include <math.h>

#define FORMAT "smartscan-bgp-model"

enum { VERSION = 1, MOST_VALUES = 1 << 23 };

static const double LARGEST_NUMBER = 1e30;

json_object *ss_window_model_json(const ss_window_model *model, char *const *features) {
    json_object *file = json_object_new_object();
    ss_json_put_text(file, "format", FORMAT);
    ss_json_put_count(file, "version", VERSION);
    ss_json_put_text(file, "classifier", model->classifier->name);
    g_autofree char *settings = ss_window_model_settings(model);
    ss_json_put_text(file, "settings", settings);
    ss_json_put_text(file, "selector", model->selector);
    ss_json_put_number(file, "search_f1", model->search_f1);
    json_object *list = ss_json_put(file, "features", json_object_new_array());
    for (; *features; features++) {
        json_object_array_add(list, ss_json_text(*features));
    }
    list = ss_json_put(file, "selected", json_object_new_array());
    for (size_t i = 0; i < model->count; i++) {
        json_object_array_add(list, json_object_new_uint64(model->columns[i]));
    }
    list = ss_json_put(file, "numbers", json_object_new_array());
    for (guint i = 0; i < model->numbers->len; i++) {
        json_object_array_add(list,
                              json_object_new_double(g_array_index(model->numbers, double, i)));
    }
    return file;
}

// The length of a list whose members all have the type, or 0.
static size_t list_of(json_object *file, const char *pointer, json_type type, json_object **list) {
    *list = ss_json_get(file, pointer, json_type_array);
    size_t count = *list ? json_object_array_length(*list) : 0;
    for (size_t i = 0; i < count; i++) {
        json_type found = json_object_get_type(json_object_array_get_idx(*list, i));
        if (found != type && (found != json_type_int || type != json_type_double)) {
            return 0;
        }
    }
    return count;
}

static bool damaged(const char *part, GError **error) {
    return ss_fail(error, "\"%s\" is missing or damaged; train the model again", part);
}

static bool read_columns(json_object *file, ss_window_model *model, char ***features,
                         GError **error) {
    json_object *list;
    size_t width = list_of(file, "/features", json_type_string, &list);
    if (width == 0 || width > SS_MOST_COLUMNS) {
        return damaged("features", error);
    }
    *features = g_new0(char *, width + 1);
    for (size_t i = 0; i < width; i++) {
        (*features)[i] = g_strdup(json_object_get_string(json_object_array_get_idx(list, i)));
    }
    model->count = list_of(file, "/selected", json_type_int, &list);
    bool sound = model->count > 0 && model->count <= width;
    for (size_t i = 0; sound && i < model->count; i++) {
        model->columns[i] = (size_t)json_object_get_int64(json_object_array_get_idx(list, i));
        sound = model->columns[i] < width;
    }
    return sound || damaged("selected", error);
}

static bool read_numbers(json_object *file, ss_window_model *model, GError **error) {
    json_object *list;
    size_t count = list_of(file, "/numbers", json_type_double, &list);
    bool sound = count > 0;
    for (size_t i = 0; sound && i < count; i++) {
        double number = json_object_get_double(json_object_array_get_idx(list, i));
        g_array_append_val(model->numbers, number);
        sound = fabs(number) < LARGEST_NUMBER;
    }
    return (sound && model->classifier->is_sound((ss_fit){&g_array_index(model->numbers, double, 0),
                                                          count, model->count})) ||
           damaged("numbers", error);
}

static bool read_model(json_object *file, ss_window_model *model, char ***features,
                       GError **error) {
    if (!g_str_equal(ss_json_get_text(file, "/format"), FORMAT)) {
        return ss_fail(error, "not a model from smartscan bgp train");
    }
    int version = json_object_get_int(ss_json_get(file, "/version", json_type_int));
    const char *name = json_object_get_string(ss_json_get(file, "/classifier", json_type_string));
    if (version < 1 || !name) {
        return damaged(name ? "version" : "classifier", error);
    }
    model->classifier = ss_classifier_find(name, error);
    return model->classifier && read_columns(file, model, features, error) &&
           read_numbers(file, model, error);
}

ss_window_model *ss_window_model_load(const char *path, char ***features, GError **error) {
    g_autoptr(json_object) file =
        ss_json_load(path, MOST_VALUES, "is not a model from smartscan bgp train", error);
    if (!file || !ss_json_check_version(file, path, VERSION, error)) {
        return NULL;
    }
    g_autoptr(ss_window_model) model = g_new0(ss_window_model, 1);
    model->numbers = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(GStrv) names = NULL;
    if (!read_model(file, model, &names, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    *features = g_steal_pointer(&names);
    return g_steal_pointer(&model);
}
