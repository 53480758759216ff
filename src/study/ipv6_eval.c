#include "smartscan/study/ipv6_eval.h"

#include "ipv6_score.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/ipv6/hunt.h"
#include "smartscan/scan/replay.h"
#include "smartscan/scan/scan.h"

#include <string.h>

static const double TEMPERATURES[] = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3};
enum { HITS, ASES, SUBNETS, MEASURES };

typedef struct {
    const ss_ipv6_eval_options *options;
    answer_key key;
    ss_table *table;
    ss_plot *plots[MEASURES]; // no plot of ASes without their table
} comparison;

// One row of the comparison: a generator, or a file's candidates.
typedef struct {
    const char *name;
    const ss_generator_kind *kind;
    bool closed_loop, spread;
    GArray *fixed;
} contender;

// The scanner's own loop, alias tests included, against the hidden addresses.
static GArray *run_closed_loop(const comparison *work, const ss_generator_kind *kind,
                               const ss_generator_options *generator, GError **error) {
    static const uint16_t PORT = 0;
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(ss_pair6));
    for (guint i = 0; i < work->key.hidden->len; i++) {
        g_array_append_vals(pairs, &(ss_pair6){g_array_index(work->key.hidden, ss_ipv6, i), PORT},
                            1);
    }
    g_autoptr(ss_ranges6) aliased = ss_ranges6_new();
    ss_hunt hunt = {kind, *generator,
                    ss_stand_ins_reserve((uint32_t)generator->budget, (GArray *)generator->seeds),
                    .aliased = aliased};
    g_autoptr(ss_ranges) ranges = ss_stand_ins_ranges(hunt.stand_ins);
    g_autoptr(ss_space) space = ss_space_new(ranges, &PORT, 1);
    space->stand_ins = hunt.stand_ins;
    g_autoptr(ss_pairset) responders = ss_pairset_new(space);
    ss_scan_options options = {
        {.space = space, .seed = generator->seed, .tpr = 1, .method_options = &hunt},
        .method = &SS_HUNT_METHOD};
    g_autoptr(ss_scan) scan = ss_scan_new(&options, error);
    ss_transport *transport = ss_replay_open_generated(responders, pairs);
    GArray *probed = scan && ss_scan_run(scan, transport, &(ss_observer){0}, error)
                         ? g_array_new(FALSE, FALSE, sizeof(ss_ipv6))
                         : NULL;
    for (uint64_t rank = 0; probed && rank < hunt.addresses; rank++) {
        ss_ipv6 address = ss_stand_in_address(hunt.stand_ins, ss_space_address(space, rank));
        g_array_append_val(probed, address);
    }
    transport->close(transport);
    ss_stand_ins_free(hunt.stand_ins);
    return probed;
}

static void add_row(ss_table *table, const candidate_score *score) {
    const double counts[] = {score->candidates, score->hits, score->ases, score->subnets,
                             score->seeds};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        ss_table_number(table, counts[i], 0);
    }
    ss_table_share(table, (score->hits + score->seeds) / (score->candidates + score->seeds));
    ss_table_share(table, score->hits / (score->candidates + score->seeds));
}

#define SCORE_COLUMNS "candidates", "hits", "ASes", "/64s", "seeds", "r_hit", "r_gen", NULL

// Without feedback, a smaller budget is the start of the largest one's list.
static bool add_contender(const comparison *work, contender entry, GError **error) {
    const GArray *budgets = work->options->budgets;
    if (work->options->say) {
        work->options->say(entry.name);
    }
    ss_generator_options generator = work->options->generator;
    generator.spread = entry.spread;
    generator.budget = g_array_index(budgets, uint64_t, budgets->len - 1);
    g_autoptr(GArray) listed = entry.fixed         ? g_array_ref(entry.fixed)
                               : entry.closed_loop ? NULL
                                                   : ss_generate(entry.kind, &generator, error);
    g_autofree double *values = g_new(double, (MEASURES + 1) * (size_t)budgets->len);
    double *x = values + MEASURES * budgets->len;
    for (guint i = 0; i < budgets->len; i++) {
        generator.budget = g_array_index(budgets, uint64_t, i);
        g_autoptr(GArray) probed =
            entry.closed_loop ? run_closed_loop(work, entry.kind, &generator, error) : NULL;
        if (!probed && !listed) {
            return false;
        }
        candidate_score score =
            score_candidates(&work->key, probed ? probed : listed, generator.budget);
        ss_table_text(work->table, "%s", entry.name);
        ss_table_number(work->table, (double)generator.budget, 0);
        add_row(work->table, &score);
        x[i] = (double)generator.budget;
        values[HITS * budgets->len + i] = score.hits;
        values[ASES * budgets->len + i] = score.ases;
        values[SUBNETS * budgets->len + i] = score.subnets;
    }
    for (guint measure = 0; measure < MEASURES; measure++) {
        if (work->plots[measure]) {
            ss_plot_series(work->plots[measure], entry.name, x, values + measure * budgets->len,
                           budgets->len);
        }
    }
    return true;
}

static bool runs(const ss_ipv6_eval_options *options, const char *name) {
    return options->generators ? g_strv_contains((const char *const *)options->generators, name)
                               : options->generator.model || !g_str_equal(name, "6veclm");
}

