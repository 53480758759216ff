#include "commands.h"
#include "options.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/study/clusters.h"

enum { DEFAULT_SAMPLE = 1000 };

typedef struct {
    const char *seeds, *model, *folder, *address;
    cli_count sample, seed;
} clusters_settings;

#define AT(member) offsetof(clusters_settings, member)

static const cli_option OPTIONS[] = {
    {"seeds", 0, OPTION_TEXT, AT(seeds), "FILE", "The addresses to cluster, one a line"},
    {"model", 0, OPTION_TEXT, AT(model), "MODEL", "From smartscan ipv6 train"},
    {"output", 'o', OPTION_TEXT, AT(folder), "DIR", "Write the figures and report.html here"},
    {"sample", 0, OPTION_COUNT, AT(sample), "N", "How many addresses to draw (1000)"},
    {"address", 0, OPTION_TEXT, AT(address), "ADDRESS", "Plot attention on this one (a seed)"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the sample and the layout (0)"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan ipv6 clusters", "--seeds FILE --model MODEL -o DIR",
    "Draws what 6VecLM has learnt: its words, clusters of addresses, and its attention. Sends "
    "nothing.",
    OPTIONS};

static bool draw(const clusters_settings *settings, char **arguments, char **command_line,
                 GError **error) {
    if (!settings->seeds || !settings->model || !settings->folder || arguments) {
        return ss_fail(error, "give --seeds, --model and -o; see smartscan ipv6 clusters --help");
    }
    ss_ipv6 attended = 0;
    ss_clusters_options options = {settings->sample.given ? settings->sample.value : DEFAULT_SAMPLE,
                                   settings->seed.value, settings->address ? &attended : NULL};
    if (options.sample < SS_VECLM_LEAST_SEEDS || options.sample > SS_MOST_CLUSTERED) {
        return ss_fail(error, "--sample takes a number from %d to %d", SS_VECLM_LEAST_SEEDS,
                       SS_MOST_CLUSTERED);
    }
    if (settings->address && !ss_ipv6_parse(settings->address, &attended)) {
        return ss_fail(error, "'%s' is not an IPv6 address", settings->address);
    }
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) seeds = ss_ipv6_addresses_load(settings->seeds, "seeds", sources, error);
    if (seeds && seeds->len < SS_VECLM_LEAST_SEEDS) {
        return ss_fail(error, "too few seeds: clusters need at least %d, and %s has %u",
                       SS_VECLM_LEAST_SEEDS, settings->seeds, seeds->len);
    }
    g_autoptr(ss_veclm) model = seeds ? ss_veclm_load(settings->model, sources, error) : NULL;
    g_autoptr(ss_report) report = model ? ss_report_new(settings->folder, "6VecLM's vector space",
                                                        command_line, options.seed, sources, error)
                                        : NULL;
    if (!report) {
        return false;
    }
    const ss_table *summary = ss_study_clusters(model, seeds, &options, report);
    if (!ss_report_write(report, error)) {
        return false;
    }
    ss_table_print(summary, stdout);
    cli_say("wrote %s/report.html", settings->folder);
    return true;
}

static int ipv6_clusters_command(int argc, char **argv, GError **error) {
    g_auto(GStrv) command_line = g_strdupv(argv - 2);
    g_auto(GStrv) arguments = NULL;
    clusters_settings settings = {0};
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &arguments, error) &&
              draw(&settings, arguments, command_line, error);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command IPV6_CLUSTERS_COMMAND = {"clusters", "Draw what 6VecLM has learnt", &SYNTAX,
                                           .run = ipv6_clusters_command};
