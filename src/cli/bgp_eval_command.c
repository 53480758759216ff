#include "bgp_windows_options.h"
#include "call.h"
#include "smartscan/study/bgp_eval.h"

typedef struct {
    cli_call call;
    ss_windows_options windows;
    const char *folder;
    char **classifiers;
    cli_count seed;
} eval_settings;

#define AT(member) offsetof(eval_settings, member)

static const cli_option OPTIONS[] = {
    WINDOWS_OPTIONS,
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR",
     "Write the tables, figures and report.html here"},
    {"classifier", 0, OPTION_LIST, AT(classifiers), "NAME",
     "nb, dt, rf, svm or mlp; repeatable (default: all)"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the trees and the MLP (0)"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp eval", "TABLE... [--events FILE] -o DIR",
    "Scores the classifiers and the untrained detector on each event in turn, after training on "
    "the others.\n\n"
    "  smartscan bgp eval --events events.csv ttnet.csv indosat.csv -o report" WINDOWS_HELP,
    OPTIONS};

static bool choose_classifiers(char **names, const ss_classifier **chosen, GError **error) {
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (; names && *names; names++) {
        const ss_classifier *classifier = ss_classifier_find(*names, error);
        if (!classifier) {
            return false;
        }
        g_ptr_array_add(wanted, (void *)classifier);
    }
    for (size_t i = 0; i < SS_CLASSIFIER_COUNT; i++) {
        if (wanted->len == 0 || g_ptr_array_find(wanted, SS_CLASSIFIERS[i], NULL)) {
            *chosen++ = SS_CLASSIFIERS[i];
        }
    }
    return true;
}

static bool evaluate(void *context, GError **error) {
    eval_settings *settings = context;
    const cli_call *call = &settings->call;
    settings->windows.tables = call->arguments;
    if (!settings->folder) {
        return ss_fail(error, "name the report's folder with -o; see smartscan bgp eval --help");
    }
    const ss_classifier *classifiers[SS_CLASSIFIER_COUNT + 1] = {0};
    GArray *sources = call->sources;
    g_autoptr(ss_windows) windows = choose_classifiers(settings->classifiers, classifiers, error)
                                        ? ss_windows_load(&settings->windows, sources, error)
                                        : NULL;
    uint64_t seed = settings->seed.value;
    g_autoptr(ss_report) report = windows ? ss_report_new(settings->folder, "BGP anomaly detection",
                                                          call->command_line, seed, sources, error)
                                          : NULL;
    progress_line_set("training and scoring the classifiers");
    const ss_table *summary =
        report ? ss_bgp_evaluate(windows, classifiers, seed, report, error) : NULL;
    return summary && cli_finish_report(call, report, settings->folder, summary, error);
}

static int bgp_eval_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, evaluate, &(eval_settings){0}, argc, argv, error);
}

const cli_command BGP_EVAL_COMMAND = {"eval",
                                      "Compare the classifiers and the detector on known events",
                                      &SYNTAX, .run = bgp_eval_command};
