// The subcommands. Dispatch, the manual pages and the shell completions all read this one tree.
#pragma once

#include "options.h"

// A command has `syntax` and `run`; a group of them, such as "ipv6", has `members` instead.
typedef struct cli_command {
    const char *name;
    const char *summary;
    const cli_syntax *syntax;
    // Gets its own name as argv[0] and returns the exit status; with a status other than 0 it may
    // set `error`, which main prints.
    int (*run)(int argc, char **argv, GError **error);
    const struct cli_command *const *members; // ends with NULL
} cli_command;

// Ends with NULL.
extern const cli_command *const CLI_COMMANDS[];

extern const cli_command SCAN_COMMAND, DEMO_COMMAND, DIFF_COMMAND, MERGE_COMMAND;
extern const cli_command TRAIN_COMMAND, EVAL_COMMAND, BLOCKLIST_COMMAND;
extern const cli_command IPV6_GENERATE_COMMAND, IPV6_EVAL_COMMAND, IPV6_TRAIN_COMMAND;
extern const cli_command IPV6_CLUSTERS_COMMAND;
extern const cli_command BGP_DUMP_COMMAND, BGP_FEATURES_COMMAND, BGP_DETECT_COMMAND;
extern const cli_command BGP_PREFIXES_COMMAND, BGP_TRAIN_COMMAND, BGP_EVAL_COMMAND;

// Runs the command that the program's arguments name, or else a scan.
int cli_dispatch(int argc, char **argv, GError **error);

// One line on stderr, with outside text made harmless.
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
