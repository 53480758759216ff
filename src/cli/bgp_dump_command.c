#include "bgp_stream.h"

#include <sys/stat.h>
#include <unistd.h>

static const cli_option OPTIONS[] = {QUIET_OPTION, {0}};

static const cli_syntax SYNTAX = {
    "smartscan bgp dump", "FILE...",
    "Prints the routes, withdrawals and changes of state in MRT files, as bgpdump -m does. Files "
    "may be compressed; - is standard input.\n\n"
    "  smartscan bgp dump updates.*.bz2 | grep '|192.0.2.0/24|'" DAMAGE_NOTE,
    OPTIONS};

// Lines flow from the start, and through a pipe they may well reach the terminal.
static bool prints_to_a_file(void) {
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

static bool dump(void *context, GError **error) {
    const cli_call *call = context;
    if (!call->arguments) {
        return ss_fail(error, "give the MRT files, or - for standard input");
    }
    bool any_damage = false;
    ss_mrt_options options = {bgp_report_damage, &any_damage, .with_sent = true};
    ss_output_file *out = bgp_open_output(call, NULL, NULL, error);
    progress_line_hide(!prints_to_a_file());
    return out && ss_output_file_start(out, 0, error) &&
           ss_mrt_dump(call->arguments, &options, out, error) && !any_damage;
}

static int bgp_dump_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, dump, &(cli_call){0}, argc, argv, error);
}

const cli_command BGP_DUMP_COMMAND = {"dump", "Print the routes in MRT files", &SYNTAX,
                                      .run = bgp_dump_command};
