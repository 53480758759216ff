#include "smartscan/bgp/classify.h"
#include "smartscan/bgp/detector_rule.h"

#include <math.h>

// With a model, the rule still keeps the baselines, over the columns that training had.
struct ss_detector {
    ss_rule *rule;
    ss_window_model *model;
    size_t width, sources[SS_MOST_COLUMNS]; // where the model's columns are in a window
    double *deviations;
    bool *moved;
};

static bool load_model(ss_detector *detector, const char *const *names, size_t count,
                       const char *path, GError **error) {
    g_auto(GStrv) features = NULL;
    detector->model = ss_window_model_load(path, &features, error);
    if (!detector->model) {
        return false;
    }
    for (char **feature = features; *feature; feature++) {
        size_t source = 0;
        while (source < count && !g_str_equal(names[source], *feature)) {
            source++;
        }
        if (source == count) {
            return ss_fail(error,
                           "%s needs the feature \"%s\", which this input lacks; leave it "
                           "out with bgp train --features",
                           path, *feature);
        }
        detector->sources[detector->width++] = source;
    }
    detector->deviations = g_new0(double, count);
    detector->moved = g_new0(bool, count);
    return true;
}

ss_detector *ss_detector_new(const char *const *names, size_t count, const char *model,
                             GError **error) {
    g_autoptr(ss_detector) detector = g_new0(ss_detector, 1);
    if (model && !load_model(detector, names, count, model, error)) {
        return NULL;
    }
    detector->rule = ss_rule_new(model ? detector->width : count, SS_DEFAULT_RULE);
    return g_steal_pointer(&detector);
}

void ss_detector_free(ss_detector *detector) {
    if (detector) {
        ss_rule_free(detector->rule);
        ss_window_model_free(detector->model);
        g_free(detector->deviations);
        g_free(detector->moved);
        g_free(detector);
    }
}

// Blames the model's inputs that deviate at least half as much as the one that deviates most.
static void blame(ss_detector *detector, const double *inputs, bool alarm) {
    const ss_window_model *model = detector->model;
    double largest = 0;
    for (size_t i = 0; i < model->count; i++) {
        largest = fmax(largest, fabs(inputs[model->columns[i]]));
    }
    for (size_t i = 0; i < model->count; i++) {
        size_t column = model->columns[i];
        detector->moved[detector->sources[column]] = alarm && fabs(inputs[column]) >= largest / 2;
    }
}

ss_detection ss_detector_step(ss_detector *detector, const double *values) {
    if (!detector->model) {
        return ss_rule_step(detector->rule, values);
    }
    double row[SS_MOST_COLUMNS] = {0};
    for (size_t i = 0; i < detector->width; i++) {
        row[i] = values[detector->sources[i]];
    }
    bool warm = ss_rule_is_warm(detector->rule);
    const double *deviations = ss_rule_step(detector->rule, row).deviations;
    for (size_t i = 0; i < detector->width; i++) {
        detector->deviations[detector->sources[i]] = deviations[i];
        row[i] = ss_limit_z(deviations[i]);
    }
    double score = ss_window_model_score(detector->model, row);
    bool alarm = warm && score > 0;
    blame(detector, row, alarm);
    return (ss_detection){alarm, score, detector->deviations, detector->moved};
}
