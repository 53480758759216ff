#include "commands.h"

static const cli_command COMMANDS[] = {
    {"dump", bgp_dump_command, "Print the routes in MRT files"},
    {0},
};

int bgp_command(int argc, char **argv, GError **error) {
    return cli_run_group("bgp", COMMANDS, argc, argv, error);
}
