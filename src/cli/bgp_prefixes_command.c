#include "bgp_damage.h"
#include "options.h"
#include "smartscan/bgp/routed.h"

typedef struct {
    bool ipv6;
    const char *output;
} prefixes_settings;

// clang-format off
static const cli_option OPTIONS[] = {
    {"ipv6", '6', OPTION_FLAG, offsetof(prefixes_settings, ipv6), NULL, "Print the IPv6 space instead of the IPv4 space"},
    {"output-file", 'o', OPTION_TEXT, offsetof(prefixes_settings, output), "FILE", "Write here (default: standard output)"},
    {0},
};
// clang-format on

static const cli_syntax SYNTAX = {
    "smartscan bgp prefixes", "RIB...",
    "Prints the space that MRT table dumps route, as CIDRs for -w. Default routes and reserved "
    "ranges are left out.",
    OPTIONS};

static bool write_prefixes(const prefixes_settings *settings, char **paths, GError **error) {
    bool any_damage = false;
    ss_mrt_options options = {.on_damage = cli_report_damage, .damage_context = &any_damage};
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GPtrArray) files = ss_output_files_new();
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) routed = ss_routed_load(paths, settings->ipv6, &options, sources, &failure);
    if (!routed) {
        // Damage, already reported, is the reason that no route was found.
        return !any_damage && ss_fail(error, "%s", failure->message);
    }
    ss_output_file *out =
        ss_output_file_open(settings->output ? settings->output : "-", sources, files, error);
    return out && ss_routed_write(routed, out, error) && !any_damage;
}

static int bgp_prefixes_command(int argc, char **argv, GError **error) {
    prefixes_settings settings = {0};
    g_auto(GStrv) paths = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &paths, error) &&
              (paths || ss_fail(error, "give the table dump, or - for standard input")) &&
              write_prefixes(&settings, paths, error);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command BGP_PREFIXES_COMMAND = {"prefixes", "Print the routed space, for -w", &SYNTAX,
                                          .run = bgp_prefixes_command};
