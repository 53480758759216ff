#include "state_folder.h"

#include "smartscan/base/address.h"
#include "smartscan/base/result_file.h"
#include "smartscan/base/target_list.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define RECORD "state.json"
#define LOCK "smartscan.lock"
#define FORMAT "smartscan-state"

enum { STATE_VERSION = 1 };

// The record goes first, so that a scan half removed is no scan.
static const char *const OWN_FILES[] = {RECORD, "journal", "held-rows", "targets", "inputs"};

static const struct {
    const char *key;
    size_t offset;
} KEPT_PATHS[] = {
    {"output_file", offsetof(scan_settings, output_path)},
    {"metadata_file", offsetof(scan_settings, metadata_path)},
    {"probe_log", offsetof(scan_settings, probe_log_path)},
};

char *state_folder_file(const state_folder *state, const char *name) {
    return g_build_filename(state->path, name, NULL);
}

void state_folder_free(state_folder *state) {
    if (state->lock >= 0) {
        close(state->lock);
    }
    json_object_put(state->record);
    g_free(state->path);
    g_free(state);
}

static bool fail_damaged(const state_folder *state, GError **error) {
    return ss_fail(error, "%s/" RECORD " is damaged; remove the folder to start again",
                   state->path);
}

// The lock file also marks the folder as ours, so that nobody's own "inputs" is ever removed.
static bool lock_folder(state_folder *state, GError **error) {
    g_autofree char *lock = state_folder_file(state, LOCK);
    for (size_t i = 0; !g_file_test(lock, G_FILE_TEST_EXISTS) && i < G_N_ELEMENTS(OWN_FILES); i++) {
        g_autofree char *path = state_folder_file(state, OWN_FILES[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            return ss_fail(error, "%s is in the way; give --state a folder of its own", path);
        }
    }
    if (g_mkdir_with_parents(state->path, 0777) != 0 ||
        (state->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0) {
        return ss_fail_errno(error, "cannot write in %s", state->path);
    }
    if (flock(state->lock, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK
                   ? ss_fail(error,
                             "another scan is using %s; wait for it, or name another --state",
                             state->path)
                   : ss_fail_errno(error, "cannot lock %s", lock);
    }
    return true;
}

static bool read_record(state_folder *state, GError **error) {
    g_autofree char *path = state_folder_file(state, RECORD);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return true;
    }
    state->record = ss_json_load(path, SS_JSON_VALUE_LIMIT,
                                 "is damaged; remove the folder to start again", error);
    if (!state->record || !ss_json_check_version(state->record, path, STATE_VERSION, error)) {
        return false;
    }
    int version = json_object_get_int(ss_json_get(state->record, "/version", json_type_int));
    return (version >= 1 && ss_json_get(state->record, "/identity/seed", json_type_int)) ||
           fail_damaged(state, error);
}

// Copies are listed as NAME or PORT=NAME, within the folder.
static void restore_list(const state_folder *state, const char *pointer, char ***list) {
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    json_object *entries = ss_json_get(state->record, pointer, json_type_array);
    for (size_t i = 0; entries && i < json_object_array_length(entries); i++) {
        json_object *item = json_object_array_get_idx(entries, i);
        const char *entry = item ? json_object_get_string(item) : "";
        const char *name = ss_results_path(entry);
        g_autofree char *path = state_folder_file(state, name);
        g_autofree char *source = g_strdup_printf("%.*s%s", (int)(name - entry), entry, path);
        g_strv_builder_add(sources, source);
    }
    g_strfreev(*list);
    *list = g_strv_builder_end(sources);
}

static void restore_settings(const state_folder *state, scan_settings *settings) {
    if (!settings->seed.given) {
        settings->seed.value =
            json_object_get_uint64(ss_json_get(state->record, "/identity/seed", json_type_int));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT_PATHS); i++) {
        *(const char **)((char *)settings + KEPT_PATHS[i].offset) = g_intern_string(
            json_object_get_string(json_object_object_get(state->record, KEPT_PATHS[i].key)));
    }
    restore_list(state, "/databases", &settings->databases);
    restore_list(state, "/ribs", &settings->ribs);
    restore_list(state, "/history", &settings->history);
    g_autofree char *model = state_folder_file(state, "inputs/model");
    settings->model = g_file_test(model, G_FILE_TEST_IS_DIR) ? g_intern_string(model) : NULL;
}

state_folder *state_folder_open(scan_settings *settings, GError **error) {
    state_folder *state = g_new(state_folder, 1);
    *state = (state_folder){g_canonicalize_filename(settings->state, NULL), .lock = -1};
    if (!lock_folder(state, error) || !read_record(state, error)) {
        state_folder_free(state);
        return NULL;
    }
    if (state->record) {
        restore_settings(state, settings);
    }
    return state;
}

ss_ranges *state_folder_targets(const state_folder *state, GError **error) {
    g_autofree char *path = state_folder_file(state, "targets");
    g_autoptr(ss_target_list) list = ss_target_list_new();
    if (!ss_read_lines(path, ss_target_list_add_line, list, NULL, error)) {
        return NULL;
    }
    ss_ranges_normalize(list->ranges);
    return g_str_equal(ss_json_get_text(state->record, "/targets_digest"),
                       ss_ranges_digest(list->ranges).hex) ||
                   fail_damaged(state, error)
               ? g_array_ref(list->ranges)
               : NULL;
}

bool state_folder_check(const state_folder *state, json_object *identity, GError **error) {
    json_object *earlier = ss_json_get(state->record, "/identity", json_type_object);
    json_object_object_foreach(identity, key, value) {
        json_object *before;
        if (json_object_object_get_ex(earlier, key, &before) &&
            g_strcmp0(json_object_get_string(value), json_object_get_string(before)) != 0) {
            return ss_fail(error,
                           "the unfinished scan in %s had other %s; repeat its command, or remove "
                           "the folder to give it up",
                           state->path, key);
        }
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return remove(path);
}

bool state_folder_finish(const state_folder *state, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(OWN_FILES); i++) {
        g_autofree char *path = state_folder_file(state, OWN_FILES[i]);
        if (nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT) {
            return ss_fail_errno(error, "cannot remove %s", path);
        }
    }
    // A kill can leave the draft of a file that was being replaced.
    g_autoptr(GDir) folder = g_dir_open(state->path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = state_folder_file(state, name);
        if (g_regex_match_simple("^(state\\.json|targets)\\.[0-9A-Z]{6}$", name, 0, 0)) {
            g_unlink(path);
        }
    }
    return true;
}

static bool write_file(const state_folder *state, const char *name, const char *bytes, size_t size,
                       GError **error) {
    g_autofree char *path = state_folder_file(state, name);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return ss_fail_errno(error, "cannot create %s", folder);
    }
    return g_file_set_contents_full(path, bytes, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error);
}

