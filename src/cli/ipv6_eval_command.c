#include "call.h"
#include "seed_options.h"
#include "smartscan/study/ipv6_eval.h"

typedef struct {
    cli_call call;
    seed_settings common;
    ss_ipv6_eval_options eval;
    const char *budgets, *folder;
} eval_settings;

#define AT(member) offsetof(eval_settings, member)

static const cli_option OPTIONS[] = {
    SEEDS_OPTION,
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
    {.help = "More:"},
    SCOPE_OPTIONS,
    MODEL_OPTIONS,
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {"smartscan ipv6 eval", "--seeds FILE HIDDEN -o DIR",
                                  "Compares generators by the addresses of HIDDEN that they find "
                                  "from the seeds. Sends nothing.\n\n"
                                  "  smartscan ipv6 eval --seeds seeds.txt hidden.txt -o report",
                                  OPTIONS};

static void say_step(const char *name) {
    cli_say("scoring %s", name);
    progress_line_set("scoring %s", name);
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

static bool evaluate(void *context, GError **error) {
    eval_settings *settings = context;
    const cli_call *call = &settings->call;
    char **arguments = call->arguments;
    if (!settings->folder || !arguments || arguments[1]) {
        return ss_fail(error, "give one file of hidden addresses, and the report's folder with -o");
    }
    GArray *sources = call->sources;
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
    options->say = call->quiet ? NULL : say_step;
    g_autoptr(ss_report) report =
        ss_report_new(settings->folder, "IPv6 generator evaluation", call->command_line,
                      inputs.options.seed, sources, error);
    const ss_table *main_table = report ? ss_ipv6_evaluate(options, sources, report, error) : NULL;
    return main_table && cli_finish_report(call, report, settings->folder, main_table, error);
}

static int ipv6_eval_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, evaluate, &(eval_settings){0}, argc, argv, error);
}

const cli_command IPV6_EVAL_COMMAND = {"eval", "Compare generators offline", &SYNTAX,
                                       .run = ipv6_eval_command};
