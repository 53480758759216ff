#include "smartscan/study/bgp_windows.h"
#include "bgp_events.h"
#include "bgp_scaling.h"
#include "sheet.h"

#include "smartscan/bgp/detector_rule.h"

#include <math.h>

enum { MOST_WINDOWS = 100000, MOST_EVENTS = 64 };

static const char *const NOT_FEATURES[] = {"event", "category", "window", "label",
                                           "time",  "asn",      "",       NULL};

// A series as its table has it.
typedef struct {
    char *name;  // for messages
    char *event; // NULL for a quiet period
    const char *path;
    GPtrArray *columns; // its table's features
    GArray *values, *labels;
    double last_time;
} draft;

typedef struct {
    GArray *events;
    char **wanted_features, **wanted_categories;
    GPtrArray *drafts;
    size_t window_count;
    // Of the table being read.
    const char *path;
    GPtrArray *columns;
    GHashTable *drafts_by_name;
} loader;

static void free_draft(void *pointer) {
    draft *series = pointer;
    g_free(series->name);
    g_free(series->event);
    g_ptr_array_unref(series->columns);
    g_array_unref(series->values);
    g_array_unref(series->labels);
    g_free(series);
}

static draft *find_draft(loader *load, const char *name) {
    draft *series = g_hash_table_lookup(load->drafts_by_name, name);
    if (!series) {
        series = g_new(draft, 1);
        *series = (draft){.name = g_strdup(name),
                          .path = load->path,
                          .columns = g_ptr_array_ref(load->columns),
                          .values = g_array_new(FALSE, FALSE, sizeof(double)),
                          .labels = g_array_new(FALSE, FALSE, sizeof(bool)),
                          .last_time = -INFINITY};
        g_ptr_array_add(load->drafts, series);
        g_hash_table_insert(load->drafts_by_name, series->name, series);
    }
    return series;
}

static bool choose_columns(loader *load, const sheet *row, GError **error) {
    for (char **name = load->wanted_features; name && *name; name++) {
        if (!sheet_cell(row, *name) || g_strv_contains(NOT_FEATURES, *name)) {
            return ss_fail(error, "the header has no feature \"%s\"", *name);
        }
    }
    for (guint i = 0; i < row->names->len; i++) {
        const char *name = row->names->pdata[i];
        if (load->wanted_features ? g_strv_contains((const char **)load->wanted_features, name)
                                  : !g_strv_contains(NOT_FEATURES, name)) {
            g_ptr_array_add(load->columns, g_strdup(name));
        }
    }
    return load->columns->len > 0 || ss_fail(error, "the header names no features");
}

// A series begins when its AS is first present.
static bool add_window(loader *load, const sheet *row, const char *name, const char *event,
                       double time, bool label, GError **error) {
    g_autofree double *values = g_new(double, load->columns->len);
    bool present = false;
    for (guint i = 0; i < load->columns->len; i++) {
        present |= *sheet_cell(row, load->columns->pdata[i]) != '\0';
    }
    for (guint i = 0; i < load->columns->len; i++) {
        values[i] = NAN;
        g_autoptr(GError) cause = NULL;
        if (present && !sheet_number(row, load->columns->pdata[i], &values[i], &cause)) {
            return ss_fail(error, "%s; mend it, or choose the columns with --features",
                           cause->message);
        }
    }
    if (!present && !g_hash_table_contains(load->drafts_by_name, name)) {
        return true;
    }
    draft *series = find_draft(load, name);
    if (time <= series->last_time) {
        return ss_fail(error,
                       "this window of %s is no later than the one before; sort the rows by "
                       "time, and drop repeats",
                       name);
    }
    series->last_time = time;
    if (event && !series->event) {
        series->event = ss_printable(event);
    }
    g_array_append_vals(series->values, values, load->columns->len);
    g_array_append_val(series->labels, label);
    return ++load->window_count <= MOST_WINDOWS ||
           ss_fail(error, "past the limit of %d windows; keep fewer ASes or days", MOST_WINDOWS);
}

static bool read_labelled_row(loader *load, const sheet *row, GError **error) {
    const char *event = sheet_needed_cell(row, "event", error);
    double window, label;
    if (!event || !sheet_number(row, "window", &window, error) ||
        !sheet_number(row, "label", &label, error)) {
        return false;
    }
    g_autofree char *category =
        g_ascii_strdown(sheet_cell(row, "category") ? sheet_cell(row, "category") : "", -1);
    bool quiet = g_str_equal(category, "quiet");
    if (label != 0 && (label != 1 || quiet)) {
        return ss_fail(error, "a label is 0 or 1, and in a quiet period 0");
    }
    if (!quiet && load->wanted_categories &&
        !g_strv_contains((const char **)load->wanted_categories, category)) {
        return true;
    }
    g_autofree char *name = g_strdup_printf("%.80s (%.80s)", event, category);
    return add_window(load, row, name, quiet ? NULL : event, window, label == 1, error);
}

static bool read_timed_row(loader *load, const sheet *row, GError **error) {
    if (!load->events) {
        return ss_fail(error, "this table has no labels; name its events with --events FILE");
    }
    double time;
    uint32_t asn;
    if (!sheet_number(row, "time", &time, error) || !sheet_as_number(row, "asn", &asn, error)) {
        return false;
    }
    if (time > UINT32_MAX) {
        return ss_fail(error, "the time %.0f is too late to be in seconds since 1970", time);
    }
    const known_event *event = events_find(load->events, asn, time);
    g_autofree char *name = g_strdup_printf("AS%u", asn);
    return add_window(load, row, name, event ? event->name : NULL, time, event != NULL, error);
}

