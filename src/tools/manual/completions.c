// The tables of completion.bash.in and completion.zsh.in.
#include "manual.h"

static void put_quoted(GString *out, const char *before, const char *text) {
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append(g_string_append(out, before), quoted);
}

static void put_bash_option(GString *out, const cli_option *option) {
    static const char *const KINDS[] = {[VALUE_NONE] = "@none",
                                        [VALUE_TEXT] = "@text",
                                        [VALUE_FILE] = "@file",
                                        [VALUE_FOLDER] = "@folder"};
    g_autofree char *choices = NULL;
    value_kind kind = manual_value_of(option, &choices);
    const char *value = kind == VALUE_CHOICE ? choices : KINDS[kind];
    g_string_append_printf(out, "\n            [--%s]='%s'", option->name, value);
    if (option->letter) {
        g_string_append_printf(out, " [-%c]='%s'", option->letter, value);
    }
}

void manual_write_bash(GString *out, const manual_topic *topic) {
    g_string_append_printf(out, "    '%s')\n        members='", topic->name);
    for (const cli_command *const *member = topic->members; member && *member; member++) {
        g_string_append_printf(out, " %s", (*member)->name);
    }
    g_string_append(out, " '\n        takes=(");
    g_autoptr(GPtrArray) rows = topic->syntax ? manual_rows(topic->syntax) : g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        const cli_option *row = rows->pdata[i];
        if (row->name) {
            put_bash_option(out, row);
        }
    }
    bool files = topic->syntax && manual_takes_files(topic->syntax);
    g_string_append_printf(out, "\n        )\n        operands=%s\n        ;;\n",
                           files ? "@file" : "@text");
}

static void put_zsh_text(GString *spec, const char *text) {
    for (; *text; text++) {
        g_string_append_c(g_string_append(spec, strchr("\\[]:$`", *text) ? "\\" : ""), *text);
    }
}

static void put_zsh_value(GString *spec, const cli_option *option) {
    g_autofree char *choices = NULL;
    value_kind kind = manual_value_of(option, &choices);
    if (kind == VALUE_NONE) {
        return;
    }
    put_zsh_text(g_string_append_c(spec, ':'), option->argument);
    if (kind == VALUE_CHOICE) {
        g_string_append_printf(spec, ":(%s)", choices);
    } else {
        g_string_append(spec, kind == VALUE_TEXT              ? ": "
                              : kind == VALUE_FOLDER          ? ":_files -/"
                              : strchr(option->argument, '=') ? ":_smartscan_labelled_file"
                                                              : ":_files");
    }
}

static void put_zsh_option(GString *out, const cli_option *option, bool by_letter) {
    g_autoptr(GString) spec = g_string_new(option->type == OPTION_LIST ? "*" : "");
    if (option->letter && option->type != OPTION_LIST) {
        g_string_printf(spec, "(-%c --%s)", option->letter, option->name);
    }
    if (by_letter) {
        g_string_append_printf(spec, "-%c%s", option->letter, option->argument ? "+" : "");
    } else {
        g_string_append_printf(spec, "--%s%s", option->name, option->argument ? "=" : "");
    }
    put_zsh_text(g_string_append_c(spec, '['), option->help);
    put_zsh_value(g_string_append_c(spec, ']'), option);
    put_quoted(out, "\n            ", spec->str);
}

void manual_write_zsh(GString *out, const manual_topic *topic) {
    g_string_append_printf(out, "    '%s')\n        members=(", topic->name);
    for (const cli_command *const *member = topic->members; member && *member; member++) {
        g_autofree char *entry = g_strjoin(":", (*member)->name, (*member)->summary, NULL);
        put_quoted(out, "\n            ", entry);
    }
    g_string_append(out, "\n        )\n        specs=(");
    g_autoptr(GPtrArray) rows = topic->syntax ? manual_rows(topic->syntax) : g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        const cli_option *row = rows->pdata[i];
        if (row->letter) {
            put_zsh_option(out, row, true);
        }
        if (row->name) {
            put_zsh_option(out, row, false);
        }
    }
    if (topic->syntax && topic->syntax->arguments) {
        put_quoted(out, "\n            ",
                   manual_takes_files(topic->syntax) ? "*:file:_files" : "*: :_guard '^-*' target");
    }
    g_string_append(out, "\n        )\n        ;;\n");
}
