#include "commands.h"
#include "options.h"
#include "smartscan/study/disturbance.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *output_path, *metadata_path, *rescan_path;
    ss_disturbance_options routing;
    bool quiet;
} merge_settings;

static const cli_option OPTIONS[] = {
    {"output-file", 'o', OPTION_TEXT, offsetof(merge_settings, output_path), "FILE",
     "Write the results here (default: stdout)"},
    {"metadata-file", 'm', OPTION_TEXT, offsetof(merge_settings, metadata_path), "FILE",
     "Write the whole scan's metadata here"},
    {"bgp-alarms", 0, OPTION_TEXT, offsetof(merge_settings, routing.alarms), "FILE",
     "Report the networks that had one of these alarms while they were probed"},
    {"rescan", 0, OPTION_TEXT, offsetof(merge_settings, rescan_path), "FILE",
     "List those networks here, for -w"},
    {"mmdb", 0, OPTION_LIST, offsetof(merge_settings, routing.databases), "FILE",
     "AS database that places the alarms of an AS (default: those in the GeoIP folders)"},
    {"allowlist-file", 'w', OPTION_LIST, offsetof(merge_settings, routing.allowlists), "FILE",
     "The scan's targets, where its metadata does not list them"},
    {"quiet", 'q', OPTION_FLAG, offsetof(merge_settings, quiet), NULL, "Print no summary"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan merge", "SHARD_METADATA...",
    "Joins the results and metadata of a scan's shards, and bounds the recall of the whole.",
    OPTIONS};

static void say_recall(const char *prefix, const char *name, json_object *recall) {
    json_object *bound = json_object_object_get(recall, "recall_lower_bound");
    if (bound) {
        cli_say("%s%s: found %s, recall at least %.2f%%", prefix, name,
                json_object_get_string(json_object_object_get(recall, "found")),
                floor(json_object_get_double(bound) * 1e4) / 100);
    }
}

static void say_summary(json_object *record) {
    enum { MOST_PORTS = 50 };
    json_object *pooled = json_object_object_get(record, "pooled");
    json_object *ports = json_object_object_get(record, "ports");
    if (pooled) {
        say_recall("", "all ports", pooled);
    } else if (json_object_object_length(ports) > MOST_PORTS) {
        cli_say("merged %d ports; -m gives the recall of each", json_object_object_length(ports));
    } else {
        json_object_object_foreach(ports, port, recall) {
            say_recall("port ", port, recall);
        }
    }
}

static void say_disturbance(const ss_disturbance *disturbance) {
    enum { MOST_HITS = 20 };
    cli_say("%s", disturbance->summary);
    for (guint i = 0; i < MIN(disturbance->hits->len, MOST_HITS); i++) {
        const ss_alarm_hit *hit = &g_array_index(disturbance->hits, ss_alarm_hit, i);
        g_autofree char *description = ss_alarm_describe(&hit->alarm);
        cli_say("%s: %s", description, hit->networks);
    }
}

static bool open_if_named(const char *path, const GArray *sources, GPtrArray *files,
                          ss_output_file **file, GError **error) {
    *file = path ? ss_output_file_open(path, sources, files, error) : NULL;
    return !path || *file;
}

static bool write_record(ss_output_file *file, json_object *record, GError **error) {
    const char *text = json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE);
    ss_output_file_write(file, text, strlen(text));
    ss_output_file_write(file, "\n", 1);
    return ss_output_file_flush(file, error);
}

static bool merge_shards(const merge_settings *settings, char **paths, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GPtrArray) files = ss_output_files_new();
    g_autoptr(ss_merge) merge = ss_merge_new(paths, sources, error);
    g_autoptr(ss_disturbance) disturbance =
        merge && settings->routing.alarms
            ? ss_disturbance_of_merge(merge, &settings->routing, sources, error)
            : NULL;
    if (!merge || (settings->routing.alarms && !disturbance)) {
        return false;
    }
    ss_output_file *results = ss_output_file_open(settings->output_path, sources, files, error);
    ss_output_file *metadata, *rescan;
    if (!results || !open_if_named(settings->metadata_path, sources, files, &metadata, error) ||
        !open_if_named(settings->rescan_path, sources, files, &rescan, error)) {
        return false;
    }
    g_autoptr(json_object) record = ss_merge_metadata(merge);
    if (disturbance) {
        ss_json_put(record, "bgp_alarms", ss_disturbance_json(disturbance));
    }
    if (results->stream != stdout) {
        g_autofree char *absolute = g_canonicalize_filename(settings->output_path, NULL);
        ss_json_put_text(record, "output_filename", absolute);
    }
    // Old metadata is emptied first, so that it cannot vouch for results that were cut short.
    bool ok = (!metadata || ss_output_file_start(metadata, 0, error)) &&
              ss_output_file_start(results, 0, error) &&
              ss_merge_write_rows(merge, results, error) &&
              (!rescan || ss_disturbance_write_networks(disturbance, rescan, error)) &&
              (!metadata || write_record(metadata, record, error));
    if (ok && !settings->quiet) {
        say_summary(record);
        if (disturbance) {
            say_disturbance(disturbance);
        }
    }
    return ok;
}

static bool check_routing(const merge_settings *settings, GError **error) {
    const ss_disturbance_options *routing = &settings->routing;
    return routing->alarms ||
           !(settings->rescan_path || routing->databases || routing->allowlists) ||
           ss_fail(error, "--rescan, --mmdb and -w need --bgp-alarms here");
}

static int merge_command(int argc, char **argv, GError **error) {
    merge_settings settings = {.output_path = "-"};
    g_auto(GStrv) paths = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &paths, error) &&
              check_routing(&settings, error) &&
              (paths ? merge_shards(&settings, paths, error)
                     : ss_fail(error, "name the metadata file (-m) of every shard"));
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command MERGE_COMMAND = {"merge", "Join the shards of a scan", &SYNTAX,
                                   .run = merge_command};
