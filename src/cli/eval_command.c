#include "commands.h"
#include "corpus_options.h"
#include "smartscan/study/disturbance.h"
#include "smartscan/study/eval.h"

enum { DEFAULT_RUNS = 3, MOST_RUNS = 1000 };
static const double DEFAULT_LIVE_PAIRS = 1e8;

typedef struct {
    ss_corpus_options corpus;
    ss_eval_options eval;
    const char *folder, *model, *alarms;
    cli_count seed, runs;
    cli_real live_pairs;
    bool shipped_model, quiet;
} eval_settings;

#define AT(member) offsetof(eval_settings, member)

static const cli_option OPTIONS[] = {
    CORPUS_OPTIONS(eval_settings),
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR",
     "Write the tables, figures and report.html here"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the split and the scans (0)"},
    {"subpopulation", 0, OPTION_LIST, AT(eval.subpopulations), "NAME=FILE",
     "Report the coverage of these hosts; repeatable"},
    {"banners", 0, OPTION_LIST, AT(eval.banners), "[PORT=]FILE",
     "ZGrab2 or Censys JSON lines, for the stateful row; repeatable"},
    {"runs", 0, OPTION_COUNT, AT(runs), "N", "Seeds for each live scan (3)"},
    {"live-pairs", 0, OPTION_REAL, AT(live_pairs), "N",
     "Thin a larger space to this many pairs for the live scans (1e8)"},
    {"shipped-model", 0, OPTION_FLAG, AT(shipped_model), NULL,
     "Start adaptive from the shipped model, not from none"},
    {"model", 0, OPTION_TEXT, AT(model), "DIR", "Start adaptive from this bundle"},
    {"split", 0, OPTION_FLAG, AT(eval.writes_split), NULL,
     "Also write the sampled addresses, with their sets and weights"},
    {"bgp-alarms", 0, OPTION_TEXT, AT(alarms), "FILE",
     "Report the networks that had one of these alarms while they were probed"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only the main table and errors"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan eval", "-p PORTS -w UNIVERSE [DATE=][PORT=]RESULTS... -o DIR",
    "Evaluates the scanning methods on results of your own, with every table and figure of \"Smart "
    "Internet Probing\". Sends nothing.\n\n"
    "  smartscan eval -p 80,443 -w nets.txt --mmdb asn.mmdb results.csv -o report"
    "\vFiles whose names hold different dates are separate snapshots.",
    OPTIONS};

static void say_step(const char *step) {
    cli_say("%s", step);
}

static bool choose_model(const eval_settings *settings, GArray *sources, ss_bundle **model,
                         GError **error) {
    if (!settings->model) {
        *model = settings->shipped_model ? NULL : ss_bundle_new("adaptive");
        return true;
    }
    *model = ss_bundle_load(settings->model, sources, error);
    return *model && (g_str_equal(ss_bundle_method(*model), "adaptive") ||
                      ss_fail(error, "%s is not a bundle for adaptive", settings->model));
}

static bool report_alarms(const eval_settings *settings, const ss_corpus *corpus, GArray *sources,
                          ss_report *report, GError **error) {
    g_autoptr(ss_disturbance) disturbance =
        ss_disturbance_of_corpus(corpus, settings->alarms, sources, error);
    g_autofree char *path = g_build_filename(settings->folder, "rescan.txt", NULL);
    g_autoptr(GPtrArray) files = ss_output_files_new();
    ss_output_file *rescan = disturbance ? ss_output_file_open(path, sources, files, error) : NULL;
    if (!rescan || !ss_disturbance_write_networks(disturbance, rescan, error)) {
        return false;
    }
    ss_disturbance_report(disturbance, report);
    if (!settings->quiet) {
        cli_say("%s; see %s", disturbance->summary, path);
    }
    return true;
}

static bool evaluate(eval_settings *settings, char **command_line, GError **error) {
    if (!settings->folder) {
        return ss_fail(error, "name the report's folder with -o; see smartscan eval --help");
    }
    if (settings->runs.given && (settings->runs.value < 1 || settings->runs.value > MOST_RUNS)) {
        return ss_fail(error, "--runs takes a number from 1 to %d", MOST_RUNS);
    }
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(ss_bundle) model = NULL;
    g_autoptr(ss_corpus) corpus = choose_model(settings, sources, &model, error)
                                      ? ss_corpus_load(&settings->corpus, sources, error)
                                      : NULL;
    g_autoptr(ss_report) report =
        corpus ? ss_report_new(settings->folder, "Scan evaluation", command_line,
                               settings->seed.value, sources, error)
               : NULL;
    if (!report || (settings->alarms && !report_alarms(settings, corpus, sources, report, error))) {
        return false;
    }
    if (!settings->quiet && !corpus->geo->has_field[SS_AS_NUMBER] &&
        !corpus->geo->has_field[SS_COUNTRY]) {
        cli_say("no location or AS database covers these addresses, so the paper's methods have "
                "little to go on; give one with --mmdb");
    }
    ss_eval_options *options = &settings->eval;
    options->seed = settings->seed.value;
    options->runs = settings->runs.given ? (unsigned)settings->runs.value : DEFAULT_RUNS;
    options->live_pairs = (uint64_t)MIN(
        0x1p62, settings->live_pairs.given ? settings->live_pairs.value : DEFAULT_LIVE_PAIRS);
    options->adaptive_model = model;
    options->say = settings->quiet ? NULL : say_step;
    const ss_table *main_table = ss_evaluate(corpus, options, sources, report, error);
    if (!main_table || !ss_report_write(report, error)) {
        return false;
    }
    ss_table_print(main_table, stdout);
    if (!settings->quiet) {
        cli_say("wrote %s/report.html", settings->folder);
    }
    return true;
}

static int eval_command(int argc, char **argv, GError **error) {
    g_auto(GStrv) command_line = g_strdupv(argv - 1);
    eval_settings settings = {0};
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &settings.corpus.results, error) &&
              evaluate(&settings, command_line, error);
    cli_settings_clear(&SYNTAX, &settings);
    g_strfreev(settings.corpus.results);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command EVAL_COMMAND = {"eval", "Compare the methods on your own results", &SYNTAX,
                                  .run = eval_command};
