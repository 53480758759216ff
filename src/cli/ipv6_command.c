#include "commands.h"

static const cli_command COMMANDS[] = {
    {"generate", ipv6_generate_command, "Print likely addresses, from known ones"},
    {"eval", ipv6_eval_command, "Compare generators offline"},
    {"train", ipv6_train_command, "Train 6VecLM on known addresses"},
    {"clusters", ipv6_clusters_command, "Draw what 6VecLM has learnt"},
    {0},
};

int ipv6_command(int argc, char **argv, GError **error) {
    return cli_run_group("ipv6", COMMANDS, argc, argv, error);
}
