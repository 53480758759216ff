#include "commands.h"
#include "options.h"
#include "smartscan/study/merge.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *output_path, *metadata_path;
    bool quiet;
} merge_settings;

static const cli_option OPTIONS[] = {
    {"output-file", 'o', OPTION_TEXT, offsetof(merge_settings, output_path), "FILE",
     "Write the results here (default: stdout)"},
    {"metadata-file", 'm', OPTION_TEXT, offsetof(merge_settings, metadata_path), "FILE",
     "Write the whole scan's metadata here"},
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
    ss_output_file *results =
        merge ? ss_output_file_open(settings->output_path, sources, files, error) : NULL;
    ss_output_file *metadata = NULL;
    if (!results ||
        (settings->metadata_path &&
         !(metadata = ss_output_file_open(settings->metadata_path, sources, files, error)))) {
        return false;
    }
    g_autoptr(json_object) record = ss_merge_metadata(merge);
    if (results->stream != stdout) {
        g_autofree char *absolute = g_canonicalize_filename(settings->output_path, NULL);
        ss_json_put_text(record, "output_filename", absolute);
    }
    // Old metadata is emptied first, so that it cannot vouch for results that were cut short.
    bool ok = (!metadata || ss_output_file_start(metadata, 0, error)) &&
              ss_output_file_start(results, 0, error) &&
              ss_merge_write_rows(merge, results, error) &&
              (!metadata || write_record(metadata, record, error));
    if (ok && !settings->quiet) {
        say_summary(record);
    }
    return ok;
}

int merge_command(int argc, char **argv, GError **error) {
    merge_settings settings = {.output_path = "-"};
    g_auto(GStrv) paths = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &paths, error) &&
              (paths ? merge_shards(&settings, paths, error)
                     : ss_fail(error, "name the metadata file (-m) of every shard"));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
