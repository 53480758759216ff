#include "options.h"

#include <argp.h>
#include <math.h>
#include <stdlib.h>

enum { FIRST_LONG_KEY = 1000 };

const cli_option CLI_STANDARD_OPTIONS[] = {
    {"help", 0, OPTION_IGNORED, 0, NULL, "Print this help; -h prints only the common case"},
    {"version", 'V', OPTION_IGNORED, 0, NULL, "Print the version"},
    {0},
};

enum { KEY_BRIEF_HELP = 'h', KEY_HELP = FIRST_LONG_KEY - 1 };

typedef struct {
    const cli_syntax *syntax;
    void *settings;
    char ***arguments;
    int accepted; // the words before this index
    GError *error;
} parsing;

static int key_of(const cli_syntax *syntax, const cli_option *option) {
    return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - syntax->options);
}

void cli_list_add(char ***list, const char *text) {
    guint length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(text);
    (*list)[length + 1] = NULL;
}

static bool store(const cli_option *option, void *settings, const char *text, GError **error) {
    void *place = (char *)settings + option->offset;
    char *end;
    switch (option->type) {
    case OPTION_IGNORED:
        return true;
    case OPTION_REFUSED:
        return ss_fail(error, "--%s is not supported; %s", option->name, option->help);
    case OPTION_FLAG:
        *(bool *)place = true;
        return true;
    case OPTION_LIST:
        cli_list_add(place, text);
        return true;
    case OPTION_COUNT:
        ((cli_count *)place)->given = true;
        return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &((cli_count *)place)->value,
                                          NULL) ||
               ss_fail(error, "--%s takes a whole number, not '%s'", option->name, text);
    case OPTION_REAL: {
        double value = g_ascii_strtod(text, &end);
        *(cli_real *)place = (cli_real){true, value};
        return (end != text && !*end && value >= 0 && isfinite(value)) ||
               ss_fail(error, "--%s takes a number of 0 or more, not '%s'", option->name, text);
    }
    default:
        *(const char **)place = g_intern_string(text);
        return true;
    }
}

static struct argp_option row_of(const cli_option *option, int key, int group) {
    return (struct argp_option){option->name,     option->name ? key : 0,
                                option->argument, cli_is_listed(option) ? 0 : OPTION_HIDDEN,
                                option->help,     group};
}

// The rows of `syntax` before `end`, or with NULL all of them and the standard ones.
static GArray *argp_rows(const cli_syntax *syntax, const cli_option *end) {
    GArray *rows = g_array_new(TRUE, TRUE, sizeof(struct argp_option));
    for (const cli_option *option = syntax->options; option != end && cli_is_row(option);
         option++) {
        struct argp_option row = row_of(option, key_of(syntax, option), 0);
        g_array_append_val(rows, row);
    }
    if (!end) {
        const struct argp_option standard[] = {row_of(&CLI_STANDARD_OPTIONS[0], KEY_HELP, -1),
                                               row_of(&CLI_STANDARD_OPTIONS[1], 'V', -1),
                                               {.key = KEY_BRIEF_HELP, .flags = OPTION_HIDDEN}};
        g_array_append_vals(rows, standard, G_N_ELEMENTS(standard));
    }
    return rows;
}

static const cli_option *end_of_common_case(const cli_syntax *syntax) {
    const cli_option *option = syntax->options;
    while (cli_is_row(option) && (option->name || option == syntax->options)) {
        option++;
    }
    return option;
}

void cli_print_help(const cli_syntax *syntax, bool brief, FILE *stream) {
    const cli_option *end = brief ? end_of_common_case(syntax) : NULL;
    g_autoptr(GArray) rows = argp_rows(syntax, end);
    struct argp parser = {(struct argp_option *)rows->data, .args_doc = syntax->arguments,
                          .doc = syntax->help};
    // Its note on the arguments of short options would take three lines of the screen.
    g_setenv("ARGP_HELP_FMT", "no-dup-args-note", FALSE);
    unsigned parts = ARGP_HELP_SHORT_USAGE | ARGP_HELP_PRE_DOC | ARGP_HELP_LONG;
    argp_help(&parser, stream, brief ? parts : parts | ARGP_HELP_POST_DOC, (char *)syntax->name);
    if (brief && (cli_is_row(end) || strchr(syntax->help, '\v'))) {
        fprintf(stream, "\nThere is more in %s --help.\n", syntax->name);
    }
}

