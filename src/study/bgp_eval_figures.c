// The paper's Figures 1 to 4.
#include "bgp_study.h"

#include "smartscan/base/sort.h"

#include <math.h>

enum { MOST_PICTURED = 8, BOUNDARY_STEPS = 120 };

static size_t pictured_events(const bgp_study *study) {
    return MIN(study->event_count, MOST_PICTURED);
}

static const char *event_name(const bgp_study *study, size_t event) {
    return study->windows->events->pdata[event];
}

// Takes `name` and `caption`.
static ss_plot *add_plot(const bgp_study *study, char *name, char *caption, ss_plot_kind kind,
                         ss_axis x, ss_axis y) {
    ss_plot *plot = ss_report_plot(study->report, ss_plot_new(name, caption, kind, x, y));
    g_free(name);
    g_free(caption);
    return plot;
}

// NAN in the rows of the other class.
static double *column_in_class(const ss_samples *samples, size_t column, bool label) {
    double *values = g_new(double, samples->rows);
    for (size_t row = 0; row < samples->rows; row++) {
        values[row] = samples->labels[row] == label ? ss_samples_row(samples, row)[column] : NAN;
    }
    return values;
}

static const char *class_name(bool label) {
    return label ? "anomalous" : "normal";
}

static void plot_course(const bgp_study *study, size_t event) {
    char **features = study->windows->features;
    size_t column = g_strv_length(features) - 1;
    while (column > 0 && !g_str_equal(features[column], "eigenvector")) {
        column--;
    }
    ss_series **series = (ss_series **)study->windows->series->pdata;
    while ((*series)->event != (int)event) {
        series++;
    }
    const ss_samples *raw = (*series)->raw;
    ss_plot *plot = add_plot(
        study, g_strdup_printf("figure1-%zu", event + 1),
        g_strdup_printf("Figure 1: %s around %s", features[column], event_name(study, event)),
        SS_LINES, (ss_axis){.label = "window"}, (ss_axis){.label = features[column]});
    g_autofree double *values = g_new(double, raw->rows);
    for (size_t row = 0; row < raw->rows; row++) {
        values[row] = ss_samples_row(raw, row)[column];
    }
    ss_plot_series(plot, NULL, NULL, values, raw->rows);
    const char *legend = class_name(true);
    for (size_t row = 0, first = 0; row < raw->rows; row++) {
        if (!raw->labels[row]) {
            first = row + 1;
        } else if (row + 1 == raw->rows || !raw->labels[row + 1]) {
            ss_plot_span(plot, g_steal_pointer(&legend), (double)first - 0.5, (double)row + 0.5);
        }
    }
}

// The lowest decile, the median and the highest decile.
static void find_spread(const ss_samples *samples, size_t column, bool label, double *low,
                        double *middle, double *high) {
    g_autofree double *values = column_in_class(samples, column, label);
    g_autofree uint32_t *order = g_new(uint32_t, samples->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < samples->rows; row++) {
        order[count] = row;
        count += samples->labels[row] == label;
    }
    ss_sort_by_falling_weight(order, count, values);
    *high = count ? values[order[count / 10]] : NAN;
    *middle = count ? values[order[count / 2]] : NAN;
    *low = count ? values[order[count - 1 - count / 10]] : NAN;
}

static void plot_spreads(const bgp_study *study, size_t event) {
    const ss_samples *test = study->holdouts[SS_WHOLE_EVENT][event].test;
    ss_plot *plot = add_plot(
        study, g_strdup_printf("figure2-%zu", event + 1),
        g_strdup_printf("Figure 2: the features of %s, as medians with the outer deciles",
                        event_name(study, event)),
        SS_BARS, (ss_axis){.label = "feature", .names = (const char **)study->windows->features},
        (ss_axis){.label = "whole-event z-score"});
    for (int label = 0; label < 2; label++) {
        double low[SS_MOST_COLUMNS], middle[SS_MOST_COLUMNS], high[SS_MOST_COLUMNS];
        for (size_t i = 0; i < test->columns; i++) {
            find_spread(test, i, label, &low[i], &middle[i], &high[i]);
        }
        ss_plot_series(plot, class_name(label), NULL, middle, test->columns);
        ss_plot_spread(plot, low, high);
    }
}

