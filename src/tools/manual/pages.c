// Manual pages, in the macros of man(7).
#include "manual.h"

static const char PROGRAM[] = "smartscan";

// Every hyphen is written as the minus sign that a shell takes, so that examples can be pasted.
static void put_text(GString *out, const char *text) {
    if (*text == '.' && g_str_has_suffix(out->str, "\n")) {
        g_string_append(out, "\\&");
    }
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                             : *text == '^'  ? "\\(ha"
                             : *text == '~'  ? "\\(ti"
                                             : NULL;
        g_string_append_len(out, escape ? escape : text, escape ? -1 : 1);
    }
}

static void put_in_font(GString *out, char font, const char *text) {
    g_string_append_printf(out, "\\f%c", font);
    put_text(out, text);
    g_string_append(out, "\\fR");
}

static void put_line(GString *out, const char *text) {
    put_text(out, text);
    g_string_append_c(out, '\n');
}

static void put_reference(GString *out, const char *name) {
    g_autofree char *page = g_strdelimit(g_strdup(name), " ", '-');
    put_in_font(out, 'B', page);
    g_string_append(out, "(1)");
}

static void put_paragraph(GString *out, const char *paragraph) {
    g_auto(GStrv) lines = g_strsplit(paragraph, "\n", 0);
    bool in_display = false;
    g_string_append(out, out->len ? ".PP\n" : "");
    for (char **line = lines; *line; line++) {
        bool indented = g_str_has_prefix(*line, "  ");
        if (indented != in_display) {
            g_string_append(out, indented ? ".EX\n" : ".EE\n");
            in_display = indented;
        }
        if (**line) {
            put_line(out, *line + (indented ? 2 : 0));
        }
    }
    g_string_append(out, in_display ? ".EE\n" : "");
}

// Sorts the paragraphs of `text` into examples and prose.
static void put_paragraphs(GString *prose, GString *examples, const char *text) {
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n\n", 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        bool is_example = g_str_has_prefix(*paragraph, "  ") && strstr(*paragraph, "smartscan ");
        put_paragraph(is_example ? examples : prose, *paragraph);
    }
}

static void put_section(GString *out, const char *title, const GString *body) {
    if (body->len) {
        g_string_append_printf(out, ".SH %s\n%s", title, body->str);
    }
}

static void put_synopsis(GString *out, const manual_topic *topic) {
    const cli_syntax *syntax = topic->syntax;
    const char *arguments = !syntax ? "COMMAND ..." : syntax->arguments ? syntax->arguments : " ";
    g_auto(GStrv) usages = g_strsplit(arguments, "\n", 0);
    g_string_append(out, ".SH SYNOPSIS\n");
    for (char **usage = usages; *usage; usage++) {
        g_string_append(out, usage == usages ? "" : ".br\n");
        put_in_font(out, 'B', topic->name);
        bool has_options = !g_str_has_prefix(*usage, "COMMAND");
        g_autofree char *rest = g_strconcat(has_options ? " [OPTION...] " : " ", *usage, NULL);
        put_line(out, g_strchomp(rest));
    }
}

static void put_option(GString *out, const cli_option *option) {
    g_string_append(out, ".TP\n");
    if (option->letter) {
        put_in_font(out, 'B', (char[]){'-', option->letter, 0});
        g_string_append(out, ", ");
    }
    g_autofree char *name = g_strconcat("--", option->name, NULL);
    put_in_font(out, 'B', name);
    if (option->argument) {
        g_string_append_c(out, '=');
        put_in_font(out, 'I', option->argument);
    }
    g_string_append_c(out, '\n');
    put_line(out, option->help);
}

static void put_options(GString *out, const cli_syntax *syntax) {
    g_autoptr(GPtrArray) rows = manual_rows(syntax);
    bool has_headings = false;
    g_string_append(out, ".SH OPTIONS\n");
    for (guint i = 0; i < rows->len; i++) {
        const cli_option *row = rows->pdata[i];
        if (row->name) {
            g_string_append(out, has_headings && row == CLI_STANDARD_OPTIONS ? ".SS Help\n" : "");
            put_option(out, row);
            continue;
        }
        g_autofree char *title = g_strndup(row->help, strcspn(row->help, ":"));
        put_line(g_string_append(out, ".SS "), title);
        has_headings = true;
    }
}

static void put_members(GString *out, const char *group, const cli_command *const *members) {
    for (; *members; members++) {
        g_autofree char *name = g_strjoin(" ", group, (*members)->name, NULL);
        if ((*members)->members) {
            put_members(out, name, (*members)->members);
        } else {
            put_reference(g_string_append(out, ".TP\n"), name);
            put_line(g_string_append_c(out, '\n'), (*members)->summary);
        }
    }
}

static void put_body(GString *out, const manual_topic *topic) {
    g_auto(GStrv) halves = g_strsplit(topic->syntax ? topic->syntax->help : "\v", "\v", 2);
    g_autoptr(GString) description = g_string_new(NULL);
    g_autoptr(GString) examples = g_string_new(NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    put_paragraphs(description, examples, halves[0]);
    put_paragraphs(notes, examples, halves[1] ? halves[1] : "");
    put_section(out, "DESCRIPTION", description);
    put_section(out, "EXAMPLES", examples);
    if (topic->members) {
        put_members(g_string_append(out, ".SH COMMANDS\n"), topic->name, topic->members);
    }
    if (topic->syntax) {
        put_options(out, topic->syntax);
    }
    put_section(out, "NOTES", notes);
}

void manual_write_page(GString *out, const manual_topic *topic, const char *date) {
    g_autofree char *page = g_strdelimit(g_strdup(topic->name), " ", '-');
    g_autofree char *title = g_ascii_strup(page, -1);
    g_string_append_printf(out, ".TH %s 1 %s \"%s " SMARTSCAN_VERSION "\" \"User Commands\"\n",
                           title, date, PROGRAM);
    g_autofree char *name =
        g_strdup_printf("%s - %c%s", page, g_ascii_tolower(*topic->summary), topic->summary + 1);
    put_line(g_string_append(out, ".nr HY 0\n.nh\n.ad l\n.SH NAME\n"), name);
    put_synopsis(out, topic);
    put_body(out, topic);
    g_string_append(out, ".SH SEE ALSO\n");
    if (!g_str_equal(topic->name, PROGRAM)) {
        put_reference(out, PROGRAM);
        g_string_append(out, "\n.PP\n");
    }
    put_in_font(g_string_append(out, "The full manual begins at "), 'I',
                SMARTSCAN_DOCS "/README.md");
    g_string_append(out, ".\n");
}
