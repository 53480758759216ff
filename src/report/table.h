// A table's cells, and its text in each format.
#pragma once

#include "smartscan/report/report.h"

typedef struct {
    char *shown; // for people
    char *exact; // a number as CSV has it; NULL for text
} ss_cell;

struct ss_table {
    char *name, *caption;
    size_t columns;
    GArray *cells; // of ss_cell; row 0 is the header
};

// Counts the header, and a last row that is not full.
size_t ss_table_rows(const ss_table *table);
const ss_cell *ss_table_cell(const ss_table *table, size_t row, size_t column);
// Such a column is aligned to the right.
bool ss_table_has_numbers(const ss_table *table, size_t column);

void ss_table_csv(const ss_table *table, GString *out);
void ss_table_markdown(const ss_table *table, GString *out);
void ss_table_latex(const ss_table *table, GString *out);
