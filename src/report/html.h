// The pieces of report.html. Each appends to `out`, and escapes the text that it is given.
#pragma once

#include "plot.h"
#include "table.h"

void ss_html_begin(GString *out, const char *title);
void ss_html_end(GString *out);
void ss_html_element(GString *out, const char *tag, const char *text);

// `stem` is the name of the part's files without an extension; NULL if it has none.
void ss_html_table(GString *out, const ss_table *table, const char *stem);
void ss_html_table_links(GString *out, const ss_table *table, const char *stem);
void ss_html_figure(GString *out, const ss_plot *plot, const char *stem, const GString *svg,
                    const GString *png, int width);
