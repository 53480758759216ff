// Tables as CSV, as Markdown and on a terminal.
#include "table.h"

#include <csv.h>

static bool reads_as_formula(const char *text) {
    text += strspn(text, " ");
    return *text && strchr("=+-@", *text);
}

static void append_csv_text(GString *out, const char *text) {
    g_autofree char *inert = g_strconcat(reads_as_formula(text) ? "'" : "", text, NULL);
    if (!strpbrk(inert, ",;\"") && *inert != ' ' && !g_str_has_suffix(inert, " ")) {
        g_string_append(out, inert);
        return;
    }
    size_t start = out->len;
    size_t size = csv_write(NULL, 0, inert, strlen(inert));
    g_string_set_size(out, start + size);
    csv_write(out->str + start, size, inert, strlen(inert));
}

void ss_table_csv(const ss_table *table, GString *out) {
    for (size_t row = 0; row < ss_table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++) {
            const ss_cell *cell = ss_table_cell(table, row, column);
            if (cell->exact) {
                g_string_append(out, cell->exact);
            } else {
                append_csv_text(out, cell->shown);
            }
            g_string_append_c(out, column + 1 < table->columns ? ',' : '\n');
        }
    }
}

static void append_markdown_text(GString *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&", *text)) {
            g_string_append(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*_[]|~$", *text) || g_str_has_prefix(text, "://")) {
            g_string_append_c(out, '\\');
        }
        g_string_append_c(out, *text);
    }
}

static void append_markdown_row(GString *out, const ss_table *table, size_t row) {
    for (size_t column = 0; column < table->columns; column++) {
        g_string_append(out, "| ");
        append_markdown_text(out, ss_table_cell(table, row, column)->shown);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

void ss_table_markdown(const ss_table *table, GString *out) {
    append_markdown_row(out, table, 0);
    for (size_t column = 0; column < table->columns; column++) {
        g_string_append(out, ss_table_has_numbers(table, column) ? "| ---: " : "| --- ");
    }
    g_string_append(out, "|\n");
    for (size_t row = 1; row < ss_table_rows(table); row++) {
        append_markdown_row(out, table, row);
    }
    if (*table->caption) {
        g_string_append(out, "\n: "); // Pandoc's mark for a caption
        append_markdown_text(out, table->caption);
        g_string_append_c(out, '\n');
    }
}

static int terminal_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

void ss_table_print(const ss_table *table, FILE *out) {
    g_autofree int *widths = g_new0(int, table->columns);
    g_autofree bool *to_right = g_new(bool, table->columns);
    for (size_t column = 0; column < table->columns; column++) {
        to_right[column] = ss_table_has_numbers(table, column);
        for (size_t row = 0; row < ss_table_rows(table); row++) {
            int width = terminal_width(ss_table_cell(table, row, column)->shown);
            widths[column] = MAX(widths[column], width);
        }
    }
    if (*table->caption) {
        fprintf(out, "%s\n", table->caption);
    }
    for (size_t row = 0; row < ss_table_rows(table); row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t column = 0; column < table->columns; column++) {
            const char *text = ss_table_cell(table, row, column)->shown;
            int padding = widths[column] - terminal_width(text);
            int before = to_right[column] ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s  ", before, "", text, padding - before, "");
        }
        fprintf(out, "%s\n", g_strchomp(line->str));
    }
}
