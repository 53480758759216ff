#include "commands.h"

static const cli_command COMMANDS[] = {
    {0},
};

int ipv6_command(int argc, char **argv, GError **error) {
    return cli_run_group("ipv6", COMMANDS, argc, argv, error);
}
