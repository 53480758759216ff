// What a plot holds. Its texts are printable, and never NULL.
#pragma once

#include "smartscan/report/report.h"

typedef struct {
    char *name;
    size_t count;
    double *x, *y;
    double *low, *high; // NULL without error bars
} ss_series;

typedef struct {
    char *name;
    double first, last;
    unsigned style; // shared by the spans of one name
} ss_span;

struct ss_plot {
    char *name, *caption;
    ss_plot_kind kind;
    ss_axis x, y, colour;
    GArray *series, *spans; // of ss_series and ss_span
    unsigned span_styles;
    double *cells;
    size_t rows, columns;
};

size_t ss_axis_categories(const ss_axis *axis);
