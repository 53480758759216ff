#include "bgp_stream.h"
#include "duration.h"
#include "json_line.h"
#include "smartscan/bgp/detector_rule.h"
#include "smartscan/bgp/feature_alarms.h"
#include "smartscan/bgp/origins.h"

typedef struct {
    cli_call call;
    char **ases, **prefixes;
    const char *model, *output;
    bool live;
} detect_settings;

#define AT(member) offsetof(detect_settings, member)

static const cli_option OPTIONS[] = {
    {"as", 0, OPTION_LIST, AT(ases), "N", "Watch this AS's features and prefixes; repeatable"},
    {"watch", 0, OPTION_LIST, AT(prefixes), "PREFIX", "Watch this prefix's origins; repeatable"},
    {"model", 0, OPTION_TEXT, AT(model), "FILE", "Judge the features with a model from bgp train"},
    {"live", 0, OPTION_FLAG, AT(live), NULL, "Also write a line the moment that an alarm begins"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here, not to stdout"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp detect", "[RIB] UPDATES... --as N\n[RIB] UPDATES... --watch PREFIX",
    "Follows MRT files and writes a JSON line for each routing alarm, using only the past.\n\n"
    "  smartscan bgp detect rib.bz2 updates.*.bz2 --watch 192.0.2.0/24\n"
    "  smartscan bgp detect rib.bz2 updates.*.bz2 --as 64500 -o alarms.json" STREAM_NOTE
    " The exit status is 0 with or without alarms.",
    OPTIONS};

typedef struct {
    const detect_settings *settings;
    const GArray *ases;
    ss_output_file *out;
    ss_origins *origins;
    ss_routes *routes; // NULL when no AS is watched
    GArray *rows;
    ss_feature_alarms *feature_alarms;
    unsigned windows, alarms;
} detect_job;

static void write_alarm(void *context, const ss_alarm *alarm, json_object *evidence, bool begins) {
    detect_job *job = context;
    if (begins) {
        job->alarms++;
        g_autofree char *description = ss_alarm_describe(alarm);
        cli_note(&job->settings->call, "alarm: %s", description);
    }
    if (!begins || job->settings->live) {
        g_autoptr(json_object) record = ss_alarm_json(alarm, evidence);
        cli_begin_writing(job->out, NULL);
        write_json_line(job->out, record, NULL); // a failure is kept, and ends the next window
    }
}

static bool apply_event(void *context, const ss_mrt_event *event, GError **error) {
    detect_job *job = context;
    if (!job->out->started && job->routes && event->kind != SS_MRT_ROUTE) {
        cli_note(&job->settings->call,
                 "without a RIB the graph starts empty, and its growth can raise alarms");
    }
    if (!job->out->started && !ss_output_file_start(job->out, 0, error)) {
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
    job->windows++;
    bgp_show_window(end);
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
static void say_outcome(const detect_job *job, const GArray *prefixes) {
    const cli_call *call = &job->settings->call;
    for (guint i = 0; i < prefixes->len; i++) {
        if (!ss_origins_knows(job->origins, &g_array_index(prefixes, ss_bgp_prefix, i))) {
            cli_note(call, "no route covered %s, so its owner is unknown; start with a RIB",
                     job->settings->prefixes[i]);
        }
    }
    bgp_note_absent(call, job->rows);
    if (job->routes && job->windows <= SS_WARM_UP_WINDOWS) {
        cli_note(call, "no feature was judged: the first %d minutes only set the baseline",
                 SS_WARM_UP_WINDOWS * SS_WINDOW_SECONDS / 60);
    }
    g_autofree char *span = format_duration((double)job->windows * SS_WINDOW_SECONDS);
    cli_note(call, "%u alarm%s in %s of records", job->alarms, job->alarms == 1 ? "" : "s", span);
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
    if (ok) {
        say_outcome(job, prefixes);
    }
    g_clear_pointer(&job->rows, g_array_unref);
    return ok && ss_output_file_flush(job->out, error);
}

static bool detect(void *context, GError **error) {
    const detect_settings *settings = context;
    char **paths = settings->call.arguments;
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
    detect_job job = {
        settings, ases,
        .out = bgp_open_output(&settings->call, settings->output, settings->model, error)};
    return job.out && follow(&job, paths, prefixes, error);
}

static int bgp_detect_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, detect, &(detect_settings){0}, argc, argv, error);
}

const cli_command BGP_DETECT_COMMAND = {"detect",
                                        "Report routing anomalies and hijacks as JSON lines",
                                        &SYNTAX, .run = bgp_detect_command};