static void add_points(ss_plot *plot, const char *name, const GArray *x, const GArray *y) {
    if (x->len > 0) {
        ss_plot_series(plot, name, &g_array_index(x, double, 0), &g_array_index(y, double, 0),
                       x->len);
    }
}

static void plot_roc(const bgp_study *study, size_t which) {
    const char *name = study->classifiers[which]->name;
    ss_plot *plot =
        add_plot(study, g_strconcat("figure3-", name, NULL),
                 g_strdup_printf("Figure 3: ROC curves of %s, on causal z-scores", name), SS_LINES,
                 (ss_axis){.label = "false positive rate", .percent = true, .most = 1},
                 (ss_axis){.label = "true positive rate", .percent = true, .most = 1});
    for (size_t event = 0; event < pictured_events(study); event++) {
        const holdout *held = &study->holdouts[SS_CAUSAL][event];
        g_autoptr(GArray) x = g_array_new(FALSE, FALSE, sizeof(double));
        g_autoptr(GArray) y = g_array_new(FALSE, FALSE, sizeof(double));
        double area =
            ss_roc(held->trials[which].scores, held->test->labels, held->test->rows, x, y);
        g_autofree char *legend = g_strdup_printf("%s (AUC %.2f)", event_name(study, event), area);
        if (!isnan(area)) {
            add_points(plot, legend, x, y);
        }
    }
}

static bool alarms_at(const ss_window_model *model, double x, double y) {
    double row[SS_MOST_COLUMNS] = {0};
    row[model->columns[0]] = x;
    row[model->columns[1]] = y;
    return ss_window_model_score(model, row) > 0;
}

// The points of a grid where the decision changes.
static void add_boundary(ss_plot *plot, const ss_window_model *model) {
    g_autoptr(GArray) xs = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) ys = g_array_new(FALSE, FALSE, sizeof(double));
    double step = 2.0 * SS_Z_LIMIT / BOUNDARY_STEPS;
    for (int i = 0; i < BOUNDARY_STEPS; i++) {
        for (int j = 0; j < BOUNDARY_STEPS; j++) {
            double x = i * step - SS_Z_LIMIT, y = j * step - SS_Z_LIMIT;
            bool here = alarms_at(model, x, y);
            if (here != alarms_at(model, x + step, y) || here != alarms_at(model, x, y + step)) {
                g_array_append_val(xs, x);
                g_array_append_val(ys, y);
            }
        }
    }
    add_points(plot, "boundary", xs, ys);
}

// The paper shows its third model.
static void plot_boundary(const bgp_study *study) {
    size_t event = MIN(2, study->event_count - 1);
    const holdout *held = &study->holdouts[SS_CAUSAL][event];
    g_autoptr(GArray) pairs = ss_subsets_select(held->training, (size_t[]){2, 0});
    g_autoptr(ss_window_model) model = ss_window_model_search(
        &SS_SVM, held->training, &g_array_index(pairs, ss_subset, 0), pairs->len, study->key);
    char **features = study->windows->features;
    ss_plot *plot = add_plot(
        study, g_strdup("figure4"),
        g_strdup_printf(
            "Figure 4: a two-feature SVM's boundary in causal z-scores, and the windows of %s, "
            "which it has not seen",
            event_name(study, event)),
        SS_POINTS, (ss_axis){.label = features[model->columns[0]]},
        (ss_axis){.label = features[model->columns[1]]});
    for (int label = 0; label < 2; label++) {
        g_autofree double *x = column_in_class(held->test, model->columns[0], label);
        g_autofree double *y = column_in_class(held->test, model->columns[1], label);
        ss_plot_series(plot, class_name(label), x, y, held->test->rows);
    }
    add_boundary(plot, model);
}

void report_figures(const bgp_study *study) {
    ss_report_heading(study->report, "Figures");
    if (study->event_count > MOST_PICTURED) {
        ss_report_paragraph(study->report, "They show the first %d events.", MOST_PICTURED);
    }
    for (size_t event = 0; event < pictured_events(study); event++) {
        plot_course(study, event);
    }
    for (size_t event = 0; event < pictured_events(study); event++) {
        plot_spreads(study, event);
    }
    bool has_svm = false;
    for (size_t i = 0; i < study->classifier_count; i++) {
        plot_roc(study, i);
        has_svm |= study->classifiers[i] == &SS_SVM;
    }
    if (has_svm && study->windows->features[1]) {
        plot_boundary(study);
    }
}
