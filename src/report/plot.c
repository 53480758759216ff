#include "plot.h"

static char *copy_text(const char *text) {
    return ss_printable(text ? text : "");
}

static double *copy_values(const double *values, size_t count) {
    return g_memdup2(values, count * sizeof *values);
}

size_t ss_axis_categories(const ss_axis *axis) {
    return axis->names ? g_strv_length((char **)axis->names) : 0;
}

static ss_axis copy_axis(ss_axis axis) {
    size_t count = ss_axis_categories(&axis);
    char **names = count ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; i < count; i++) {
        names[i] = copy_text(axis.names[i]);
    }
    axis.names = (const char *const *)names;
    axis.label = copy_text(axis.label);
    return axis;
}

static void clear_axis(ss_axis *axis) {
    g_free((char *)axis->label);
    g_strfreev((char **)axis->names);
}

static void clear_series(void *entry) {
    ss_series *series = entry;
    g_free(series->name);
    g_free(series->x);
    g_free(series->y);
    g_free(series->low);
    g_free(series->high);
}

static void clear_span(void *span) {
    g_free(((ss_span *)span)->name);
}

ss_plot *ss_plot_new(const char *name, const char *caption, ss_plot_kind kind, ss_axis x,
                     ss_axis y) {
    ss_plot plot = {.name = g_strdup(name),
                    .caption = copy_text(caption),
                    .kind = kind,
                    .x = copy_axis(x),
                    .y = copy_axis(y),
                    .colour = copy_axis((ss_axis){0}),
                    .series = g_array_new(false, false, sizeof(ss_series)),
                    .spans = g_array_new(false, false, sizeof(ss_span))};
    g_array_set_clear_func(plot.series, clear_series);
    g_array_set_clear_func(plot.spans, clear_span);
    return g_memdup2(&plot, sizeof plot);
}

void ss_plot_free(ss_plot *plot) {
    if (plot) {
        g_free(plot->name);
        g_free(plot->caption);
        clear_axis(&plot->x);
        clear_axis(&plot->y);
        clear_axis(&plot->colour);
        g_array_unref(plot->series);
        g_array_unref(plot->spans);
        g_free(plot->cells);
        g_free(plot);
    }
}

void ss_plot_series(ss_plot *plot, const char *name, const double *x, const double *y,
                    size_t count) {
    ss_series series = {.name = copy_text(name),
                        .count = count,
                        .x = g_new(double, count),
                        .y = copy_values(y, count)};
    for (size_t i = 0; i < count; i++) {
        series.x[i] = x ? x[i] : (double)i;
    }
    g_array_append_val(plot->series, series);
}

void ss_plot_spread(ss_plot *plot, const double *low, const double *high) {
    g_assert(plot->series->len > 0);
    ss_series *series = &g_array_index(plot->series, ss_series, plot->series->len - 1);
    g_free(series->low);
    g_free(series->high);
    series->low = copy_values(low, series->count);
    series->high = copy_values(high, series->count);
}

static unsigned span_style(ss_plot *plot, const char *name) {
    for (guint i = 0; i < plot->spans->len; i++) {
        const ss_span *span = &g_array_index(plot->spans, ss_span, i);
        if (g_str_equal(span->name, name)) {
            return span->style;
        }
    }
    return plot->span_styles++;
}

void ss_plot_span(ss_plot *plot, const char *name, double first, double last) {
    ss_span span = {.name = copy_text(name), .first = first, .last = last};
    span.style = span_style(plot, span.name);
    g_array_append_val(plot->spans, span);
}

void ss_plot_cells(ss_plot *plot, const char *label, const double *cells, size_t rows,
                   size_t columns) {
    clear_axis(&plot->colour);
    g_free(plot->cells);
    plot->colour = copy_axis((ss_axis){.label = label});
    plot->cells = copy_values(cells, rows * columns);
    plot->rows = rows;
    plot->columns = columns;
}
