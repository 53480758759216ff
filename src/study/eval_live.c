// Replays of whole scans, certified as on the wire, and whom their skipping leaves out.
#include "evaluation.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/sort.h"
#include "smartscan/scan/replay.h"
#include "smartscan/scan/scan.h"

#include <math.h>

static const ss_method METHODS[] = {
    {"adaptive", ss_adaptive_new, true},
    {"sequential", ss_sequential_new, false},
    {"parallel", ss_parallel_new, false},
    {"densest prefixes first", ss_densest_first_new, false},
    {"random order", ss_random_order_new, false},
};
enum { METHOD_COUNT = G_N_ELEMENTS(METHODS), LEARNING_METHODS = 3, LARGEST_SHOWN = 25 };

typedef struct {
    const evaluation *work;
    ss_space *space;
    ss_pairset *open;
    ss_geo *geo;
    double *probed, *recall;                // by method, TPR and run
    double *by_place[LEARNING_METHODS + 1]; // found by each method's first run at 95%; then all
} live_scans;

typedef struct {
    double mean, least, most;
} spread;

// Whole /16s keep the neighbourhoods that adaptive learns from.
static void thin(live_scans *live) {
    const ss_corpus *corpus = live->work->corpus;
    const ss_space *whole = corpus->space;
    double share = (double)live->work->options->live_pairs / (double)whole->pair_count;
    g_autoptr(ss_ranges) chosen = ss_ranges_new();
    for (uint32_t slash16 = 0; slash16 < 65536; slash16++) {
        if (slash16 == whole->prefixes[0] >> 8 ||
            ss_uniform(live->work->options->seed, slash16) < share) {
            ss_ranges_add(chosen, ss_range_of_prefix(slash16 << 16, 16));
        }
    }
    ss_ranges_normalize(chosen);
    g_autoptr(ss_ranges) ranges = ss_ranges_intersect(whole->ranges, chosen);
    live->space = ss_space_new(ranges, whole->ports, whole->port_count);
    live->open = ss_pairset_new(live->space);
    live->geo = ss_geo_new();
    for (guint i = 0; i < corpus->geo->segments->len; i++) {
        const ss_segment *segment = ss_geo_segment(corpus->geo, i);
        for (uint32_t slash16 = segment->range.first >> 16; slash16 <= segment->range.last >> 16;
             slash16++) {
            ss_range piece = {MAX(segment->range.first, slash16 << 16),
                              MIN(segment->range.last, slash16 << 16 | 65535)};
            if (ss_space_block(live->space, piece.first) != SS_NONE) {
                ss_geo_append(live->geo, piece, corpus->geo->places->pdata[segment->place]);
            }
        }
    }
    for (uint32_t block = 0, source = 0; block < live->space->block_count; block++) {
        while (whole->prefixes[source] != live->space->prefixes[block]) {
            source++;
        }
        for (uint32_t port = 0; port < whole->port_count; port++) {
            ss_pairset_add(live->open, block, port,
                           ss_pairset_get(ss_corpus_snapshot(corpus, 0)->open, source, port));
        }
    }
}

static double *count_by_place(const ss_geo *geo, const ss_pairset *pairs) {
    const ss_space *space = pairs->space;
    double *counts = g_new0(double, geo->places->len);
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; block < space->block_count; block++) {
            ss_mask members = ss_pairset_get(pairs, block, port);
            SS_MASK_FOR_EACH(bit, members) {
                counts[ss_geo_place_of(geo, space->prefixes[block] << 8 | bit)]++;
            }
        }
    }
    return counts;
}

static bool run_scan(void *context, size_t index, GError **error) {
    live_scans *live = context;
    const ss_eval_options *settings = live->work->options;
    size_t run = index % settings->runs;
    size_t tpr = index / settings->runs % TPR_COUNT;
    size_t method = index / settings->runs / TPR_COUNT;
    uint64_t seed = ss_hash(settings->seed, run);
    ss_scan_options options = {
        .plan = {.space = live->space,
                 .geo = live->geo,
                 .seed = seed,
                 .tpr = TPRS[tpr],
                 .bundle = METHODS[method].adapts ? settings->adaptive_model : NULL},
        .method = &METHODS[method],
        .control_key = ss_derive_key(seed, "control")};
    g_autoptr(ss_scan) scan = ss_scan_new(&options, error);
    ss_transport *transport = ss_replay_open(live->open);
    bool ok = scan && ss_scan_run(scan, transport, &(ss_observer){0}, error);
    if (ok) {
        live->probed[index] = (double)transport->traffic.packets / (double)live->space->pair_count;
        live->recall[index] = (double)ss_scan_found(scan)->total / (double)live->open->total;
    }
    if (ok && !run && tpr == TPR_95 && method < LEARNING_METHODS) {
        live->by_place[method] = count_by_place(live->geo, ss_scan_found(scan));
    }
    transport->close(transport);
    return ok;
}

static spread spread_of(const double *values, size_t count) {
    spread result = {0, INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        result = (spread){result.mean + values[i] / (double)count, fmin(result.least, values[i]),
                          fmax(result.most, values[i])};
    }
    return result;
}

