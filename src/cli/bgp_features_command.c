#include "bgp_stream.h"

typedef struct {
    cli_call call;
    char **ases;
    const char *graph, *output;
    bool all;
} features_settings;

#define AT(member) offsetof(features_settings, member)

static const cli_option OPTIONS[] = {
    {"as", 0, OPTION_LIST, AT(ases), "N", "Write the features of this AS; repeatable"},
    {"all", 0, OPTION_FLAG, AT(all), NULL, "Write those of every AS in the graph"},
    {"graph", 0, OPTION_TEXT, AT(graph), "FILE", "Read one graph from a list of AS pairs"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here, not to stdout"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp features", "[RIB] UPDATES... --as N\n--graph FILE --all",
    "Follows the AS graph through MRT files, and writes 14 graph features as CSV for every 5 "
    "minutes of record time.\n\n"
    "  smartscan bgp features rib.bz2 updates.*.bz2 --as 64500 -o features.csv\n"
    "  smartscan bgp features --graph as-pairs.txt --all -o features.csv" STREAM_NOTE,
    OPTIONS};

typedef struct {
    const GArray *ases; // NULL for all
    ss_output_file *out;
    ss_routes *routes; // NULL for an edge list, whose rows have no time
    GArray *rows;
} features_job;

static void write_header(const features_job *job) {
    g_autoptr(GString) line = g_string_new(job->routes ? "time,asn" : "asn");
    for (size_t i = 0; i < SS_GRAPH_FEATURES; i++) {
        g_string_append_printf(line, ",%s", SS_GRAPH_FEATURE_NAMES[i]);
    }
    g_string_append_c(line, '\n');
    ss_output_file_write(job->out, line->str, line->len);
}

static bool write_rows(const features_job *job, const char *leading, GError **error) {
    bool first = !job->out->started;
    if (!cli_begin_writing(job->out, error)) {
        return false;
    }
    if (first) {
        write_header(job);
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
    bool ok = ss_as_rows_refresh(&job->rows, job->routes, job->ases, error) &&
              write_rows(job, time, error);
    bgp_show_window(end);
    return ok;
}

static bool follow_routes(features_job *job, char **paths, GError **error) {
    g_autoptr(ss_routes) routes = ss_routes_new();
    job->routes = routes;
    return ss_windows_read(paths, apply_event, write_window, job, error) &&
           (job->rows || ss_fail(error, "the input has no BGP routes or updates"));
}

static bool measure_graph(features_job *job, const char *path, GError **error) {
    g_autoptr(ss_graph) graph = ss_graph_load(path, error);
    progress_line_set("measuring the graph");
    job->rows = graph ? ss_as_rows_new(graph, job->ases, error) : NULL;
    return job->rows && write_rows(job, "", error);
}

static bool write_features(void *context, GError **error) {
    const features_settings *settings = context;
    const cli_call *call = &settings->call;
    char **paths = call->arguments;
    if (!paths == !settings->graph) {
        return ss_fail(error, "name either MRT files or an edge list (--graph)");
    }
    g_autoptr(GArray) ases = bgp_parse_ases(settings->ases, error);
    if (!ases || !(settings->all == !ases->len || ss_fail(error, "give either --as N or --all"))) {
        return false;
    }
    features_job job = {.ases = settings->all ? NULL : ases,
                        .out = bgp_open_output(call, settings->output, settings->graph, error)};
    bool ok = job.out && (paths ? follow_routes(&job, paths, error)
                                : measure_graph(&job, settings->graph, error));
    if (ok) {
        bgp_note_absent(call, job.rows);
    }
    g_clear_pointer(&job.rows, g_array_unref);
    return ok;
}

static int bgp_features_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, write_features, &(features_settings){0}, argc, argv, error);
}

const cli_command BGP_FEATURES_COMMAND = {"features",
                                          "Write the graph features of ASes, every 5 minutes",
                                          &SYNTAX, .run = bgp_features_command};