// Of a cluster of letters, the last counts.
static const cli_option *option_named(const cli_syntax *syntax, const char *word) {
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (const cli_option *option = syntax->options; cli_is_row(option); option++) {
        if (g_str_has_prefix(name, "--") ? g_strcmp0(name + 2, option->name) == 0
                                         : *name && option->letter == name[strlen(name) - 1]) {
            return option;
        }
    }
    return NULL;
}

// argp says neither which word it refused, nor why. It has passed that word, unless it stopped
// inside a cluster of letters.
static void explain_refusal(parsing *context, const struct argp_state *state) {
    const char *word = state->argv[MAX(1, state->next - 1)];
    bool inside =
        state->next < state->argc && (state->next <= MAX(1, context->accepted) || *word != '-');
    word = inside ? state->argv[MAX(1, state->next)] : word;
    const cli_option *option = inside ? NULL : option_named(context->syntax, word);
    if (option && option->argument) {
        ss_fail(&context->error, "--%s needs a value: %s", option->name, option->argument);
    } else if (option && g_str_has_prefix(word, "--")) {
        ss_fail(&context->error, "--%s takes no value", option->name);
    } else {
        ss_fail(&context->error, "'%s' is not an option here; see %s --help", word,
                context->syntax->name);
    }
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    parsing *context = state->input;
    const cli_syntax *syntax = context->syntax;
    if (key == ARGP_KEY_ARG) {
        cli_list_add(context->arguments, text);
        return 0;
    }
    if (key == ARGP_KEY_ERROR && !context->error) {
        explain_refusal(context, state);
    }
    if (key == KEY_HELP || key == KEY_BRIEF_HELP) {
        cli_print_help(syntax, key == KEY_BRIEF_HELP, stdout);
        exit(EXIT_SUCCESS);
    }
    if (key == 'V') {
        puts("smartscan " SMARTSCAN_VERSION);
        exit(EXIT_SUCCESS);
    }
    for (const cli_option *option = syntax->options; cli_is_row(option); option++) {
        if (option->name && key == key_of(syntax, option)) {
            context->accepted = state->next;
            return store(option, context->settings, text, &context->error) ? 0 : EINVAL;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

bool cli_parse(const cli_syntax *syntax, int argc, char **argv, void *settings, char ***arguments,
               GError **error) {
    g_autoptr(GArray) rows = argp_rows(syntax, NULL);
    struct argp parser = {(struct argp_option *)rows->data, .parser = parse_option};
    parsing context = {syntax, settings, .arguments = arguments};
    argp_parse(&parser, argc, argv, ARGP_NO_ERRS | ARGP_NO_HELP, NULL, &context);
    if (context.error) {
        g_propagate_error(error, context.error);
    }
    return !context.error;
}

static bool is_set(const cli_option *option, const void *settings) {
    const void *place = (const char *)settings + option->offset;
    // A count and a real begin with whether they were given.
    return option->type == OPTION_TEXT || option->type == OPTION_LIST
               ? *(void *const *)place != NULL
               : option->type < OPTION_IGNORED && *(const bool *)place;
}

bool cli_configure(const cli_syntax *syntax, void *settings, const void *typed, const char *name,
                   const char *value, GError **error) {
    for (const cli_option *option = syntax->options; cli_is_row(option); option++) {
        if (g_strcmp0(option->name, name) == 0) {
            if (!option->argument != !value) {
                return ss_fail(error, value ? "%s takes no value" : "%s needs a value", name);
            }
            return is_set(option, typed) || store(option, settings, value, error);
        }
    }
    return ss_fail(error, "'%s' is not an option; see %s --help", name, syntax->name);
}

void cli_settings_clear(const cli_syntax *syntax, void *settings) {
    for (const cli_option *option = syntax->options; cli_is_row(option); option++) {
        if (option->type == OPTION_LIST) {
            g_clear_pointer((char ***)((char *)settings + option->offset), g_strfreev);
        }
    }
}
