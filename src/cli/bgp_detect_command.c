#include "bgp_stream.h"
#include "commands.h"
#include "options.h"
#include "smartscan/bgp/feature_alarms.h"
#include "smartscan/bgp/origins.h"
#include "smartscan/bgp/windows.h"

#include <string.h>

typedef struct {
    char **ases, **prefixes;
    const char *model, *output;
    bool live, quiet;
} detect_settings;

#define AT(member) offsetof(detect_settings, member)

static const cli_option OPTIONS[] = {
    {"as", 0, OPTION_LIST, AT(ases), "N", "Watch this AS's features and prefixes; repeatable"},
    {"watch", 0, OPTION_LIST, AT(prefixes), "PREFIX", "Watch this prefix's origins; repeatable"},
    {"model", 0, OPTION_TEXT, AT(model), "FILE", "Judge the features with a model from bgp train"},
    {"live", 0, OPTION_FLAG, AT(live), NULL, "Also write a line the moment that an alarm begins"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here (default: standard output)"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only errors on stderr"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp detect", "[RIB] UPDATES... --as N\n[RIB] UPDATES... --watch PREFIX",
    "Follows MRT files and writes a JSON line for each routing alarm, using only the past.",
    OPTIONS};

typedef struct {
    const detect_settings *settings;
    const GArray *ases;
    ss_output_file *out;
    ss_origins *origins;
    ss_routes *routes; // NULL when no AS is watched
    GArray *rows;
    ss_feature_alarms *feature_alarms;
} detect_job;

static void write_alarm(void *context, const ss_alarm *alarm, json_object *evidence, bool begins) {
    const detect_job *job = context;
    if (begins && !job->settings->quiet) {
        g_autofree char *description = ss_alarm_describe(alarm);
        cli_say("alarm: %s", description);
    }
    if (!begins || job->settings->live) {
        g_autoptr(json_object) record = ss_alarm_json(alarm, evidence);
        const char *text = json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE);
        ss_output_file_write(job->out, text, strlen(text));
        ss_output_file_write(job->out, "\n", 1);
        ss_output_file_flush(job->out, NULL); // a failure is kept, and ends the next window
    }
}

static bool apply_event(void *context, const ss_mrt_event *event, GError **error) {
    detect_job *job = context;
    if (!job->out->started && job->routes && event->kind != SS_MRT_ROUTE && !job->settings->quiet) {
        cli_say("without a RIB the graph starts empty, and its growth can raise alarms");
    }
    if (!bgp_start_output(job->out, error)) {
        return false;
    }
    ss_origins_apply(job->origins, event);
    if (job->routes) {
        ss_routes_apply(job->routes, event);
    }
    return true;
}

static bool judge_window(void *context, int64_t end, GError **error) {
    detect_job *job = context;
    ss_origins_expire(job->origins, end);
    if (job->routes) {
        if (!ss_as_rows_refresh(&job->rows, job->routes, job->ases, error)) {
            return false;
        }
        ss_feature_alarms_step(job->feature_alarms, end, job->rows);
    }
    return ss_output_file_flush(job->out, error);
}

static GArray *parse_prefixes(char **texts, GError **error) {
    g_autoptr(GArray) prefixes = g_array_new(FALSE, FALSE, sizeof(ss_bgp_prefix));
    for (; texts && *texts; texts++) {
        ss_bgp_prefix prefix;
        if (!ss_bgp_prefix_parse(*texts, &prefix)) {
            ss_fail(error, "--watch takes a prefix such as 192.0.2.0/24, not '%s'", *texts);
            return NULL;
        }
        g_array_append_val(prefixes, prefix);
    }
    return g_steal_pointer(&prefixes);
}

// Silence about something that was never seen must not read as good news.
static void say_unseen(const detect_job *job, const GArray *prefixes) {
    for (guint i = 0; i < prefixes->len; i++) {
        if (!ss_origins_knows(job->origins, &g_array_index(prefixes, ss_bgp_prefix, i))) {
            cli_say("no route covered %s, so its owner is unknown; start with a RIB",
                    job->settings->prefixes[i]);
        }
    }
    for (guint i = 0; job->rows && i < job->rows->len; i++) {
        const ss_as_row *row = &g_array_index(job->rows, ss_as_row, i);
        if (!row->present) {
            cli_say("AS%u is on no path at the end of the input", row->as_number);
        }
    }
}

static bool follow(detect_job *job, char **paths, const GArray *prefixes, GError **error) {
    ss_alarm_listener listener = {write_alarm, job};
    g_autoptr(ss_feature_alarms) feature_alarms = job->feature_alarms =
        ss_feature_alarms_new(job->ases->len, job->settings->model, listener, error);
    if (!feature_alarms) {
        return false;
    }
    g_autoptr(ss_origins) origins = job->origins = ss_origins_new(prefixes, job->ases, listener);
    g_autoptr(ss_routes) routes = job->ases->len ? ss_routes_new() : NULL;
    job->routes = routes;
    bool ok = ss_windows_read(paths, apply_event, judge_window, job, error) &&
              (job->out->started || ss_fail(error, "the input has no BGP routes or updates"));
    ss_origins_finish(origins);
    ss_feature_alarms_finish(feature_alarms);
    if (ok && !job->settings->quiet) {
        say_unseen(job, prefixes);
    }
    g_clear_pointer(&job->rows, g_array_unref);
    return ok && ss_output_file_flush(job->out, error);
}

static bool detect(const detect_settings *settings, char **paths, GError **error) {
    g_autoptr(GArray) ases = bgp_parse_ases(settings->ases, error);
    g_autoptr(GArray) prefixes = ases ? parse_prefixes(settings->prefixes, error) : NULL;
    if (!prefixes) {
        return false;
    }
    if (!paths || (!ases->len && !prefixes->len)) {
        return ss_fail(error, "name the MRT files, and what to watch with --as or --watch");
    }
    if (settings->model && !ases->len) {
        return ss_fail(error, "--model judges the features of an AS; name one with --as");
    }
    g_autoptr(GPtrArray) files = ss_output_files_new();
    detect_job job = {settings, ases,
                      .out =
                          bgp_open_output(settings->output, paths, settings->model, files, error)};
    return job.out && follow(&job, paths, prefixes, error);
}

static int bgp_detect_command(int argc, char **argv, GError **error) {
    detect_settings settings = {0};
    g_auto(GStrv) paths = NULL;
    bool ok =
        cli_parse(&SYNTAX, argc, argv, &settings, &paths, error) && detect(&settings, paths, error);
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command BGP_DETECT_COMMAND = {"detect",
                                        "Report routing anomalies and hijacks as JSON lines",
                                        &SYNTAX, .run = bgp_detect_command};
