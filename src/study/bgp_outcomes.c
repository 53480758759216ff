#include "bgp_study.h"

#include <math.h>

static const struct {
    const char *name;
    double (*of)(const ss_confusion *confusion);
} MEASURES[] = {{"OA", ss_accuracy}, {"BA", ss_balanced_accuracy},
                {"F1", ss_f1},       {"PR", ss_precision},
                {"RC", ss_recall},   {"FPR", ss_false_alarm_rate}};

enum { DECIMALS = 3 };

double mean_of(const double *values, size_t count) {
    double sum = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        known += !isnan(values[i]);
    }
    return known > 0 ? sum / known : NAN;
}

ss_table *outcome_table(const char *name, const char *caption, const char *const *leading) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)leading);
    for (size_t i = 0; i < G_N_ELEMENTS(MEASURES); i++) {
        g_strv_builder_add(builder, MEASURES[i].name);
    }
    g_strv_builder_add_many(builder, "AUC", "quiet flagged", NULL);
    g_auto(GStrv) columns = g_strv_builder_end(builder);
    return ss_table_new(name, caption, (const char **)columns);
}

void add_outcomes(ss_table *table, const outcome *outcomes, size_t count) {
    g_autofree double *values = g_new(double, count);
    for (size_t measure = 0; measure < G_N_ELEMENTS(MEASURES); measure++) {
        for (size_t i = 0; i < count; i++) {
            values[i] = MEASURES[measure].of(&outcomes[i].event);
        }
        ss_table_number(table, mean_of(values, count), DECIMALS);
    }
    ss_confusion quiet = {0};
    for (size_t i = 0; i < count; i++) {
        values[i] = outcomes[i].auc;
        quiet.counts[false][false] += outcomes[i].quiet.counts[false][false];
        quiet.counts[false][true] += outcomes[i].quiet.counts[false][true];
    }
    ss_table_number(table, mean_of(values, count), DECIMALS);
    ss_table_share(table, ss_false_alarm_rate(&quiet));
}
