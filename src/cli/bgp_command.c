#include "commands.h"

static const cli_command COMMANDS[] = {
    {0},
};

int bgp_command(int argc, char **argv, GError **error) {
    return cli_run_group("bgp", COMMANDS, argc, argv, error);
}
