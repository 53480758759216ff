// Writes the manual pages and shell completions, from the commands' option tables.
#pragma once

#include "../../cli/commands.h"

// The program, a group of commands, or a command.
typedef struct {
    const char *name; // as typed, such as "smartscan bgp dump"
    const char *summary;
    const cli_syntax *syntax;          // NULL for a group
    const cli_command *const *members; // NULL for a command
} manual_topic;

// The headings and options that --help lists, in the table's order.
GPtrArray *manual_rows(const cli_syntax *syntax);

typedef enum { VALUE_NONE, VALUE_TEXT, VALUE_FILE, VALUE_FOLDER, VALUE_CHOICE } value_kind;

// For VALUE_CHOICE, sets `*choices` to words split by spaces, which the caller frees.
value_kind manual_value_of(const cli_option *option, char **choices);

// Whether the arguments that are not options are files.
bool manual_takes_files(const cli_syntax *syntax);

// Each appends to `out`: a page in roff, or the topic's branch of a completion's `case`.
void manual_write_page(GString *out, const manual_topic *topic, const char *date);
void manual_write_bash(GString *out, const manual_topic *topic);
void manual_write_zsh(GString *out, const manual_topic *topic);
