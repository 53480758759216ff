#include "call.h"
#include "checks.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/study/clusters.h"

enum { DEFAULT_SAMPLE = 1000 };

typedef struct {
    cli_call call;
    const char *seeds, *model, *folder, *address;
    cli_count sample, seed;
} clusters_settings;

#define AT(member) offsetof(clusters_settings, member)

static const cli_option OPTIONS[] = {
    {"seeds", 0, OPTION_TEXT, AT(seeds), "FILE", "The addresses to cluster, one a line"},
    {"model", 0, OPTION_TEXT, AT(model), "FILE", "A model from smartscan ipv6 train"},
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR", "Write the figures and report.html here"},
    {"sample", 0, OPTION_COUNT, AT(sample), "N", "How many addresses to draw (1000)"},
    {"address", 0, OPTION_TEXT, AT(address), "ADDRESS",
     "Plot attention on this one (default: a seed)"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the sample and the layout (0)"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan ipv6 clusters", "--seeds FILE --model FILE -o DIR",
    "Draws what 6VecLM has learnt: its words, clusters of addresses, and its attention. Sends "
    "nothing.\n\n"
    "  smartscan ipv6 clusters --seeds known.txt --model known.model -o pictures",
    OPTIONS};

static bool draw(void *context, GError **error) {
    const clusters_settings *settings = context;
    const cli_call *call = &settings->call;
    if (!settings->seeds || !settings->model || !settings->folder || call->arguments) {
        return ss_fail(error, "give --seeds, --model and -o; see smartscan ipv6 clusters --help");
    }
    ss_ipv6 attended = 0;
    ss_clusters_options options = {count_or(settings->sample, DEFAULT_SAMPLE), settings->seed.value,
                                   settings->address ? &attended : NULL};
    if (!check_count(settings->sample, "--sample", SS_VECLM_LEAST_SEEDS, SS_MOST_CLUSTERED,
                     error)) {
        return false;
    }
    if (settings->address && !ss_ipv6_parse(settings->address, &attended)) {
        return ss_fail(error, "'%s' is not an IPv6 address", settings->address);
    }
    GArray *sources = call->sources;
    g_autoptr(GArray) seeds = ss_ipv6_addresses_load(settings->seeds, "seeds", sources, error);
    if (seeds && seeds->len < SS_VECLM_LEAST_SEEDS) {
        return ss_fail(error, "too few seeds: clusters need at least %d, and %s has %u",
                       SS_VECLM_LEAST_SEEDS, settings->seeds, seeds->len);
    }
    g_autoptr(ss_veclm) model = seeds ? ss_veclm_load(settings->model, sources, error) : NULL;
    g_autoptr(ss_report) report =
        model ? ss_report_new(settings->folder, "6VecLM's vector space", call->command_line,
                              options.seed, sources, error)
              : NULL;
    if (!report) {
        return false;
    }
    progress_line_set("laying out the pictures");
    const ss_table *summary = ss_study_clusters(model, seeds, &options, report);
    return cli_finish_report(call, report, settings->folder, summary, error);
}

static int ipv6_clusters_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, draw, &(clusters_settings){0}, argc, argv, error);
}

const cli_command IPV6_CLUSTERS_COMMAND = {"clusters", "Draw what 6VecLM has learnt", &SYNTAX,
                                           .run = ipv6_clusters_command};