static void add_results(const live_scans *live) {
    size_t runs = live->work->options->runs;
    ss_report *report = live->work->report;
    ss_plot *plot = ss_report_plot(
        report,
        ss_plot_new("live-scans",
                    "Recall against probes in live scans, at each target; bars span the seeds.",
                    SS_LINES, (ss_axis){"pairs probed", .percent = true, .most = 1},
                    (ss_axis){"responders found", .percent = true}));
    ss_table *table = ss_report_table(
        report,
        ss_table_new("live-scans", "Live scans: mean, least and most over the seeds.",
                     (const char *[]){"method", "tpr", "probed", "probed least", "probed most",
                                      "recall", "recall least", "recall most", NULL}));
    for (size_t method = 0; method < METHOD_COUNT; method++) {
        double points[4][TPR_COUNT];
        for (size_t tpr = 0; tpr < TPR_COUNT; tpr++) {
            size_t first = (method * TPR_COUNT + tpr) * runs;
            spread both[] = {spread_of(live->probed + first, runs),
                             spread_of(live->recall + first, runs)};
            ss_table_text(table, "%s", METHODS[method].name);
            ss_table_text(table, "%g", TPRS[tpr]);
            for (size_t i = 0; i < 2; i++) {
                ss_table_share(table, both[i].mean);
                ss_table_share(table, both[i].least);
                ss_table_share(table, both[i].most);
                points[i][tpr] = both[i].mean;
            }
            points[2][tpr] = both[1].least;
            points[3][tpr] = both[1].most;
        }
        ss_plot_series(plot, METHODS[method].name, points[0], points[1], TPR_COUNT);
        ss_plot_spread(plot, points[2], points[3]);
    }
}

// Places that share the field's value are added to the first of them. Returns those, largest first.
static GArray *group_places(const live_scans *live, ss_geo_field field, double **sums) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t place = 0; place < live->geo->places->len; place++) {
        const char *value = ((const ss_place *)live->geo->places->pdata[place])->values[field];
        if (live->by_place[LEARNING_METHODS][place] == 0) {
            continue;
        }
        if (!g_hash_table_contains(firsts, value)) {
            g_hash_table_insert(firsts, (void *)value, GUINT_TO_POINTER(place));
            g_array_append_val(groups, place);
        }
        for (size_t i = 0; i <= LEARNING_METHODS; i++) {
            sums[i][GPOINTER_TO_UINT(g_hash_table_lookup(firsts, value))] +=
                live->by_place[i][place];
        }
    }
    ss_sort_by_falling_weight((uint32_t *)groups->data, groups->len, sums[LEARNING_METHODS]);
    return groups;
}

static void add_recall_by(const live_scans *live, ss_geo_field field, const char *what,
                          const char *name) {
    g_autofree double *storage =
        g_new0(double, (LEARNING_METHODS + 1) * (size_t)live->geo->places->len);
    double *sums[LEARNING_METHODS + 1];
    for (size_t i = 0; i <= LEARNING_METHODS; i++) {
        sums[i] = storage + i * live->geo->places->len;
    }
    g_autoptr(GArray) groups = group_places(live, field, sums);
    const char *const columns[] = {
        what, "responders", METHODS[0].name, METHODS[1].name, METHODS[2].name, NULL};
    for (int whole = 0; whole < 2; whole++) {
        g_autofree char *file = g_strconcat(name, whole ? "" : "-largest", NULL);
        g_autofree char *caption = whole
                                       ? g_strdup_printf("The same for every %s.", what)
                                       : g_strdup_printf("Recall by %s at a target of 95%%, first "
                                                         "seed: up to %d with the most responders.",
                                                         what, LARGEST_SHOWN);
        ss_table *table = (whole ? ss_report_data : ss_report_table)(
            live->work->report, ss_table_new(file, caption, columns));
        for (guint row = 0; row < (whole ? groups->len : MIN(groups->len, LARGEST_SHOWN)); row++) {
            uint32_t first = g_array_index(groups, uint32_t, row);
            const char *const *values = ((const ss_place *)live->geo->places->pdata[first])->values;
            if (field == SS_AS_NUMBER && values[field]) {
                ss_table_text(table, "%s (AS%s)",
                              values[SS_AS_NAME] ? values[SS_AS_NAME] : "no name", values[field]);
            } else {
                ss_table_text(table, "%s", values[field] ? values[field] : "unknown");
            }
            ss_table_number(table, sums[LEARNING_METHODS][first], 0);
            for (size_t method = 0; method < LEARNING_METHODS; method++) {
                ss_table_share(table, sums[method][first] / sums[LEARNING_METHODS][first]);
            }
        }
    }
}

bool report_live_scans(const evaluation *work, GError **error) {
    const ss_eval_options *options = work->options;
    size_t count = (size_t)METHOD_COUNT * TPR_COUNT * options->runs;
    g_autofree double *probed = g_new(double, count);
    g_autofree double *recall = g_new(double, count);
    live_scans live = {work, .probed = probed, .recall = recall};
    thin(&live);
    live.by_place[LEARNING_METHODS] = count_by_place(live.geo, live.open);
    bool ok = ss_parallel_for(count, run_scan, &live, error);
    if (ok) {
        const ss_bundle *model = options->adaptive_model;
        ss_report_heading(work->report, "Live scans");
        ss_report_paragraph(
            work->report,
            "Each scan is replayed with %u seeds over %.3g%% of the addresses. It has no "
            "hindsight, and its training and control samples are charged. adaptive starts from %s.",
            options->runs,
            100 * (double)live.space->pair_count / (double)work->corpus->space->pair_count,
            !model        ? "the shipped model"
            : model->path ? "the given model"
                          : "no model");
        add_results(&live);
        ss_report_heading(work->report, "Whom the skipping leaves out");
        add_recall_by(&live, SS_AS_NUMBER, "AS", "recall-by-as");
        add_recall_by(&live, SS_COUNTRY, "country", "recall-by-country");
    }
    for (size_t i = 0; i <= LEARNING_METHODS; i++) {
        g_free(live.by_place[i]);
    }
    ss_geo_free(live.geo);
    ss_pairset_free(live.open);
    ss_space_free(live.space);
    return ok;
}
