// A report: a folder with each table as CSV, Markdown and LaTeX, each figure as SVG and PNG, and
// one self-contained report.html. All text may come from outside, and stays text everywhere.
#pragma once

#include "smartscan/base/input.h"

#include <stdio.h>

// Tables are filled cell by cell, row after row.
typedef struct ss_table ss_table;

// `name` is the file's, without an extension. `columns` ends with NULL. Texts are copied.
ss_table *ss_table_new(const char *name, const char *caption, const char *const *columns);
void ss_table_free(ss_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_table, ss_table_free)

void ss_table_text(ss_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
// NAN leaves a cell empty, here and below.
void ss_table_number(ss_table *table, double value, int decimals);
// A fraction in CSV, and a percentage elsewhere.
void ss_table_share(ss_table *table, double share);

// With aligned columns, for a terminal.
void ss_table_print(const ss_table *table, FILE *out);

typedef enum { SS_LINES, SS_POINTS, SS_BARS, SS_HEAT_MAP } ss_plot_kind;

typedef struct {
    const char *label; // with its unit
    bool logarithmic;
    bool percent;             // values are fractions, shown as percentages
    double least, most;       // both 0: fitted to the data
    const char *const *names; // for categories at 0, 1, ...; ends with NULL; NULL for numbers
} ss_axis;

typedef struct ss_plot ss_plot;

// Texts are copied. A logarithmic axis leaves out values that are not positive.
ss_plot *ss_plot_new(const char *name, const char *caption, ss_plot_kind kind, ss_axis x,
                     ss_axis y);
void ss_plot_free(ss_plot *plot);

// `name` goes in the legend, unless NULL. `x` may be NULL for 0, 1, ... A NAN is a gap.
void ss_plot_series(ss_plot *plot, const char *name, const double *x, const double *y,
                    size_t count);
// Error bars for the series added last.
void ss_plot_spread(ss_plot *plot, const double *low, const double *high);
// Shades the stretch between two values of x.
void ss_plot_span(ss_plot *plot, const char *name, double first, double last);
// A heat map's cells, row by row from the top; `label` names the colour scale.
void ss_plot_cells(ss_plot *plot, const char *label, const double *cells, size_t rows,
                   size_t columns);

typedef struct ss_report ss_report;

// Fails at once if `folder` cannot be written. `sources` (of ss_source) are listed with their
// digests, and are never overwritten; they are read when the report is written.
ss_report *ss_report_new(const char *folder, const char *title, char **command_line, uint64_t seed,
                         const GArray *sources, GError **error);
void ss_report_free(ss_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_report, ss_report_free)

// Parts appear in the order added. The report takes the table or plot, and returns it to be filled.
void ss_report_heading(ss_report *report, const char *text);
void ss_report_paragraph(ss_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
ss_table *ss_report_table(ss_report *report, ss_table *table);
// A table that gets its files, and in report.html only a link: long ones, meant for programs.
ss_table *ss_report_data(ss_report *report, ss_table *table);
ss_plot *ss_report_plot(ss_report *report, ss_plot *plot);

// No two tables, and no two plots, may share a name. In a file's name, anything but ASCII letters,
// digits, `.` and `-` becomes `_`.
bool ss_report_write(const ss_report *report, GError **error);
