#include "smartscan/study/merge.h"

#include "merged_metadata.h"
#include "metadata.h"

#include <inttypes.h>
#include <string.h>

enum { SHARD_LIMIT = 65535 };

typedef struct {
    const char *path; // of its metadata
    json_object *record;
    char *results;
    char *first_line;
    uint64_t lines;
    bool has_header;
} shard;

struct ss_merge {
    shard *shards; // by number
    uint32_t count;
};

// The first keys explain a difference better than `scan_id`, which covers them.
static bool check_same_scan(const shard *a, const shard *b, GError **error) {
    static const char *const KEYS[] = {"total_shards",  "seed",         "tpr",
                                       "method",        "target_ports", "probe_module",
                                       "output_module", "dryrun",       "scan_id"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        if (!json_object_equal(json_object_object_get(a->record, KEYS[i]),
                               json_object_object_get(b->record, KEYS[i]))) {
            return ss_fail(
                error, "%s and %s are not shards of one scan: their %s differs", a->path, b->path,
                i + 1 < G_N_ELEMENTS(KEYS) ? KEYS[i] : "scan_id (targets, probe or output)");
        }
    }
    return true;
}

static bool place_shard(ss_merge *merge, shard *next, const shard **first, GError **error) {
    uint64_t number = metadata_count(next->record, "shard_num");
    uint64_t count = metadata_count(next->record, "total_shards");
    if (number >= count || count > SHARD_LIMIT || !metadata_text(next->record, "scan_id")) {
        return ss_fail(error, "%s is not the metadata of a shard", next->path);
    }
    if (metadata_count(next->record, "merged_shards")) {
        return ss_fail(error, "%s comes from an earlier merge; name only the shards", next->path);
    }
    if (!*first) {
        merge->count = (uint32_t)count;
        merge->shards = g_new0(shard, count);
    } else if (!check_same_scan(*first, next, error)) {
        return false;
    }
    if (merge->shards[number].record) {
        return ss_fail(error, "shard %" PRIu64 " is given twice, as %s and %s", number,
                       merge->shards[number].path, next->path);
    }
    if (!metadata_flag(next->record, "complete")) {
        return ss_fail(error, "shard %" PRIu64 " (%s) did not finish; run it again", number,
                       next->path);
    }
    merge->shards[number] = (shard){next->path, .record = json_object_get(next->record)};
    *first = *first ? *first : &merge->shards[number];
    return true;
}

static bool check_none_missing(const ss_merge *merge, GError **error) {
    enum { NAMED = 10 };
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned missing = 0;
    for (uint32_t i = 0; i < merge->count; i++) {
        if (!merge->shards[i].record && missing++ < NAMED) {
            g_string_append_printf(names, "%s%u", names->len ? ", " : "", i);
        }
    }
    return !missing || ss_fail(error, "missing %u of %u shards: shard %s%s", missing, merge->count,
                               names->str, missing > NAMED ? " and more" : "");
}

static bool count_line(void *context, char *line, uint64_t number G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED) {
    shard *part = context;
    if (*line && !part->lines++) {
        part->first_line = g_strdup(line);
    }
    return true;
}

static bool try_results(shard *part, const char *path, GError **error) {
    g_clear_pointer(&part->first_line, g_free);
    part->lines = 0;
    if (!ss_read_lines(path, count_line, part, NULL, error)) {
        return false;
    }
    // No field's name has a digit, and every address does.
    uint64_t written = metadata_count(part->record, "output_results");
    part->has_header = part->lines && !strpbrk(part->first_line, "0123456789{") &&
                       (part->lines != written || strstr(part->first_line, "addr"));
    if (part->lines - part->has_header != written) {
        return ss_fail(error, "%s has %" PRIu64 " rows, but %s says that its shard wrote %" PRIu64,
                       path, part->lines - part->has_header, part->path, written);
    }
    part->results = g_strdup(path);
    return true;
}

