// The untrained rules. The detector's settings are also chosen as a classifier's would be.
#include "bgp_scaling.h"
#include "bgp_study.h"

#include "smartscan/bgp/detector_rule.h"

#include <math.h>

static const double Z_THRESHOLD = 6, QUIET_BUDGET = 0.1;

// Strictest first, which wins a tie.
static const double THRESHOLDS[] = {9, 6, 4}, FLOORS[] = {1e-3, 1e-4};
static const unsigned QUORUMS[] = {4, 3, 2};
enum { CANDIDATES = G_N_ELEMENTS(THRESHOLDS) * G_N_ELEMENTS(FLOORS) * G_N_ELEMENTS(QUORUMS) };

static ss_rule_settings candidate(size_t index) {
    size_t rest = index / G_N_ELEMENTS(FLOORS);
    return (ss_rule_settings){THRESHOLDS[rest / G_N_ELEMENTS(QUORUMS)],
                              QUORUMS[rest % G_N_ELEMENTS(QUORUMS)],
                              FLOORS[index % G_N_ELEMENTS(FLOORS)]};
}

static void run_z_rule(const ss_samples *raw, ss_confusion *confusion, GArray *scores) {
    z_scale scales[SS_MOST_COLUMNS];
    for (size_t column = 0; column < raw->columns; column++) {
        scales[column] = z_scale_of(raw, column, SS_WARM_UP_WINDOWS);
    }
    for (size_t row = SS_WARM_UP_WINDOWS; row < raw->rows; row++) {
        double largest = 0;
        for (size_t column = 0; column < raw->columns; column++) {
            largest =
                fmax(largest, fabs(z_score(scales[column], ss_samples_row(raw, row)[column])));
        }
        confusion->counts[raw->labels[row]][largest > Z_THRESHOLD]++;
        g_array_append_val(scores, largest);
    }
}

static void run_detector(const ss_samples *raw, ss_rule_settings settings, ss_confusion *confusion,
                         GArray *scores) {
    g_autoptr(ss_rule) rule = ss_rule_new(raw->columns, settings);
    for (size_t row = 0; row < raw->rows; row++) {
        ss_detection found = ss_rule_step(rule, ss_samples_row(raw, row));
        if (row >= SS_WARM_UP_WINDOWS) {
            confusion->counts[raw->labels[row]][found.alarm]++;
            g_array_append_val(scores, found.score);
        }
    }
}

// By event. The quiet periods are dealt out among the events, to be held out with them. NULL
// settings mean the z-score rule.
static outcome *run_rule(const bgp_study *study, const ss_rule_settings *settings) {
    outcome *outcomes = g_new0(outcome, study->event_count);
    for (size_t event = 0; event < study->event_count; event++) {
        g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
        g_autoptr(GArray) unused = g_array_new(FALSE, FALSE, sizeof(double));
        for (size_t i = 0, periods = 0; i < study->windows->series->len; i++) {
            const ss_series *series = study->windows->series->pdata[i];
            bool quiet = series->event == SS_QUIET;
            if ((quiet ? periods++ % study->event_count : (size_t)series->event) != event) {
                continue;
            }
            ss_confusion *confusion = quiet ? &outcomes[event].quiet : &outcomes[event].event;
            if (settings) {
                run_detector(series->raw, *settings, confusion, quiet ? unused : scores);
            } else {
                run_z_rule(series->raw, confusion, quiet ? unused : scores);
            }
        }
        outcomes[event].auc =
            ss_roc(&g_array_index(scores, double, 0),
                   study->holdouts[SS_CAUSAL][event].test->labels, scores->len, NULL, NULL);
    }
    return outcomes;
}

// Balanced accuracy on the other events; over the budget of false alarms, less than any of those.
static double merit_without(const outcome *outcomes, size_t count, size_t left_out) {
    g_autofree double *accuracies = g_new(double, count);
    ss_confusion quiet = {0};
    for (size_t i = 0; i < count; i++) {
        accuracies[i] = i == left_out ? NAN : ss_balanced_accuracy(&outcomes[i].event);
        for (int alarm = 0; i != left_out && alarm < 2; alarm++) {
            quiet.counts[false][alarm] += outcomes[i].quiet.counts[false][alarm];
        }
    }
    double flagged = ss_false_alarm_rate(&quiet);
    return flagged >= QUIET_BUDGET ? -flagged : mean_of(accuracies, count);
}

typedef struct {
    const bgp_study *study;
    ss_table *summary, *details;
} rule_tables;

// `choices` has the candidate for each event, or is NULL.
static void add_rule(const rule_tables *tables, const char *name, const outcome *outcomes,
                     const size_t *choices, const ss_rule_settings *fixed) {
    ss_table_text(tables->summary, "%s", name);
    ss_table_text(tables->summary, "causal");
    add_outcomes(tables->summary, outcomes, tables->study->event_count);
    for (size_t event = 0; event < tables->study->event_count; event++) {
        ss_table_text(tables->details, "%s", name);
        ss_table_text(tables->details, "%s", (char *)tables->study->windows->events->pdata[event]);
        if (choices || fixed) {
            ss_rule_settings settings = choices ? candidate(choices[event]) : *fixed;
            ss_table_text(tables->details, "threshold=%g quorum=%u floor=%g", settings.threshold,
                          settings.quorum, settings.floor);
        } else {
            ss_table_text(tables->details, "threshold=%g", Z_THRESHOLD);
        }
        add_outcomes(tables->details, &outcomes[event], 1);
    }
}

static void add_held_out_detector(const rule_tables *tables) {
    size_t count = tables->study->event_count;
    g_autofree outcome *chosen = g_new0(outcome, count);
    g_autofree size_t *choices = g_new0(size_t, count);
    g_autofree double *merits = g_new0(double, count);
    for (size_t index = 0; index < CANDIDATES; index++) {
        ss_rule_settings settings = candidate(index);
        g_autofree outcome *outcomes = run_rule(tables->study, &settings);
        for (size_t event = 0; event < count; event++) {
            double merit = merit_without(outcomes, count, event);
            if (index == 0 || merit > merits[event]) {
                merits[event] = merit;
                choices[event] = index;
                chosen[event] = outcomes[event];
            }
        }
    }
    add_rule(tables, "detector, held out", chosen, choices, NULL);
}

void report_rules(const bgp_study *study, ss_table *summary) {
    ss_report_heading(study->report, "Untrained rules");
    ss_report_paragraph(
        study->report,
        "The z-score rule alarms when any feature is over %g standard deviations from its mean in "
        "the first %d windows. The detector is that of bgp detect. Held out, it gets the best of "
        "%d "
        "settings on the other events, among those that flag under %g%% of the quiet windows. "
        "Each quiet period is held out with one event, and counts in that event's row.",
        Z_THRESHOLD, SS_WARM_UP_WINDOWS, CANDIDATES, 100 * QUIET_BUDGET);
    ss_table *details = outcome_table("rules", "The untrained rules on each event",
                                      (const char *[]){"method", "event", "settings", NULL});
    rule_tables tables = {study, summary, ss_report_table(study->report, details)};
    g_autofree outcome *plain = run_rule(study, NULL);
    add_rule(&tables, "z-score rule", plain, NULL, NULL);
    g_autofree outcome *shipped = run_rule(study, &SS_DEFAULT_RULE);
    add_rule(&tables, "detector, as shipped", shipped, NULL, &SS_DEFAULT_RULE);
    add_held_out_detector(&tables);
}
