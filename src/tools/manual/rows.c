// What an option table says beyond its words.
#include "manual.h"

GPtrArray *manual_rows(const cli_syntax *syntax) {
    GPtrArray *rows = g_ptr_array_new();
    const cli_option *const tables[] = {syntax->options, CLI_STANDARD_OPTIONS};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const cli_option *row = tables[i]; cli_is_row(row); row++) {
            if (cli_is_listed(row)) {
                g_ptr_array_add(rows, (void *)row);
            }
        }
    }
    return rows;
}

static char *replace(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

// From "a (default), b, or c with more words".
static char *choices_in(const char *help) {
    g_autofree char *bare = replace(help, " \\([^)]*\\)", "");
    g_autoptr(GRegex) list = g_regex_new("^[a-z0-9_]+(, \\w+)*,? or \\w+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *words =
        g_regex_match(list, bare, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return words ? replace(words, ",? or |, ", " ") : NULL;
}

value_kind manual_value_of(const cli_option *option, char **choices) {
    const char *argument = option->argument;
    if (!argument) {
        return VALUE_NONE;
    }
    if (g_str_has_suffix(argument, "FILE") || g_str_has_suffix(argument, "LOG")) {
        return VALUE_FILE;
    }
    if (g_str_has_suffix(argument, "DIR")) {
        return VALUE_FOLDER;
    }
    *choices = strchr(argument, '|') ? replace(argument, "\\|", " ") : choices_in(option->help);
    return *choices ? VALUE_CHOICE : VALUE_TEXT;
}

bool manual_takes_files(const cli_syntax *syntax) {
    g_autofree char *rest = replace(syntax->arguments ? syntax->arguments : "",
                                    "-[-a-z]+( [A-Z_=]+)?|TARGET|COMMAND", "");
    return g_regex_match_simple("[A-Z]", rest, 0, 0);
}
