#include "bgp_damage.h"
#include "options.h"
#include "smartscan/bgp/mrt.h"

static const cli_option OPTIONS[] = {{0}};

static const cli_syntax SYNTAX = {
    "smartscan bgp dump", "FILE...",
    "Prints the routes, withdrawals and changes of state in MRT files, as `bgpdump -m` does. Files "
    "may be compressed; - is standard input.",
    OPTIONS};

static bool dump(char **paths, GError **error) {
    bool any_damage = false;
    ss_mrt_options options = {cli_report_damage, &any_damage, .with_sent = true};
    g_autoptr(GPtrArray) files = ss_output_files_new();
    ss_output_file *out = ss_output_file_open("-", NULL, files, error);
    return out && ss_output_file_start(out, 0, error) && ss_mrt_dump(paths, &options, out, error) &&
           !any_damage;
}

static int bgp_dump_command(int argc, char **argv, GError **error) {
    g_auto(GStrv) paths = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, NULL, &paths, error) &&
              (paths || ss_fail(error, "give the MRT files, or - for standard input")) &&
              dump(paths, error);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command BGP_DUMP_COMMAND = {"dump", "Print the routes in MRT files", &SYNTAX,
                                      .run = bgp_dump_command};