static bool read_row(void *context, const sheet *row, GError **error) {
    loader *load = context;
    return (load->columns->len > 0 || choose_columns(load, row, error)) &&
           (sheet_cell(row, "label") ? read_labelled_row : read_timed_row)(load, row, error);
}

static bool read_table(loader *load, const char *path, GArray *sources, GError **error) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) drafts = g_hash_table_new(g_str_hash, g_str_equal);
    load->path = path;
    load->columns = columns;
    load->drafts_by_name = drafts;
    return sheet_read(path, (const char *[]){"label", "asn", NULL},
                      "event,category,window,label,FEATURE... or time,asn,FEATURE...", read_row,
                      load, ss_sources_add(sources, "features", path), error);
}

static bool find_text(GPtrArray *texts, const char *text, guint *index) {
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, index);
}

static char **shared_features(const GPtrArray *drafts) {
    g_autoptr(GStrvBuilder) shared = g_strv_builder_new();
    const GPtrArray *first = ((draft *)drafts->pdata[0])->columns;
    for (guint column = 0; column < first->len; column++) {
        guint i = 1;
        while (i < drafts->len &&
               find_text(((draft *)drafts->pdata[i])->columns, first->pdata[column], NULL)) {
            i++;
        }
        if (i == drafts->len) {
            g_strv_builder_add(shared, first->pdata[column]);
        }
    }
    return g_strv_builder_end(shared);
}

static ss_samples *samples_of(const draft *series, char **features) {
    size_t width = g_strv_length(features);
    guint sources[SS_MOST_COLUMNS];
    for (size_t i = 0; i < width; i++) {
        find_text(series->columns, features[i], &sources[i]);
    }
    ss_samples *samples = ss_samples_new(series->labels->len, width);
    for (guint row = 0; row < series->labels->len; row++) {
        double values[SS_MOST_COLUMNS];
        for (size_t i = 0; i < width; i++) {
            values[i] =
                g_array_index(series->values, double, (row * series->columns->len + sources[i]));
        }
        ss_samples_add(samples, values, g_array_index(series->labels, bool, row));
    }
    return samples;
}

static bool add_series(ss_windows *windows, const draft *read, GError **error) {
    if (read->labels->len <= SS_WARM_UP_WINDOWS) {
        return ss_fail(error, "%s: %s has %u windows, and the first %d only set the baseline",
                       read->path, read->name, read->labels->len, SS_WARM_UP_WINDOWS);
    }
    guint event = windows->events->len;
    if (read->event && !find_text(windows->events, read->event, &event)) {
        event = windows->events->len;
        g_ptr_array_add(windows->events, g_strdup(read->event));
    }
    ss_series *series = g_new(ss_series, 1);
    series->event = read->event ? (int)event : SS_QUIET;
    series->raw = samples_of(read, windows->features);
    series->scaled[SS_WHOLE_EVENT] = scale_by_whole_event(series->raw);
    series->scaled[SS_CAUSAL] = scale_causally(series->raw);
    g_ptr_array_add(windows->series, series);
    return windows->events->len <= MOST_EVENTS ||
           ss_fail(error, "%s: past the limit of %d events", read->path, MOST_EVENTS);
}

static void free_series(void *pointer) {
    ss_series *series = pointer;
    ss_samples_free(series->raw);
    ss_samples_free(series->scaled[SS_WHOLE_EVENT]);
    ss_samples_free(series->scaled[SS_CAUSAL]);
    g_free(series);
}

static bool has_event(const GPtrArray *drafts) {
    for (guint i = 0; i < drafts->len; i++) {
        if (((draft *)drafts->pdata[i])->event) {
            return true;
        }
    }
    return false;
}

static ss_windows *assemble(const GPtrArray *drafts, GError **error) {
    if (!has_event(drafts)) {
        ss_fail(
            error,
            "no window belongs to an event; check --category, or the ASes and times in --events");
        return NULL;
    }
    g_autoptr(ss_windows) windows = g_new(ss_windows, 1);
    *windows = (ss_windows){shared_features(drafts), g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(free_series)};
    guint width = g_strv_length(windows->features);
    bool ok = (width > 0 && width <= SS_MOST_COLUMNS) ||
              ss_fail(error, "the tables share %u features; from 1 to %d can be used", width,
                      SS_MOST_COLUMNS);
    for (guint i = 0; ok && i < drafts->len; i++) {
        ok = add_series(windows, drafts->pdata[i], error);
    }
    return ok ? g_steal_pointer(&windows) : NULL;
}

static char **split_names(const char *list) {
    g_autofree char *lower = list ? g_ascii_strdown(list, -1) : NULL;
    return lower ? g_strsplit(lower, ",", -1) : NULL;
}

ss_windows *ss_windows_load(const ss_windows_options *options, GArray *sources, GError **error) {
    if (!options->tables || !*options->tables) {
        ss_fail(error, "name at least one table of features");
        return NULL;
    }
    g_autoptr(GArray) events =
        options->events ? events_load(options->events, sources, error) : NULL;
    g_auto(GStrv) features = split_names(options->features);
    g_auto(GStrv) categories = split_names(options->categories);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(free_draft);
    loader load = {events, features, categories, .drafts = drafts};
    bool ok = events || !options->events;
    for (char **path = options->tables; ok && *path; path++) {
        ok = read_table(&load, *path, sources, error);
    }
    return ok ? assemble(drafts, error) : NULL;
}

void ss_windows_free(ss_windows *windows) {
    if (windows) {
        g_strfreev(windows->features);
        g_ptr_array_unref(windows->events);
        g_ptr_array_unref(windows->series);
        g_free(windows);
    }
}
