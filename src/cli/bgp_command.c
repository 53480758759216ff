#include "commands.h"

static const cli_command COMMANDS[] = {
    {"dump", bgp_dump_command, "Print the routes in MRT files"},
    {"features", bgp_features_command, "Write the graph features of ASes, every 5 minutes"},
    {"detect", bgp_detect_command, "Report routing anomalies and hijacks as JSON lines"},
    {"prefixes", bgp_prefixes_command, "Print the routed space, for -w"},
    {"train", bgp_train_command, "Train a classifier on labelled features"},
    {"eval", bgp_eval_command, "Compare the classifiers and the detector on known events"},
    {0},
};

int bgp_command(int argc, char **argv, GError **error) {
    return cli_run_group("bgp", COMMANDS, argc, argv, error);
}
