// Tables 21.2 to 21.5, and Figure 21.4.
#include "evaluation.h"

// `published` holds the paper's overall rows, in percent: all addresses, then active ones.
static const struct {
    const char *key, *label;
    const char *table, *caption;
    double published[2][TPR_COUNT];
} VARIANT_FACTS[VARIANTS] = {
    [PARALLEL] = {"parallel",
                  "parallel",
                  "table-21.2-parallel",
                  "Table 21.2. Bandwidth saved by parallel scans, from location and AS.",
                  {{72.0, 56.5, 37.6, 26.7, 7.3}, {57.6, 43.5, 27.9, 19.4, 5.6}}},
    [SEQUENTIAL] = {"sequential",
                    "sequential",
                    "table-21.4-sequential",
                    "Table 21.4. Bandwidth saved by sequential scans, in the learned order.",
                    {{83.5, 73.0, 57.5, 47.4, 20.8}, {60.9, 50.1, 37.2, 29.2, 12.0}}},
    [UPPER_BOUND] =
        {"upper-bound",
         "upper bound",
         "table-21.3-upper-bound",
         "Table 21.3. Bandwidth saved if each port could see the replies of all the others.",
         {{89.9, 80.4, 65.3, 54.7, 27.5}}},
    [RECEIVED_LAST] = {.key = "sequential-received-last", .label = "sequential, other order"},
    [NO_PRESCAN] = {"sequential-no-prescan", "sequential, no location or AS",
                    .published = {{49.7, 37.1, 25.0, 19.6, 3.5}, {32.9, 25.0, 20.5, 14.2, 3.6}}},
    [STATEFUL] = {"stateful", "stateful sequential",
                  .published = {{83.9, 73.1, 58.2, 47.9, 20.2}, {67.9, 58.0, 45.3, 36.7, 15.0}}},
};

#define PUBLISHED "paper (different data)"

ss_table *add_tpr_table(const evaluation *work, const char *name, const char *caption,
                        const char *const *leading) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)leading);
    g_strv_builder_addv(builder, (const char **)TPR_NAMES);
    g_auto(GStrv) columns = g_strv_builder_end(builder);
    return ss_report_table(work->report, ss_table_new(name, caption, (const char *const *)columns));
}

static void add_overall(ss_table *table, const evaluation *work, variant which, bool active) {
    for (int tpr = 0; tpr < TPR_COUNT; tpr++) {
        const verdict *result = &work->verdicts[which][tpr];
        ss_table_share(table, active ? result->active_overall : result->overall);
    }
}

static void add_published(ss_table *table, variant which, bool active) {
    for (int tpr = 0; tpr < TPR_COUNT; tpr++) {
        ss_table_share(table, VARIANT_FACTS[which].published[active][tpr] / 100);
    }
}

static ss_table *add_comparison(const evaluation *work) {
    ss_table *table = add_tpr_table(
        work, "table-21.5-overall",
        "Table 21.5. Bandwidth saved at each true positive rate, as a mean over the ports. "
        "The paper's data is Censys's of 2019.",
        (const char *[]){"method", "addresses", "results", NULL});
    for (variant which = 0; which < VARIANTS; which++) {
        for (int row = 0; work->chains[which] && row < 4; row++) {
            bool active = row / 2;
            bool published = row % 2;
            if (!published || VARIANT_FACTS[which].published[active][0] > 0) {
                ss_table_text(table, "%s", VARIANT_FACTS[which].label);
                ss_table_text(table, active ? "active only" : "all");
                ss_table_text(table, published ? PUBLISHED : "these");
                published ? add_published(table, which, active)
                          : add_overall(table, work, which, active);
            }
        }
    }
    return table;
}

static void add_by_port(const evaluation *work, variant which) {
    const ss_space *space = work->corpus->space;
    ss_table *table = add_tpr_table(work, VARIANT_FACTS[which].table, VARIANT_FACTS[which].caption,
                                    (const char *[]){"port", NULL});
    for (uint32_t port = 0; port < space->port_count; port++) {
        ss_table_text(table, "%u", space->ports[port]);
        for (int tpr = 0; tpr < TPR_COUNT; tpr++) {
            ss_table_share(table, work->verdicts[which][tpr].savings[port]);
        }
    }
    ss_table_text(table, "overall");
    add_overall(table, work, which, false);
    ss_table_text(table, "overall, " PUBLISHED);
    add_published(table, which, false);
}

static void add_figure(const evaluation *work) {
    ss_plot *plot = ss_report_plot(
        work->report,
        ss_plot_new("figure-21.4-savings", "Figure 21.4. Bandwidth saved by each set of features.",
                    SS_BARS, (ss_axis){"target true positive rate", .names = TPR_NAMES},
                    (ss_axis){"bandwidth saved", .percent = true, .most = 1}));
    for (variant which = 0; which < VARIANTS; which++) {
        double savings[TPR_COUNT];
        for (int tpr = 0; tpr < TPR_COUNT; tpr++) {
            savings[tpr] = work->verdicts[which][tpr].overall;
        }
        if (work->chains[which]) {
            ss_plot_series(plot, VARIANT_FACTS[which].label, NULL, savings, TPR_COUNT);
        }
    }
}

static void add_rows(ss_table *table, const ss_space *space, const char *method, double tpr,
                     const double *savings, double overall) {
    for (uint32_t port = 0; port <= space->port_count; port++) {
        ss_table_text(table, "%s", method);
        port < space->port_count ? ss_table_text(table, "%u", space->ports[port])
                                 : ss_table_text(table, "overall");
        ss_table_text(table, "%g", tpr);
        ss_table_share(table, port < space->port_count ? savings[port] : overall);
    }
}

static void add_long_form(const evaluation *work) {
    ss_table *table = ss_report_data(
        work->report, ss_table_new("savings", "All of these savings, one a row.",
                                   (const char *[]){"method", "port", "tpr", "savings", NULL}));
    for (variant which = 0; which < VARIANTS; which++) {
        g_autofree char *active = g_strconcat(VARIANT_FACTS[which].key, "-active", NULL);
        for (int tpr = 0; work->chains[which] && tpr < TPR_COUNT; tpr++) {
            const verdict *result = &work->verdicts[which][tpr];
            add_rows(table, work->corpus->space, VARIANT_FACTS[which].key, TPRS[tpr],
                     result->savings, result->overall);
            add_rows(table, work->corpus->space, active, TPRS[tpr], result->active_savings,
                     result->active_overall);
        }
    }
}

const ss_table *report_savings(const evaluation *work) {
    const ss_sampling *sampling = &work->dataset->sampling;
    const char *date = ss_corpus_snapshot(work->corpus, 0)->date;
    ss_report_heading(work->report, "Savings by the paper's protocol");
    ss_report_paragraph(work->report,
                        "The sample takes %.3g%% of the addresses with an open port%s%s and %.3g%% "
                        "of the others, weighted back to their true shares. "
                        "60%% of it trains the classifiers. Thresholds come from the other 40%%, "
                        "with its answers in hand, and the training sample is not charged, so a "
                        "live scan saves less than this with the same method.",
                        100 * sampling->active_share, *date ? " on " : "", date,
                        100 * sampling->inactive_share);
    if (!work->dataset->schema->len) {
        ss_report_paragraph(work->report, "No location or AS database covers these addresses, so "
                                          "the classifiers see only reply bits.");
    }
    const ss_table *comparison = add_comparison(work);
    add_figure(work);
    add_by_port(work, PARALLEL);
    add_by_port(work, UPPER_BOUND);
    add_by_port(work, SEQUENTIAL);
    add_long_form(work);
    return comparison;
}
