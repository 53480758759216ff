// Command lines. One table row gives an option's name, destination and help.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>
#include <stdio.h>

// A number that may not have been given.
typedef struct {
    bool given;
    uint64_t value;
} cli_count;

typedef struct {
    bool given;
    double value;
} cli_real;

typedef enum {
    OPTION_HEADING, // only `help` is used
    OPTION_FLAG,    // bool
    OPTION_TEXT,    // const char *
    OPTION_LIST,    // char **, ending with NULL: one entry for each use
    OPTION_COUNT,   // cli_count
    OPTION_REAL,    // cli_real, not negative
    OPTION_IGNORED,
    OPTION_REFUSED, // `help` names the alternative
} option_type;

// The shell completions go by `argument`: FILE or LOG at its end completes
// files, DIR folders, and "a|b" those words. So does a `help` that begins "a (default), b or c".
typedef struct {
    const char *name;
    char letter;
    option_type type;
    size_t offset; // in the command's settings
    const char *argument;
    const char *help; // NULL hides the option
} cli_option;

// -h prints the common case, which must fit 24 lines: the usage, `help` up to any \v, and the
// options before the first heading that follows an option. --help goes on with the rest.
typedef struct {
    const char *name;      // as typed, such as "smartscan scan"
    const char *arguments; // one usage a line
    const char *help;      // examples are lines that begin with two spaces; after a \v come notes
    const cli_option *options; // ends with an empty row
} cli_syntax;

// The help and version options, which every command has.
extern const cli_option CLI_STANDARD_OPTIONS[];

static inline bool cli_is_row(const cli_option *option) {
    return option->name || option->help;
}

static inline bool cli_is_listed(const cli_option *option) {
    return option->help && option->type != OPTION_REFUSED;
}

// With `brief`, only the common case.
void cli_print_help(const cli_syntax *syntax, bool brief, FILE *stream);

// Fills `settings`, and `*arguments` with what is not an option. Help and the version are
// printed here, and end the program.
bool cli_parse(const cli_syntax *syntax, int argc, char **argv, void *settings, char ***arguments,
               GError **error);

// Applies one `name value` setting of a configuration file, unless `typed`, the settings as the
// command line left them, already has it. `value` is NULL where there is none.
bool cli_configure(const cli_syntax *syntax, void *settings, const void *typed, const char *name,
                   const char *value, GError **error);

// Appends a copy of `text` to a list that is NULL or ends with NULL.
void cli_list_add(char ***list, const char *text);

// Frees the lists in `settings`.
void cli_settings_clear(const cli_syntax *syntax, void *settings);
