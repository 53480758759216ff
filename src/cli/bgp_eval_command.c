#include "bgp_windows_options.h"
#include "commands.h"
#include "smartscan/study/bgp_eval.h"

typedef struct {
    ss_windows_options windows;
    const char *folder;
    char **classifiers;
    cli_count seed;
    bool quiet;
} eval_settings;

#define AT(member) offsetof(eval_settings, member)

static const cli_option OPTIONS[] = {
    WINDOWS_OPTIONS(eval_settings),
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR",
     "Write the tables, figures and report.html here"},
    {"classifier", 0, OPTION_LIST, AT(classifiers), "NAME",
     "nb, dt, rf, svm or mlp; repeatable (all)"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the trees and the MLP (0)"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only the main table and errors"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp eval", "TABLE... [--events FILE] -o DIR",
    "Scores the classifiers and the untrained detector on each event in turn, after training on "
    "the "
    "others.\n\n"
    "  smartscan bgp eval --events events.csv ttnet.csv indosat.csv tm.csv -o report" WINDOWS_HELP,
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

static bool evaluate(const eval_settings *settings, char **command_line, GError **error) {
    if (!settings->folder) {
        return ss_fail(error, "name the report's folder with -o; see smartscan bgp eval --help");
    }
    const ss_classifier *classifiers[SS_CLASSIFIER_COUNT + 1] = {0};
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(ss_windows) windows = choose_classifiers(settings->classifiers, classifiers, error)
                                        ? ss_windows_load(&settings->windows, sources, error)
                                        : NULL;
    uint64_t seed = settings->seed.value;
    g_autoptr(ss_report) report = windows ? ss_report_new(settings->folder, "BGP anomaly detection",
                                                          command_line, seed, sources, error)
                                          : NULL;
    const ss_table *summary =
        report ? ss_bgp_evaluate(windows, classifiers, seed, report, error) : NULL;
    if (!summary || !ss_report_write(report, error)) {
        return false;
    }
    ss_table_print(summary, stdout);
    if (!settings->quiet) {
        cli_say("wrote %s/report.html on %u events", settings->folder, windows->events->len);
    }
    return true;
}

static int bgp_eval_command(int argc, char **argv, GError **error) {
    g_auto(GStrv) command_line = g_strdupv(argv - 2);
    eval_settings settings = {0};
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &settings.windows.tables, error) &&
              evaluate(&settings, command_line, error);
    cli_settings_clear(&SYNTAX, &settings);
    g_strfreev(settings.windows.tables);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command BGP_EVAL_COMMAND = {"eval",
                                      "Compare the classifiers and the detector on known events",
                                      &SYNTAX, .run = bgp_eval_command};