static bool add_generators(const comparison *work, GError **error) {
    const ss_generator_kind *learner = &SS_GENERATORS[0];
    if (runs(work->options, learner->name) &&
        (!add_contender(work, (contender){"ranked, closed loop", learner, .closed_loop = true},
                        error) ||
         !add_contender(work,
                        (contender){"ranked, closed loop, spread", learner, true, .spread = true},
                        error))) {
        return false;
    }
    for (const ss_generator_kind *kind = SS_GENERATORS; kind->name; kind++) {
        if (runs(work->options, kind->name) &&
            !add_contender(work, (contender){kind->name, .kind = kind}, error)) {
            return false;
        }
    }
    return true;
}

static bool add_outsiders(const comparison *work, GArray *sources, GError **error) {
    for (char **named = work->options->candidates; named && *named; named++) {
        g_auto(GStrv) parts = g_strsplit(*named, "=", 2);
        if (!parts[0] || !*parts[0] || !parts[1]) {
            return ss_fail(error, "--candidates takes NAME=FILE, not '%s'", *named);
        }
        g_autoptr(GArray) listed = candidates_load(parts[1], sources, error);
        if (!listed || !add_contender(work, (contender){parts[0], .fixed = listed}, error)) {
            return false;
        }
    }
    return true;
}

static bool sweep_temperatures(const comparison *work, ss_report *report, GError **error) {
    ss_generator_options generator = work->options->generator;
    generator.budget = g_array_index(work->options->budgets, uint64_t, 0);
    const ss_generator_kind *kind = ss_generator_named("6veclm", error);
    ss_report_heading(report, "6VecLM's temperature");
    ss_table *table =
        ss_report_table(report, ss_table_new("temperatures", "6VecLM at the smallest budget.",
                                             (const char *[]){"temperature", SCORE_COLUMNS}));
    double hits[G_N_ELEMENTS(TEMPERATURES)];
    for (size_t i = 0; i < G_N_ELEMENTS(TEMPERATURES); i++) {
        generator.temperature = TEMPERATURES[i];
        g_autoptr(GArray) listed = kind ? ss_generate(kind, &generator, error) : NULL;
        if (!listed) {
            return false;
        }
        candidate_score score = score_candidates(&work->key, listed, generator.budget);
        ss_table_number(table, TEMPERATURES[i], 3);
        add_row(table, &score);
        hits[i] = score.hits;
    }
    ss_plot *plot = ss_plot_new("temperatures", "6VecLM's hits at each temperature.", SS_LINES,
                                (ss_axis){"temperature", .logarithmic = true},
                                (ss_axis){.label = "hidden addresses found"});
    ss_plot_series(ss_report_plot(report, plot), NULL, TEMPERATURES, hits, G_N_ELEMENTS(hits));
    return true;
}

static void start_report(comparison *work, ss_report *report) {
    static const char *const PLOTS[MEASURES][3] = {
        {"hits", "Hits at each budget.", "hidden addresses found"},
        {"ases", "ASes reached at each budget.", "ASes with a hit"},
        {"subnets", "Subnets reached at each budget.", "/64s with a hit"},
    };
    ss_report_heading(report, "Generators");
    ss_report_paragraph(
        report,
        "There are %u seeds and %u hidden addresses. Seeds use no budget and are no hits. The "
        "paper's r_hit counts them as candidates and as hits, and its r_gen only as candidates. "
        "An address in neither list may well be alive, so these figures compare generators and do "
        "not predict a live scan.",
        work->key.seeds->len, work->key.hidden->len);
    work->table = ss_report_table(
        report, ss_table_new("generators", "What each generator finds within each budget.",
                             (const char *[]){"generator", "budget", SCORE_COLUMNS}));
    for (int i = 0; i < MEASURES; i++) {
        if (i != ASES || work->key.as_prefixes) {
            work->plots[i] = ss_report_plot(
                report, ss_plot_new(PLOTS[i][0], PLOTS[i][1], SS_LINES,
                                    (ss_axis){"budget, in addresses", .logarithmic = true},
                                    (ss_axis){.label = PLOTS[i][2]}));
        }
    }
}

const ss_table *ss_ipv6_evaluate(const ss_ipv6_eval_options *options, GArray *sources,
                                 ss_report *report, GError **error) {
    for (char **name = options->generators; name && *name; name++) {
        if (!g_str_equal(*name, "none") && !ss_generator_named(*name, error)) {
            return NULL;
        }
    }
    g_autoptr(GArray) hidden = ss_ipv6_addresses_load(options->hidden, "hidden", sources, error);
    g_autoptr(GArray) as_prefixes =
        hidden && options->as_table ? as_table_load(options->as_table, sources, error) : NULL;
    if (!hidden || (options->as_table && !as_prefixes)) {
        return NULL;
    }
    comparison work = {options, .key = {options->generator.seeds, hidden, as_prefixes}};
    start_report(&work, report);
    bool ok = add_outsiders(&work, sources, error) && add_generators(&work, error) &&
              (!runs(options, "6veclm") || sweep_temperatures(&work, report, error));
    return ok ? work.table : NULL;
}
