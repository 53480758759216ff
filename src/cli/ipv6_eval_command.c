#include "commands.h"
#include "seed_options.h"
#include "smartscan/study/ipv6_eval.h"

typedef struct {
    seed_settings common;
    ss_ipv6_eval_options eval;
    const char *budgets, *folder;
    bool quiet;
} eval_settings;

#define AT(member) offsetof(eval_settings, member)

static const cli_option OPTIONS[] = {
    SEED_OPTIONS(eval_settings),
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR",
     "Write the tables, figures and report.html here"},
    {"budgets", 'n', OPTION_TEXT, AT(budgets), "N,...",
     "Rising numbers of candidates (1e4,5e4,2e5,1e6)"},
    {"generator", 0, OPTION_LIST, AT(eval.generators), "NAME",
     "Run only these, or none; repeatable (default: ranked, 6gen and, with --model, 6veclm)"},
    {"candidates", 0, OPTION_LIST, AT(eval.candidates), "NAME=FILE",
     "Also score another generator's output, best first; repeatable"},
    {"asn", 0, OPTION_TEXT, AT(eval.as_table), "FILE",
     "Rows of prefix,asn, to count the ASes reached"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only the main table and errors"},
    {0},
};

static const cli_syntax SYNTAX = {"smartscan ipv6 eval", "--seeds FILE HIDDEN -o DIR",
                                  "Compares generators by the addresses of HIDDEN that they find "
                                  "from the seeds. Sends nothing.\n\n"
                                  "  smartscan ipv6 eval --seeds seeds.txt hidden.txt -o report",
                                  OPTIONS};

static void say_step(const char *name) {
    cli_say("scoring %s", name);
}

static GArray *parse_budgets(const char *text, GError **error) {
    g_autoptr(GArray) budgets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    uint64_t budget = 0;
    for (guint i = 0; i < MAX(1, g_strv_length(items)); i++) {
        uint64_t before = budget;
        if (!parse_budget(items[i], &budget, error) ||
            !(budget > before || ss_fail(error, "-n takes rising budgets"))) {
            return NULL;
        }
        g_array_append_val(budgets, budget);
    }
    return g_steal_pointer(&budgets);
}

static bool evaluate(eval_settings *settings, char **arguments, char **command_line,
                     GError **error) {
    if (!settings->folder || !arguments || arguments[1]) {
        return ss_fail(error, "give one file of hidden addresses, and the report's folder with -o");
    }
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) budgets =
        parse_budgets(settings->budgets ? settings->budgets : "1e4,5e4,2e5,1e6", error);
    g_auto(seed_inputs) inputs = {0};
    if (!budgets || !seed_inputs_load(&inputs, &settings->common, sources, error)) {
        return false;
    }
    ss_ipv6_eval_options *options = &settings->eval;
    options->generator = inputs.options;
    options->hidden = arguments[0];
    options->budgets = budgets;
    options->say = settings->quiet ? NULL : say_step;
    g_autoptr(ss_report) report = ss_report_new(settings->folder, "IPv6 generator evaluation",
                                                command_line, inputs.options.seed, sources, error);
    const ss_table *main_table = report ? ss_ipv6_evaluate(options, sources, report, error) : NULL;
    if (!main_table || !ss_report_write(report, error)) {
        return false;
    }
    ss_table_print(main_table, stdout);
    return true;
}

static int ipv6_eval_command(int argc, char **argv, GError **error) {
    g_auto(GStrv) command_line = g_strdupv(argv - 2);
    g_auto(GStrv) arguments = NULL;
    eval_settings settings = {0};
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &arguments, error) &&
              evaluate(&settings, arguments, command_line, error);
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command IPV6_EVAL_COMMAND = {"eval", "Compare generators offline", &SYNTAX,
                                       .run = ipv6_eval_command};
