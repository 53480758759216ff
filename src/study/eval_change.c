// Table 21.6 and Figure 21.5: how the snapshots differ, and how the first one's models age.
#include "evaluation.h"

// With SS_NONE, the addresses open on any port.
static ss_mask open_on(const ss_pairset *open, uint32_t block, uint32_t port) {
    if (port != SS_NONE) {
        return ss_pairset_get(open, block, port);
    }
    ss_mask any = SS_MASK_EMPTY;
    for (port = 0; port < open->space->port_count; port++) {
        any = ss_mask_or(any, ss_pairset_get(open, block, port));
    }
    return any;
}

static double mean_new_share(const ss_corpus *corpus, uint32_t port) {
    double sum = 0;
    for (guint i = 1; i < corpus->snapshots->len; i++) {
        double all = 0;
        double fresh = 0;
        for (uint32_t block = 0; block < corpus->space->block_count; block++) {
            ss_mask now = open_on(ss_corpus_snapshot(corpus, i)->open, block, port);
            all += ss_mask_count(now);
            fresh += ss_mask_count(
                ss_mask_minus(now, open_on(ss_corpus_snapshot(corpus, i - 1)->open, block, port)));
        }
        sum += fresh / all;
    }
    return sum / (corpus->snapshots->len - 1);
}

static void add_churn(const evaluation *work) {
    const ss_space *space = work->corpus->space;
    ss_table *table = ss_report_table(
        work->report, ss_table_new("table-21.6-churn",
                                   "Table 21.6. Responders that were absent from the snapshot "
                                   "before, as a mean over the snapshots.",
                                   (const char *[]){"port", "new", NULL}));
    for (uint32_t port = 0; port < space->port_count; port++) {
        ss_table_text(table, "%u", space->ports[port]);
        ss_table_share(table, mean_new_share(work->corpus, port));
    }
    ss_table_text(table, "any");
    ss_table_share(table, mean_new_share(work->corpus, SS_NONE));
    ss_table_text(table, "any, the paper's (different data: Censys, 2019, monthly)");
    ss_table_share(table, 0.197);
}

static void add_drift(const evaluation *work) {
    const char *name = "figure-21.5-drift";
    guint count = work->corpus->snapshots->len;
    g_autofree const char **dates = g_new0(const char *, count + 1);
    g_autofree double *savings = g_new(double, 2 * (size_t)count);
    ss_table *table = ss_table_new(name, "The same as a table.",
                                   (const char *[]){"date", "parallel", "sequential", NULL});
    for (guint i = 0; i < count; i++) {
        const ss_snapshot *snapshot = ss_corpus_snapshot(work->corpus, i);
        ss_sampling sampling = work->dataset->sampling;
        sampling.open = snapshot->open;
        g_autoptr(ss_dataset) dataset = ss_dataset_new(&sampling, work->dataset->schema);
        dates[i] = snapshot->date;
        ss_table_text(table, "%s", snapshot->date);
        for (variant which = PARALLEL; which <= SEQUENTIAL; which++) {
            verdict result;
            judge(work->chains[which], dataset, TPRS[TPR_99], &result);
            savings[which * count + i] = result.overall;
            ss_table_share(table, result.overall);
        }
    }
    ss_plot *plot = ss_plot_new(name,
                                "Figure 21.5. Savings at 99% of the models trained on the first "
                                "snapshot, with thresholds readjusted on each.",
                                SS_LINES, (ss_axis){"snapshot", .names = dates},
                                (ss_axis){"bandwidth saved", .percent = true, .most = 1});
    ss_plot_series(ss_report_plot(work->report, plot), "parallel", NULL, savings, count);
    ss_plot_series(plot, "sequential", NULL, savings + count, count);
    ss_report_table(work->report, table);
}

void report_change(const evaluation *work) {
    if (work->corpus->snapshots->len > 1) {
        ss_report_heading(work->report, "Change over time");
        add_churn(work);
        add_drift(work);
    }
}
