#include "commands.h"
#include "seed_options.h"
#include "smartscan/base/output_file.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    seed_settings common;
    const char *count, *generator, *output;
    cli_real temperature;
    bool spread, uniform;
} generate_settings;

#define AT(member) offsetof(generate_settings, member)

static const cli_option OPTIONS[] = {
    SEED_OPTIONS(generate_settings),
    {"max-targets", 'n', OPTION_TEXT, AT(count), "N", "How many addresses to print"},
    {"generator", 0, OPTION_TEXT, AT(generator), "NAME", "ranked (default), 6gen or 6veclm"},
    {"spread", 0, OPTION_FLAG, AT(spread), NULL, "For ranked: trade hits for more networks"},
    {"temperature", 0, OPTION_REAL, AT(temperature), "T",
     "For 6veclm: of its sampling (0.01; 0 is greedy)"},
    {"random-sampling", 0, OPTION_FLAG, AT(uniform), NULL, "For 6veclm: ignore its probabilities"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here, not to stdout"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan ipv6 generate", "--seeds FILE -n N",
    "Prints likely IPv6 addresses, best first, and never a seed. Sends nothing.\n\n"
    "  smartscan ipv6 generate --seeds known.txt -n 1e6 >guesses.txt",
    OPTIONS};

static bool generate(const generate_settings *settings, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GPtrArray) files = ss_output_files_new();
    g_auto(seed_inputs) inputs = {0};
    const ss_generator_kind *kind = ss_generator_named(
        settings->generator ? settings->generator : SS_GENERATORS[0].name, error);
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
    ss_output_file *out =
        ss_output_file_open(settings->output ? settings->output : "-", sources, files, error);
    g_autoptr(GArray) addresses = out ? ss_generate(kind, options, error) : NULL;
    if (!addresses || !ss_output_file_start(out, 0, error)) {
        return false;
    }
    for (guint i = 0; i < addresses->len; i++) {
        char line[SS_IPV6_TEXT];
        char *end = ss_ipv6_format(line, g_array_index(addresses, ss_ipv6, i));
        *end++ = '\n';
        ss_output_file_write(out, line, (size_t)(end - line));
    }
    if (addresses->len < options->budget) {
        cli_say("%s ran dry after %u of the %" PRIu64 " addresses", kind->name, addresses->len,
                options->budget);
    }
    return ss_output_file_flush(out, error);
}

static int ipv6_generate_command(int argc, char **argv, GError **error) {
    generate_settings settings = {0};
    g_auto(GStrv) arguments = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &arguments, error) &&
              (!arguments || ss_fail(error, "'%s' is not an option; name the seeds with --seeds",
                                     arguments[0])) &&
              generate(&settings, error);
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command IPV6_GENERATE_COMMAND = {"generate", "Print likely addresses, from known ones",
                                           &SYNTAX, .run = ipv6_generate_command};
