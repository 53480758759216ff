#include "call.h"
#include "json_line.h"
#include "shared_options.h"
#include "smartscan/study/disturbance.h"

#include <math.h>

typedef struct {
    cli_call call;
    const char *output_path, *metadata_path, *rescan_path;
    ss_disturbance_options routing;
} merge_settings;

#define AT(member) offsetof(merge_settings, member)

static const cli_option OPTIONS[] = {
    {"output-file", 'o', OPTION_TEXT, AT(output_path), "FILE",
     "Write the results here, not to stdout"},
    {"metadata-file", 'm', OPTION_TEXT, AT(metadata_path), "FILE",
     "Write the whole scan's metadata here"},
    QUIET_OPTION,
    {.help = "Networks that had a routing alarm while they were probed:"},
    {"bgp-alarms", 0, OPTION_TEXT, AT(routing.alarms), "FILE",
     "The output of smartscan bgp detect"},
    {"rescan", 0, OPTION_TEXT, AT(rescan_path), "FILE", "List those networks here, for -w"},
    PLACE_OPTIONS(routing.places.databases, routing.places.ribs),
    {"allowlist-file", 'w', OPTION_LIST, AT(routing.allowlists), "FILE",
     "The scan's targets, where its metadata does not list them"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan merge", "SHARD_METADATA...",
    "Joins the results and metadata of a scan's shards, and bounds the recall of the whole. Name "
    "the file that each shard wrote with -m.\n\n"
    "  smartscan merge shard-*.json -o all.csv -m all.json\n"
    "  smartscan merge scan.json -o all.csv --bgp-alarms alarms --rescan again.txt"
    "\vEach shard's results are looked for beside its metadata, and then where it wrote them. A "
    "shard that is missing, unfinished or of another scan is refused.",
    OPTIONS};

static void say_recall(const char *prefix, const char *name, json_object *recall) {
    json_object *bound = json_object_object_get(recall, "recall_lower_bound");
    g_autofree char *claim = bound
                                 ? g_strdup_printf(", recall at least %.2f%%",
                                                   floor(json_object_get_double(bound) * 1e4) / 100)
                                 : NULL;
    cli_say("%s%s: found %s%s", prefix, name,
            json_object_get_string(json_object_object_get(recall, "found")), claim ? claim : "");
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

static bool open_if_named(const cli_call *call, const char *path, ss_output_file **file,
                          GError **error) {
    *file = path ? cli_open_output(call, path, error) : NULL;
    return !path || *file;
}

static bool check_settings(const merge_settings *settings, GError **error) {
    const ss_disturbance_options *routing = &settings->routing;
    if (!routing->alarms && (settings->rescan_path || routing->places.databases ||
                             routing->places.ribs || routing->allowlists)) {
        return ss_fail(error, "--rescan, --mmdb, --rib and -w need --bgp-alarms here");
    }
    return settings->call.arguments || ss_fail(error, "name the metadata file (-m) of every shard");
}

static bool merge_shards(void *context, GError **error) {
    const merge_settings *settings = context;
    const cli_call *call = &settings->call;
    g_autoptr(ss_merge) merge = check_settings(settings, error)
                                    ? ss_merge_new(call->arguments, call->sources, error)
                                    : NULL;
    g_autoptr(ss_disturbance) disturbance =
        merge && settings->routing.alarms
            ? ss_disturbance_of_merge(merge, &settings->routing, call->sources, error)
            : NULL;
    if (!merge || (settings->routing.alarms && !disturbance)) {
        return false;
    }
    ss_output_file *results = cli_open_output(call, settings->output_path, error);
    ss_output_file *metadata, *rescan;
    if (!results || !open_if_named(call, settings->metadata_path, &metadata, error) ||
        !open_if_named(call, settings->rescan_path, &rescan, error)) {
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
    progress_line_set("joining the results");
    // Old metadata is emptied first, so that it cannot vouch for results that were cut short.
    bool ok = (!metadata || cli_begin_writing(metadata, error)) &&
              cli_begin_writing(results, error) && ss_merge_write_rows(merge, results, error) &&
              (!rescan || ss_disturbance_write_networks(disturbance, rescan, error)) &&
              (!metadata || write_json_line(metadata, record, error));
    if (ok && !call->quiet) {
        say_summary(record);
        if (disturbance) {
            say_disturbance(disturbance);
        }
    }
    return ok;
}

static int merge_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, merge_shards, &(merge_settings){0}, argc, argv, error);
}

const cli_command MERGE_COMMAND = {"merge", "Join the shards of a scan", &SYNTAX,
                                   .run = merge_command};
