#include "call.h"
#include "checks.h"
#include "shared_options.h"
#include "smartscan/study/disturbance.h"
#include "smartscan/study/eval.h"

enum { DEFAULT_RUNS = 3, MOST_RUNS = 1000 };
static const double DEFAULT_LIVE_PAIRS = 1e8;

typedef struct {
    cli_call call;
    ss_corpus_options corpus;
    ss_eval_options eval;
    const char *folder, *model, *alarms;
    cli_count seed, runs;
    cli_real live_pairs;
    bool shipped_model;
} eval_settings;

#define AT(member) offsetof(eval_settings, member)

static const cli_option OPTIONS[] = {
    CORPUS_OPTIONS,
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR",
     "Write the tables, figures and report.html here"},
    {.help = "More:"},
    PARTIAL_CORPUS_OPTIONS,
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
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan eval", "-p PORTS -w UNIVERSE RESULTS... -o DIR",
    "Evaluates the scanning methods on results of your own, with every table and figure of \"Smart "
    "Internet Probing\". Sends nothing.\n\n"
    "  smartscan eval -p 80,443 -w nets.txt --mmdb asn.mmdb results.csv -o report"
    "\v" CORPUS_NOTE
    " Write DATE=FILE to give the date, and PORT=FILE for a list of bare addresses.",
    OPTIONS};

static void say_step(const char *step) {
    cli_say("%s", step);
    progress_line_set("%s", step);
}

static bool choose_model(const eval_settings *settings, ss_bundle **model, GError **error) {
    if (!settings->model) {
        *model = settings->shipped_model ? NULL : ss_bundle_new("adaptive");
        return true;
    }
    *model = ss_bundle_load(settings->model, settings->call.sources, error);
    return *model && (g_str_equal(ss_bundle_method(*model), "adaptive") ||
                      ss_fail(error, "%s is not a bundle for adaptive", settings->model));
}

static bool report_alarms(const eval_settings *settings, const ss_corpus *corpus, ss_report *report,
                          GError **error) {
    g_autoptr(ss_disturbance) disturbance =
        ss_disturbance_of_corpus(corpus, settings->alarms, settings->call.sources, error);
    g_autofree char *path = g_build_filename(settings->folder, "rescan.txt", NULL);
    ss_output_file *rescan = disturbance ? cli_open_output(&settings->call, path, error) : NULL;
    if (!rescan || !ss_disturbance_write_networks(disturbance, rescan, error)) {
        return false;
    }
    ss_disturbance_report(disturbance, report);
    cli_note(&settings->call, "%s; see %s", disturbance->summary, path);
    return true;
}

static bool evaluate(void *context, GError **error) {
    eval_settings *settings = context;
    const cli_call *call = &settings->call;
    settings->corpus.results = call->arguments;
    if (!settings->folder) {
        return ss_fail(error, "name the report's folder with -o; see smartscan eval --help");
    }
    if (!check_count(settings->runs, "--runs", 1, MOST_RUNS, error)) {
        return false;
    }
    GArray *sources = call->sources;
    g_autoptr(ss_bundle) model = NULL;
    g_autoptr(ss_corpus) corpus = choose_model(settings, &model, error)
                                      ? ss_corpus_load(&settings->corpus, sources, error)
                                      : NULL;
    g_autoptr(ss_report) report =
        corpus ? ss_report_new(settings->folder, "Scan evaluation", call->command_line,
                               settings->seed.value, sources, error)
               : NULL;
    if (!report || (settings->alarms && !report_alarms(settings, corpus, report, error))) {
        return false;
    }
    if (!corpus->geo->has_field[SS_AS_NUMBER] && !corpus->geo->has_field[SS_COUNTRY]) {
        cli_note(call,
                 "no location or AS database covers these addresses, so the paper's methods have "
                 "little to go on; give one with --mmdb");
    }
    ss_eval_options *options = &settings->eval;
    options->seed = settings->seed.value;
    options->runs = (unsigned)count_or(settings->runs, DEFAULT_RUNS);
    options->live_pairs = (uint64_t)MIN(
        0x1p62, settings->live_pairs.given ? settings->live_pairs.value : DEFAULT_LIVE_PAIRS);
    options->adaptive_model = model;
    options->say = call->quiet ? NULL : say_step;
    const ss_table *main_table = ss_evaluate(corpus, options, sources, report, error);
    return main_table && cli_finish_report(call, report, settings->folder, main_table, error);
}

static int eval_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, evaluate, &(eval_settings){0}, argc, argv, error);
}

const cli_command EVAL_COMMAND = {"eval", "Compare the methods on your own results", &SYNTAX,
                                  .run = eval_command};
