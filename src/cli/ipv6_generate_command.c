#include "call.h"
#include "seed_options.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    cli_call call;
    seed_settings common;
    const char *count, *generator, *output;
    cli_real temperature;
    bool spread, uniform;
} generate_settings;

#define AT(member) offsetof(generate_settings, member)

static const cli_option OPTIONS[] = {
    SEEDS_OPTION,
    {"max-targets", 'n', OPTION_TEXT, AT(count), "N", "How many addresses to print"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here, not to stdout"},
    SCOPE_OPTIONS,
    {.help = "More:"},
    {"generator", 0, OPTION_TEXT, AT(generator), "NAME",
     "ranked (default), 6gen or 6veclm, which --model implies"},
    {"spread", 0, OPTION_FLAG, AT(spread), NULL, "For ranked: trade hits for more networks"},
    MODEL_OPTIONS,
    {"temperature", 0, OPTION_REAL, AT(temperature), "T",
     "For 6veclm: how freely it samples (0.01; 0 is greedy)"},
    {"random-sampling", 0, OPTION_FLAG, AT(uniform), NULL, "For 6veclm: ignore its probabilities"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan ipv6 generate", "--seeds FILE -n N",
    "Prints likely IPv6 addresses, best first, and never a seed. Sends nothing.\n\n"
    "  smartscan ipv6 generate --seeds known.txt -n 1e6 -o guesses.txt"
    "\vTo probe the guesses and learn from the replies as well, give --seeds to a scan.",
    OPTIONS};

static bool check_settings(const generate_settings *settings, GError **error) {
    if (settings->call.arguments) {
        return ss_fail(error, "'%s' is not an option; name the seeds with --seeds",
                       *settings->call.arguments);
    }
    return settings->common.model || !(settings->uniform || settings->temperature.given) ||
           ss_fail(error,
                   "--temperature and --random-sampling are for 6veclm, which needs --model");
}

static bool generate(void *context, GError **error) {
    const generate_settings *settings = context;
    GArray *sources = settings->call.sources;
    g_auto(seed_inputs) inputs = {0};
    const ss_generator_kind *kind =
        check_settings(settings, error)
            ? choose_generator(settings->generator, settings->common.model, settings->spread, error)
            : NULL;
    ss_generator_options *options = &inputs.options;
    if (!kind || !seed_inputs_load(&inputs, &settings->common, sources, error) ||
        !parse_budget(settings->count, &options->budget, error)) {
        return false;
    }
    options->spread = settings->spread;
    options->temperature = settings->uniform             ? INFINITY
                           : settings->temperature.given ? settings->temperature.value
                                                         : options->temperature;
    if (options->model) {
        ss_sources_add(sources, "model", options->model);
    }
    ss_output_file *out = cli_open_output(&settings->call, settings->output, error);
    progress_line_set("generating with %s", kind->name);
    g_autoptr(GArray) addresses = out ? ss_generate(kind, options, error) : NULL;
    if (!addresses || !cli_begin_writing(out, error)) {
        return false;
    }
    for (guint i = 0; i < addresses->len; i++) {
        char line[SS_IPV6_TEXT];
        char *end = ss_ipv6_format(line, g_array_index(addresses, ss_ipv6, i));
        *end++ = '\n';
        ss_output_file_write(out, line, (size_t)(end - line));
    }
    if (!ss_output_file_flush(out, error)) {
        return false;
    }
    if (addresses->len < options->budget) {
        cli_note(&settings->call, "%s ran dry after %u of the %" PRIu64 " addresses", kind->name,
                 addresses->len, options->budget);
    }
    return true;
}

static int ipv6_generate_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, generate, &(generate_settings){0}, argc, argv, error);
}

const cli_command IPV6_GENERATE_COMMAND = {"generate", "Print likely addresses, from known ones",
                                           &SYNTAX, .run = ipv6_generate_command};