// A kill can leave a temporary file, so the writing is done in a folder that is removed whole.
static bool write_at_top(const state_folder *state, const char *name, const char *text,
                         GError **error) {
    g_autofree char *draft_name = g_build_filename("inputs", name, NULL);
    if (!write_file(state, draft_name, text, strlen(text), error)) {
        return false;
    }
    int folder = open(state->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok =
        (folder >= 0 && renameat(folder, draft_name, folder, name) == 0 && fsync(folder) == 0) ||
        ss_fail_errno(error, "cannot write in %s", state->path);
    if (folder >= 0) {
        close(folder);
    }
    return ok;
}

static bool copy_in(const state_folder *state, const char *path, const char *name, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return ss_fail(error, "--state keeps a copy of %s, which must be a regular file", path);
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file && write_file(state, name, g_mapped_file_get_contents(file),
                              g_mapped_file_get_length(file), error);
}

static bool copy_inputs(const state_folder *state, const scan_settings *settings,
                        const GArray *sources, json_object *record, GError **error) {
    json_object *databases = ss_json_put(record, "databases", json_object_new_array());
    json_object *ribs = ss_json_put(record, "ribs", json_object_new_array());
    json_object *history = ss_json_put(record, "history", json_object_new_array());
    for (guint i = 0; i < sources->len; i++) {
        const ss_source *source = &g_array_index(sources, ss_source, i);
        bool is_model = g_str_equal(source->role, "model");
        json_object *list = g_str_equal(source->role, "database")  ? databases
                            : g_str_equal(source->role, "rib")     ? ribs
                            : g_str_equal(source->role, "history") ? history
                                                                   : NULL;
        g_autofree char *base = g_path_get_basename(source->path);
        g_autofree char *name = is_model ? g_strconcat("inputs/model/", base, NULL)
                                         : g_strdup_printf("inputs/%s-%u", source->role, i);
        if ((list || is_model) && !copy_in(state, source->path, name, error)) {
            return false;
        }
        if (list) {
            const char *typed =
                list == history ? settings->history[json_object_array_length(list)] : "";
            g_autofree char *entry =
                g_strdup_printf("%.*s%s", (int)(ss_results_path(typed) - typed), typed, name);
            json_object_array_add(list, json_object_new_string(entry));
        }
    }
    return true;
}

static bool write_targets(const state_folder *state, const ss_ranges *targets, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        char first[SS_ADDRESS_TEXT];
        char last[SS_ADDRESS_TEXT];
        ss_address_format(first, ss_ranges_at(targets, i).first);
        ss_address_format(last, ss_ranges_at(targets, i).last);
        g_string_append_printf(text, "%s-%s\n", first, last);
    }
    return write_at_top(state, "targets", text->str, error);
}

// The record is written last: until it exists, there is no scan to continue.
bool state_folder_begin(state_folder *state, const scan_settings *settings, const GArray *sources,
                        const ss_ranges *targets, json_object *identity, json_object *facts,
                        GError **error) {
    g_autoptr(json_object) record = json_object_new_object();
    ss_json_put_text(record, "format", FORMAT);
    ss_json_put_count(record, "version", STATE_VERSION);
    ss_json_put(record, "identity", json_object_get(identity));
    ss_json_put(record, "facts", json_object_get(facts));
    ss_json_put_text(record, "targets_digest", ss_ranges_digest(targets).hex);
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT_PATHS); i++) {
        const char *path = *(const char *const *)((const char *)settings + KEPT_PATHS[i].offset);
        g_autofree char *absolute =
            path && !g_str_equal(path, "-") ? g_canonicalize_filename(path, NULL) : g_strdup(path);
        ss_json_put(record, KEPT_PATHS[i].key, absolute ? json_object_new_string(absolute) : NULL);
    }
    if (!state_folder_finish(state, error) ||
        !copy_inputs(state, settings, sources, record, error) ||
        !write_targets(state, targets, error)) {
        return false;
    }
    const char *text = json_object_to_json_string_ext(record, JSON_C_TO_STRING_PRETTY |
                                                                  JSON_C_TO_STRING_NOSLASHESCAPE);
    return write_at_top(state, RECORD, text, error);
}
