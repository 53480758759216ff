#include "bgp_study.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/random.h"
#include "smartscan/bgp/detector_rule.h"

static const char *const SCALINGS[] = {[SS_WHOLE_EVENT] = "whole event", [SS_CAUSAL] = "causal"};

static bool hold_out_events(bgp_study *study, GError **error) {
    for (ss_scaling scaling = 0; scaling < SS_SCALING_COUNT; scaling++) {
        study->quiet[scaling] = ss_windows_of(study->windows, scaling, SS_QUIET);
        study->holdouts[scaling] = g_new0(holdout, study->event_count);
        for (int event = 0; event < (int)study->event_count; event++) {
            holdout *held = &study->holdouts[scaling][event];
            held->training = ss_windows_without(study->windows, scaling, event);
            held->test = ss_windows_of(study->windows, scaling, event);
            if (!ss_window_model_can_train(held->training, error)) {
                g_prefix_error(error,
                               "with %s left out: ", (char *)study->windows->events->pdata[event]);
                return false;
            }
            held->subsets = ss_subsets_select(held->training, SS_SUBSET_SIZES);
        }
    }
    return true;
}

static void clear_study(bgp_study *study) {
    for (ss_scaling scaling = 0; scaling < SS_SCALING_COUNT; scaling++) {
        for (size_t event = 0; study->holdouts[scaling] && event < study->event_count; event++) {
            holdout *held = &study->holdouts[scaling][event];
            ss_samples_free(held->training);
            ss_samples_free(held->test);
            g_clear_pointer(&held->subsets, g_array_unref);
            for (size_t i = 0; i < study->classifier_count; i++) {
                ss_window_model_free(held->trials[i].model);
                g_free(held->trials[i].scores);
            }
        }
        g_free(study->holdouts[scaling]);
        ss_samples_free(study->quiet[scaling]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bgp_study, clear_study)

static bool run_trial(void *context, size_t index, GError **error G_GNUC_UNUSED) {
    const bgp_study *study = context;
    ss_scaling scaling = (ss_scaling)(index % SS_SCALING_COUNT);
    size_t which = index / SS_SCALING_COUNT / study->event_count;
    holdout *held = &study->holdouts[scaling][index / SS_SCALING_COUNT % study->event_count];
    const ss_classifier *classifier = study->classifiers[which];
    trial *result = &held->trials[which];
    result->model = ss_window_model_search(classifier, held->training,
                                           &g_array_index(held->subsets, ss_subset, 0),
                                           held->subsets->len, study->key);
    result->scores = g_new(double, held->test->rows);
    result->outcome.event = ss_window_model_classify(result->model, held->test, result->scores);
    result->outcome.quiet = ss_window_model_classify(result->model, study->quiet[scaling], NULL);
    result->outcome.auc = ss_roc(result->scores, held->test->labels, held->test->rows, NULL, NULL);

    for (size_t column = 0; scaling == SS_CAUSAL && column < held->test->columns; column++) {
        ss_subset alone = {NULL, UINT64_C(1) << column};
        g_autoptr(ss_window_model) model =
            ss_window_model_search(classifier, held->training, &alone, 1, study->key);
        ss_confusion confusion = ss_window_model_classify(model, held->test, NULL);
        held->single_accuracy[which][column] = ss_balanced_accuracy(&confusion);
    }
    return true;
}

static void report_classifier(const bgp_study *study, size_t which, ss_table *summary) {
    const char *name = study->classifiers[which]->name;
    g_autofree char *file = g_strconcat("table4-", name, NULL);
    g_autofree char *caption = g_strdup_printf("Table 4: classification with %s", name);
    ss_table *table = ss_report_table(
        study->report, outcome_table(file, caption,
                                     (const char *[]){"z-scores", "event", "FSA", "NoF", "features",
                                                      "settings", "search F1", NULL}));
    g_autofree outcome *outcomes = g_new(outcome, study->event_count);
    for (ss_scaling scaling = 0; scaling < SS_SCALING_COUNT; scaling++) {
        for (size_t event = 0; event < study->event_count; event++) {
            const trial *result = &study->holdouts[scaling][event].trials[which];
            g_autofree char *features =
                ss_window_model_features(result->model, study->windows->features);
            g_autofree char *settings = ss_window_model_settings(result->model);
            ss_table_text(table, "%s", SCALINGS[scaling]);
            ss_table_text(table, "%s", (char *)study->windows->events->pdata[event]);
            ss_table_text(table, "%s", result->model->selector);
            ss_table_number(table, (double)result->model->count, 0);
            ss_table_text(table, "%s", features);
            ss_table_text(table, "%s", settings);
            ss_table_number(table, result->model->search_f1, 3);
            add_outcomes(table, &result->outcome, 1);
            outcomes[event] = result->outcome;
        }
        ss_table_text(summary, "%s", name);
        ss_table_text(summary, "%s", SCALINGS[scaling]);
        add_outcomes(summary, outcomes, study->event_count);
    }
}

static void report_single_features(const bgp_study *study) {
    const char *columns[SS_CLASSIFIER_COUNT + 3] = {"feature"};
    for (size_t i = 0; i < study->classifier_count; i++) {
        columns[1 + i] = study->classifiers[i]->name;
    }
    columns[1 + study->classifier_count] = "mean";
    ss_table *table = ss_report_table(
        study->report,
        ss_table_new("single-features", "Mean balanced accuracy from one feature's causal z-scores",
                     columns));
    g_autofree double *by_event = g_new(double, study->event_count);
    for (size_t column = 0; study->windows->features[column]; column++) {
        ss_table_text(table, "%s", study->windows->features[column]);
        double means[SS_CLASSIFIER_COUNT];
        for (size_t i = 0; i < study->classifier_count; i++) {
            for (size_t event = 0; event < study->event_count; event++) {
                by_event[event] = study->holdouts[SS_CAUSAL][event].single_accuracy[i][column];
            }
            means[i] = mean_of(by_event, study->event_count);
            ss_table_number(table, means[i], 3);
        }
        ss_table_number(table, mean_of(means, study->classifier_count), 3);
    }
}

static const ss_table *write_parts(const bgp_study *study) {
    ss_report_paragraph(
        study->report,
        "Each of %zu events is scored by models trained on the others, from %u features. The first "
        "%d windows of a series are not scored. Whole-event z-scores use the future, as the "
        "paper's "
        "do; causal ones are what a live detector has. OA and BA are overall and balanced "
        "accuracy, "
        "PR precision, RC recall, and FPR the share of an event's normal windows that were "
        "flagged. "
        "There are %zu windows of quiet periods, which no classifier is trained on.",
        study->event_count, g_strv_length(study->windows->features), SS_WARM_UP_WINDOWS,
        study->quiet[SS_CAUSAL]->rows);
    ss_table *summary =
        ss_report_table(study->report, outcome_table("summary", "Means over the events",
                                                     (const char *[]){"method", "z-scores", NULL}));
    ss_report_heading(study->report, "Classifiers");
    ss_report_paragraph(
        study->report,
        "FSA is the feature selection that won the search, and NoF its number of features.");
    for (size_t i = 0; i < study->classifier_count; i++) {
        report_classifier(study, i, summary);
    }
    report_single_features(study);
    report_rules(study, summary);
    report_figures(study);
    return summary;
}

const ss_table *ss_bgp_evaluate(const ss_windows *windows, const ss_classifier *const *classifiers,
                                uint64_t seed, ss_report *report, GError **error) {
    g_auto(bgp_study) study = {windows, classifiers, .event_count = windows->events->len,
                               .key = ss_derive_key(seed, "classifiers"), .report = report};
    if (study.event_count < 2) {
        ss_fail(error, "leaving an event out needs at least two, and the tables hold only %s",
                (char *)windows->events->pdata[0]);
        return NULL;
    }
    for (; *classifiers; classifiers++, study.classifier_count++) {
        if ((*classifiers)->prepare && !(*classifiers)->prepare(error)) {
            return NULL;
        }
    }
    size_t trials = study.classifier_count * study.event_count * SS_SCALING_COUNT;
    return hold_out_events(&study, error) && ss_parallel_for(trials, run_trial, &study, error)
               ? write_parts(&study)
               : NULL;
}
