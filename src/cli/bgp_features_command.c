#include "bgp_stream.h"
#include "commands.h"
#include "options.h"
#include "smartscan/bgp/windows.h"

typedef struct {
    char **ases;
    const char *graph, *output;
    bool all;
} features_settings;

#define AT(member) offsetof(features_settings, member)

static const cli_option OPTIONS[] = {
    {"as", 0, OPTION_LIST, AT(ases), "N", "Write the features of this AS; repeatable"},
    {"all", 0, OPTION_FLAG, AT(all), NULL, "Write those of every AS in the graph"},
    {"graph", 0, OPTION_TEXT, AT(graph), "EDGES", "Read one graph from a list of AS pairs"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here (default: standard output)"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp features", "[RIB] UPDATES... --as N\n--graph EDGES --all",
    "Follows the AS graph through MRT files, and writes 14 graph features as CSV for every 5 "
    "minutes of record time.",
    OPTIONS};

typedef struct {
    const GArray *ases; // NULL for all
    ss_output_file *out;
    ss_routes *routes; // NULL for an edge list, whose rows have no time
    GArray *rows;
} features_job;

static bool write_header(const features_job *job, GError **error) {
    if (!bgp_start_output(job->out, error)) {
        return false;
    }
    g_autoptr(GString) line = g_string_new(job->routes ? "time,asn" : "asn");
    for (size_t i = 0; i < SS_GRAPH_FEATURES; i++) {
        g_string_append_printf(line, ",%s", SS_GRAPH_FEATURE_NAMES[i]);
    }
    g_string_append_c(line, '\n');
    ss_output_file_write(job->out, line->str, line->len);
    return true;
}

static bool write_rows(const features_job *job, const char *leading, GError **error) {
    if (!job->out->started && !write_header(job, error)) {
        return false;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < job->rows->len; i++) {
        const ss_as_row *row = &g_array_index(job->rows, ss_as_row, i);
        g_string_printf(line, "%s%u", leading, row->as_number);
        for (size_t k = 0; k < SS_GRAPH_FEATURES; k++) {
            char cell[G_ASCII_DTOSTR_BUF_SIZE] = "";
            if (row->present) {
                g_ascii_formatd(cell, sizeof cell, "%.12g", row->features.values[k]);
            }
            g_string_append(g_string_append_c(line, ','), cell);
        }
        g_string_append_c(line, '\n');
        ss_output_file_write(job->out, line->str, line->len);
    }
    return ss_output_file_flush(job->out, error);
}

static bool apply_event(void *context, const ss_mrt_event *event, GError **error G_GNUC_UNUSED) {
    ss_routes_apply(((features_job *)context)->routes, event);
    return true;
}

static bool write_window(void *context, int64_t end, GError **error) {
    features_job *job = context;
    g_autofree char *time = g_strdup_printf("%" G_GINT64_FORMAT ",", end);
    return ss_as_rows_refresh(&job->rows, job->routes, job->ases, error) &&
           write_rows(job, time, error);
}

static bool follow_routes(features_job *job, char **paths, GError **error) {
    g_autoptr(ss_routes) routes = ss_routes_new();
    job->routes = routes;
    return ss_windows_read(paths, apply_event, write_window, job, error) &&
           (job->rows || ss_fail(error, "the input has no BGP routes or updates"));
}

static bool measure_graph(features_job *job, const char *path, GError **error) {
    g_autoptr(ss_graph) graph = ss_graph_load(path, error);
    job->rows = graph ? ss_as_rows_new(graph, job->ases, error) : NULL;
    return job->rows && write_rows(job, "", error);
}

static bool write_features(const features_settings *settings, char **paths, GError **error) {
    if (!paths == !settings->graph) {
        return ss_fail(error, "name either MRT files or an edge list (--graph)");
    }
    g_autoptr(GArray) ases = bgp_parse_ases(settings->ases, error);
    if (!ases || !(settings->all == !ases->len || ss_fail(error, "give either --as N or --all"))) {
        return false;
    }
    g_autoptr(GPtrArray) files = ss_output_files_new();
    features_job job = {
        .ases = settings->all ? NULL : ases,
        .out = bgp_open_output(settings->output, paths, settings->graph, files, error)};
    bool ok = job.out && (paths ? follow_routes(&job, paths, error)
                                : measure_graph(&job, settings->graph, error));
    g_clear_pointer(&job.rows, g_array_unref);
    return ok;
}

static int bgp_features_command(int argc, char **argv, GError **error) {
    features_settings settings = {0};
    g_auto(GStrv) paths = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &paths, error) &&
              write_features(&settings, paths, error);
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command BGP_FEATURES_COMMAND = {"features",
                                          "Write the graph features of ASes, every 5 minutes",
                                          &SYNTAX, .run = bgp_features_command};