// The copy beside the metadata goes first: machines often all write to the same path.
static bool find_results(shard *part, GError **error) {
    const char *written = metadata_text(part->record, "output_filename");
    if (!written || g_str_equal(written, "-")) {
        return ss_fail(error, "the shard of %s wrote its results to no file; run it with -o",
                       part->path);
    }
    g_autofree char *folder = g_path_get_dirname(part->path);
    g_autofree char *name = g_path_get_basename(written);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    g_autofree char *own_name = g_path_get_basename(part->path);
    if (!g_str_equal(name, own_name) && g_file_test(beside, G_FILE_TEST_IS_REGULAR)) {
        return try_results(part, beside, error);
    }
    return g_file_test(written, G_FILE_TEST_IS_REGULAR)
               ? try_results(part, written, error)
               : ss_fail(error, "the results of %s are neither at %s nor beside it", part->path,
                         written);
}

static bool check_results(ss_merge *merge, GArray *sources, GError **error) {
    // Shards are disjoint, so two that found something cannot have one file.
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const shard *model = merge->shards;
    for (shard *part = merge->shards; part < merge->shards + merge->count; part++) {
        if (!find_results(part, error)) {
            return false;
        }
        ss_sources_add(sources, "a shard's results", part->results);
        if (part->lines > part->has_header &&
            !g_hash_table_add(owners, g_canonicalize_filename(part->results, NULL))) {
            return ss_fail(error, "two shards wrote to %s; give each its own -o", part->results);
        }
        model = model->lines ? model : part;
        if (part->lines &&
            (part->has_header != model->has_header ||
             (part->has_header && strcmp(part->first_line, model->first_line) != 0))) {
            return ss_fail(error, "%s and %s have different headers", model->results,
                           part->results);
        }
    }
    return true;
}

static bool load_shards(ss_merge *merge, char **metadata_paths, GArray *sources, GError **error) {
    const shard *first = NULL;
    for (char **path = metadata_paths; *path; path++) {
        g_autoptr(json_object) record = metadata_load(*path, error);
        shard next = {g_intern_string(*path), .record = record};
        if (!record || !place_shard(merge, &next, &first, error)) {
            return false;
        }
        ss_sources_add(sources, "a shard's metadata", *path);
    }
    return check_none_missing(merge, error) && check_results(merge, sources, error);
}

ss_merge *ss_merge_new(char **metadata_paths, GArray *sources, GError **error) {
    ss_merge *merge = g_new0(ss_merge, 1);
    if (!load_shards(merge, metadata_paths, sources, error)) {
        g_clear_pointer(&merge, ss_merge_free);
    }
    return merge;
}

void ss_merge_free(ss_merge *merge) {
    for (uint32_t i = 0; i < merge->count; i++) {
        json_object_put(merge->shards[i].record);
        g_free(merge->shards[i].results);
        g_free(merge->shards[i].first_line);
    }
    g_free(merge->shards);
    g_free(merge);
}

typedef struct {
    ss_output_file *out;
    bool skip_header;
} row_copier;

static bool copy_line(void *context, char *line, uint64_t number G_GNUC_UNUSED,
                      GError **error G_GNUC_UNUSED) {
    row_copier *copier = context;
    if (*line && !copier->skip_header) {
        ss_output_file_write(copier->out, line, strlen(line));
        ss_output_file_write(copier->out, "\n", 1);
    }
    copier->skip_header &= !*line;
    return true;
}

bool ss_merge_write_rows(const ss_merge *merge, ss_output_file *out, GError **error) {
    bool wrote_header = false;
    for (const shard *part = merge->shards; part < merge->shards + merge->count; part++) {
        row_copier copier = {out, .skip_header = wrote_header && part->has_header};
        wrote_header |= part->has_header;
        if (!ss_read_lines(part->results, copy_line, &copier, NULL, error) ||
            !ss_output_file_flush(out, error)) {
            return false;
        }
    }
    return true;
}

GPtrArray *ss_merge_shard_records(const ss_merge *merge) {
    GPtrArray *records = g_ptr_array_new();
    for (uint32_t i = 0; i < merge->count; i++) {
        g_ptr_array_add(records, merge->shards[i].record);
    }
    return records;
}

json_object *ss_merge_metadata(const ss_merge *merge) {
    g_autoptr(GPtrArray) records = ss_merge_shard_records(merge);
    return merged_metadata(records);
}
