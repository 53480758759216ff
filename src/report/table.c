#include "table.h"

#include <math.h>

enum { MOST_PERCENT_DECIMALS = 4 };

static void clear_cell(void *entry) {
    ss_cell *cell = entry;
    g_free(cell->shown);
    g_free(cell->exact);
}

static void add_cell(ss_table *table, ss_cell cell) {
    g_array_append_val(table->cells, cell);
}

ss_table *ss_table_new(const char *name, const char *caption, const char *const *columns) {
    g_assert(columns[0]);
    ss_table *table = g_new0(ss_table, 1);
    table->name = g_strdup(name);
    table->caption = ss_printable(caption ? caption : "");
    table->cells = g_array_new(false, false, sizeof(ss_cell));
    g_array_set_clear_func(table->cells, clear_cell);
    while (columns[table->columns]) {
        ss_table_text(table, "%s", columns[table->columns++]);
    }
    return table;
}

void ss_table_free(ss_table *table) {
    if (table) {
        g_free(table->name);
        g_free(table->caption);
        g_array_unref(table->cells);
        g_free(table);
    }
}

void ss_table_text(ss_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_cell(table, (ss_cell){.shown = ss_printable(text)});
}

// Never "-0.0".
static char *fixed_point(double value, int decimals, const char *unit) {
    bool vanishes = fabs(value) * pow(10, decimals) <= 0.5;
    return g_strdup_printf("%.*f%s", decimals, vanishes ? 0 : value, unit);
}

void ss_table_number(ss_table *table, double value, int decimals) {
    char *text = isfinite(value) ? fixed_point(value, decimals, "") : g_strdup("");
    add_cell(table, (ss_cell){text, g_strdup(text)});
}

void ss_table_share(ss_table *table, double share) {
    if (!isfinite(share)) {
        ss_table_number(table, share, 0);
        return;
    }
    // "Nearly all" and "hardly any" must not read as all and none.
    double margin = 100 * fmin(fabs(share), fabs(1 - share));
    int decimals = 1;
    while (decimals < MOST_PERCENT_DECIMALS && margin > 1e-9 &&
           margin * pow(10, decimals) < 0.501) {
        decimals++;
    }
    add_cell(table, (ss_cell){fixed_point(100 * share, decimals, "%"),
                              g_strdup_printf("%.6g", share == 0 ? 0 : share)});
}

size_t ss_table_rows(const ss_table *table) {
    return (table->cells->len + table->columns - 1) / table->columns;
}

const ss_cell *ss_table_cell(const ss_table *table, size_t row, size_t column) {
    static const ss_cell empty = {.shown = ""};
    size_t index = row * table->columns + column;
    return index < table->cells->len ? &g_array_index(table->cells, ss_cell, index) : &empty;
}

bool ss_table_has_numbers(const ss_table *table, size_t column) {
    for (size_t row = 1; row < ss_table_rows(table); row++) {
        if (ss_table_cell(table, row, column)->exact) {
            return true;
        }
    }
    return false;
}
