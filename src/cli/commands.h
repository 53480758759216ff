// The subcommands. Each gets its own name as argv[0] and returns the exit status; with a status
// other than 0 it may set `error`, which main prints.
#pragma once

#include "smartscan/base/error.h"

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv, GError **error);
    const char *summary;
} cli_command;

// `commands` ends with an empty row. NULL when none has the name.
const cli_command *cli_find_command(const cli_command *commands, const char *name);

// Runs the command of a group, such as "ipv6", that argv[1] names.
int cli_run_group(const char *group, const cli_command *commands, int argc, char **argv,
                  GError **error);

int scan_command(int argc, char **argv, GError **error);
int train_command(int argc, char **argv, GError **error);
int blocklist_command(int argc, char **argv, GError **error);
int demo_command(int argc, char **argv, GError **error);
int eval_command(int argc, char **argv, GError **error);
int merge_command(int argc, char **argv, GError **error);
int diff_command(int argc, char **argv, GError **error);
int bgp_command(int argc, char **argv, GError **error);
int bgp_dump_command(int argc, char **argv, GError **error);
int bgp_features_command(int argc, char **argv, GError **error);
int bgp_detect_command(int argc, char **argv, GError **error);
int bgp_prefixes_command(int argc, char **argv, GError **error);
int bgp_train_command(int argc, char **argv, GError **error);
int bgp_eval_command(int argc, char **argv, GError **error);
int ipv6_command(int argc, char **argv, GError **error);
int ipv6_train_command(int argc, char **argv, GError **error);
int ipv6_clusters_command(int argc, char **argv, GError **error);
int ipv6_generate_command(int argc, char **argv, GError **error);
int ipv6_eval_command(int argc, char **argv, GError **error);

// One line on stderr, with outside text made harmless.
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
