#include "bgp_stream.h"
#include "smartscan/bgp/routed.h"

typedef struct {
    cli_call call;
    bool ipv6;
    const char *output;
} prefixes_settings;

#define AT(member) offsetof(prefixes_settings, member)

static const cli_option OPTIONS[] = {
    {"ipv6", '6', OPTION_FLAG, AT(ipv6), NULL, "Print the IPv6 space instead of the IPv4 space"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here, not to stdout"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp prefixes", "RIB...",
    "Prints the space that MRT table dumps route, as CIDRs for -w. Default routes and reserved "
    "ranges are left out.\n\n"
    "  smartscan bgp prefixes rib.bz2 -o routed.txt" DAMAGE_NOTE,
    OPTIONS};

static bool write_prefixes(void *context, GError **error) {
    const prefixes_settings *settings = context;
    const cli_call *call = &settings->call;
    if (!call->arguments) {
        return ss_fail(error, "give the table dump, or - for standard input");
    }
    bool any_damage = false;
    ss_mrt_options options = {.on_damage = bgp_report_damage, .damage_context = &any_damage};
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) routed =
        ss_routed_load(call->arguments, settings->ipv6, &options, call->sources, &failure);
    if (!routed) {
        // Damage, already reported, is the reason that no route was found.
        return !any_damage && ss_fail(error, "%s", failure->message);
    }
    progress_line_stop();
    ss_output_file *out = cli_open_output(call, settings->output, error);
    return out && ss_routed_write(routed, out, error) && !any_damage;
}

static int bgp_prefixes_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, write_prefixes, &(prefixes_settings){0}, argc, argv, error);
}

const cli_command BGP_PREFIXES_COMMAND = {"prefixes", "Print the routed space, for -w", &SYNTAX,
                                          .run = bgp_prefixes_command};
