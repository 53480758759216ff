// Table 21.1, Figure 21.3 and Table 21.7, and the split behind them.
#include "evaluation.h"

#include "smartscan/base/address.h"

#include <math.h>
#include <string.h>

static void add_sections(const evaluation *work) {
    const ss_dataset *dataset = work->dataset;
    ss_table *table = ss_report_table(
        work->report, ss_table_new("table-21.1-features",
                                   "Table 21.1. Features from each section, and how often each "
                                   "port is open on an active address.",
                                   (const char *[]){"section", "features", "frequency", NULL}));
    for (int of_as = 0; of_as < 2; of_as++) {
        unsigned count = 0;
        for (guint i = 0; i < dataset->schema->len; i++) {
            count +=
                (g_array_index(dataset->schema, ss_geo_feature, i).field >= SS_AS_NUMBER) == of_as;
        }
        ss_table_text(table, of_as ? "ownership (AS)" : "location");
        ss_table_number(table, count, 0);
        ss_table_share(table, NAN);
    }
    double active = 0;
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        active += example->open_ports ? example->training + example->held_out : 0;
    }
    for (uint32_t port = 0; port < dataset->space->port_count; port++) {
        unsigned count = 1;
        for (guint i = 0; work->banners && i < work->banners->ports->len; i++) {
            count += g_array_index(work->banners->ports, uint32_t, i) == port;
        }
        ss_table_text(table, "port %u", dataset->space->ports[port]);
        ss_table_number(table, count, 0);
        ss_table_share(table, ss_dataset_positives(dataset, port) / active);
    }
}

static void add_importance(const evaluation *work, const uint32_t *order, const char *name,
                           const char *caption) {
    const ss_space *space = work->corpus->space;
    size_t count = space->port_count;
    g_auto(GStrv) names = g_new0(char *, count + 2);
    g_autofree double *cells = g_new(double, count *count);
    names[0] = g_strdup("from port");
    for (size_t row = 0; row < count; row++) {
        names[row + 1] = g_strdup_printf("%u", space->ports[order[row]]);
        for (size_t column = 0; column < count; column++) {
            cells[row * count + column] = work->importance[order[row] * count + order[column]];
        }
    }
    const char *const *ports = (const char *const *)names + 1;
    ss_plot *plot =
        ss_plot_new(name, caption, SS_HEAT_MAP, (ss_axis){"predicted port", .names = ports},
                    (ss_axis){"port used as a feature", .names = ports});
    ss_plot_cells(ss_report_plot(work->report, plot), "share of importance", cells, count, count);
    ss_table *table = ss_report_data(
        work->report, ss_table_new(name, "The same as a table.", (const char *const *)names));
    for (size_t row = 0; row < count; row++) {
        ss_table_text(table, "%s", ports[row]);
        for (size_t column = 0; column < count; column++) {
            ss_table_share(table, cells[row * count + column]);
        }
    }
}

void report_ports(const evaluation *work) {
    ss_report_heading(work->report, "Features and the order of the ports");
    add_sections(work);
    add_importance(work, work->orders[SS_MOST_GIVEN_FIRST], "figure-21.3-given-first",
                   "Figure 21.3. What each port contributes to the others' models, in the order "
                   "that sequential uses: most given first. The diagonal is location and AS.");
    add_importance(work, work->orders[SS_MOST_RECEIVED_LAST], "figure-21.3-received-last",
                   "Figure 21.3 in the other order: the ports that receive most go last.");
}

static void add_coverage(ss_table *table, const evaluation *work, const char *named,
                         const ss_pairset *members) {
    ss_sampling sampling = work->dataset->sampling;
    sampling.wanted = members;
    g_autoptr(ss_dataset) dataset = ss_dataset_new(&sampling, work->dataset->schema);
    for (variant which = PARALLEL; which <= SEQUENTIAL; which++) {
        double shares[TPR_COUNT][SS_CHAIN_PORTS];
        for (int tpr = 0; tpr < TPR_COUNT; tpr++) {
            coverage(work->chains[which], dataset, &work->verdicts[which][tpr], shares[tpr]);
        }
        for (uint32_t port = 0; port < dataset->space->port_count; port++) {
            if (!members->counts[port]) {
                continue;
            }
            ss_table_text(table, "%.*s", (int)strcspn(named, "="), named);
            ss_table_text(table, "%u", dataset->space->ports[port]);
            ss_table_number(table, (double)members->counts[port], 0);
            ss_table_text(table, which == PARALLEL ? "parallel" : "sequential");
            for (int tpr = 0; tpr < TPR_COUNT; tpr++) {
                ss_table_share(table, shares[tpr][port]);
            }
        }
    }
}

void report_subpopulations(const evaluation *work, const GPtrArray *members) {
    if (!members->len) {
        return;
    }
    ss_report_heading(work->report, "Subpopulations");
    ss_table *table = add_tpr_table(
        work, "table-21.7-coverage",
        "Table 21.7. The share of each subpopulation's test hosts found at each target.",
        (const char *[]){"subpopulation", "port", "hosts", "method", NULL});
    for (guint i = 0; i < members->len; i++) {
        add_coverage(table, work, work->options->subpopulations[i], members->pdata[i]);
    }
}

typedef struct {
    ss_table *table;
    const ss_space *space;
} split_writer;

static void add_addresses(void *context, uint32_t block, ss_mask addresses,
                          const ss_example *example) {
    const split_writer *writer = context;
    SS_MASK_FOR_EACH(bit, addresses) {
        char text[SS_ADDRESS_TEXT];
        ss_address_format(text, writer->space->prefixes[block] << 8 | bit);
        ss_table_text(writer->table, "%s", text);
        ss_table_text(writer->table, example->held_out > 0 ? "test" : "training");
        ss_table_number(writer->table, example->training + example->held_out, 4);
    }
}

void report_split(const evaluation *work) {
    ss_table *table = ss_report_data(
        work->report, ss_table_new("split", "The sampled addresses.",
                                   (const char *[]){"saddr", "set", "weight", NULL}));
    ss_sampling_visit(&work->dataset->sampling, add_addresses,
                      &(split_writer){table, work->corpus->space});
}
