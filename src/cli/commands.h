// The subcommands. Each gets its own name as argv[0] and returns the exit status; with a status
// other than 0 it may set `error`, which main prints.
#pragma once

#include "smartscan/base/error.h"

int scan_command(int argc, char **argv, GError **error);
int demo_command(int argc, char **argv, GError **error);
int eval_command(int argc, char **argv, GError **error);
int merge_command(int argc, char **argv, GError **error);
int diff_command(int argc, char **argv, GError **error);

// One line on stderr, with outside text made harmless.
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
