#include "smartscan/plan/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MANIFEST "manifest.json"
#define FORMAT "smartscan-model"

enum { MANIFEST_LIMIT = 64 << 20, FOREST_LIMIT = 1 << 30, MOST_FORESTS = 256 };

static ss_bundle *empty_bundle(void) {
    ss_bundle *bundle = g_new0(ss_bundle, 1);
    bundle->models =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return bundle;
}

ss_bundle *ss_bundle_new(const char *method) {
    ss_bundle *bundle = empty_bundle();
    bundle->manifest = json_object_new_object();
    ss_json_put_text(bundle->manifest, "format", FORMAT);
    ss_json_put_count(bundle->manifest, "version", SS_BUNDLE_VERSION);
    ss_json_put_text(bundle->manifest, "method", method);
    ss_json_put(bundle->manifest, "files", json_object_new_array());
    return bundle;
}

void ss_bundle_free(ss_bundle *bundle) {
    g_free(bundle->path);
    json_object_put(bundle->manifest);
    g_hash_table_unref(bundle->models);
    g_free(bundle);
}

const char *ss_bundle_method(const ss_bundle *bundle) {
    return json_object_get_string(ss_json_get(bundle->manifest, "/method", json_type_string));
}

bool ss_bundle_fail(const ss_bundle *bundle, const char *part, GError **error) {
    return ss_fail(error, "%s/" MANIFEST ": \"%s\" is missing or damaged; save the model again",
                   bundle->path, part);
}

static GBytes *read_file(const ss_bundle *bundle, const char *name, GArray *sources,
                         GError **error) {
    g_autofree char *path = g_build_filename(bundle->path, name, NULL);
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        ss_fail_errno(error, "%s is not a whole model bundle: cannot open %s", bundle->path, name);
        return NULL;
    }
    int limit = g_str_equal(name, MANIFEST) ? MANIFEST_LIMIT : FOREST_LIMIT;
    if (!S_ISREG(status.st_mode) || status.st_size > limit) {
        ss_fail(error, "%s is not a file of at most %d MiB", path, limit >> 20);
        return NULL;
    }
    char *text;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error)) {
        return NULL;
    }
    if (sources) {
        *ss_sources_add(sources, "model", path) = ss_digest_of(text, size);
    }
    return g_bytes_new_take(text, size);
}

static bool read_manifest(ss_bundle *bundle, GArray *sources, GError **error) {
    g_autoptr(GBytes) bytes = read_file(bundle, MANIFEST, sources, error);
    if (!bytes) {
        return false;
    }
    bundle->manifest = ss_json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!bundle->manifest) {
        g_prefix_error(error, "%s/" MANIFEST " is damaged; save the model again: ", bundle->path);
        return false;
    }
    json_object *version = ss_json_get(bundle->manifest, "/version", json_type_int);
    if (!g_str_equal(ss_json_get_text(bundle->manifest, "/format"), FORMAT)) {
        return ss_bundle_fail(bundle, "format", error);
    }
    if (json_object_get_int(version) < 1) {
        return ss_bundle_fail(bundle, "version", error);
    }
    return ss_json_check_version(bundle->manifest, bundle->path, SS_BUNDLE_VERSION, error) &&
           (ss_bundle_method(bundle) || ss_bundle_fail(bundle, "method", error));
}

static bool read_models(ss_bundle *bundle, GArray *sources, GError **error) {
    json_object *files = ss_json_get(bundle->manifest, "/files", json_type_array);
    for (size_t i = 0; files && i < json_object_array_length(files); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(files, i));
        if (!name || i == MOST_FORESTS || strchr(name, '/') ||
            g_hash_table_contains(bundle->models, name)) {
            return ss_bundle_fail(bundle, "files", error);
        }
        GBytes *model = read_file(bundle, name, sources, error);
        if (!model) {
            return false;
        }
        g_hash_table_insert(bundle->models, g_strdup(name), model);
    }
    return files || ss_bundle_fail(bundle, "files", error);
}

ss_bundle *ss_bundle_load(const char *path, GArray *sources, GError **error) {
    g_autoptr(ss_bundle) bundle = empty_bundle();
    bundle->path = g_strdup(path);
    return read_manifest(bundle, sources, error) && read_models(bundle, sources, error)
               ? g_steal_pointer(&bundle)
               : NULL;
}

void ss_bundle_add(ss_bundle *bundle, const char *name, const ss_forest *forest) {
    json_object_array_add(ss_json_get(bundle->manifest, "/files", json_type_array),
                          json_object_new_string(name));
    g_hash_table_insert(bundle->models, g_strdup(name), g_bytes_ref(ss_forest_model(forest)));
}

ss_forest *ss_bundle_forest(const ss_bundle *bundle, const char *name, ss_feature_kind kind,
                            uint32_t feature_count, GError **error) {
    GBytes *model = g_hash_table_lookup(bundle->models, name);
    if (!model) {
        ss_bundle_fail(bundle, name, error);
        return NULL;
    }
    ss_forest *forest = ss_forest_compile(model, kind, feature_count, error);
    if (!forest) {
        g_prefix_error(error, "%s/%s is unusable; save the model again: ", bundle->path, name);
    }
    return forest;
}

// A link to a bundle stays a link, and the bundle behind it is replaced.
static char *true_path(const char *path) {
    g_autofree char *resolved = realpath(path, NULL);
    return g_canonicalize_filename(resolved ? resolved : path, NULL);
}

static bool lists_file(const ss_bundle *bundle, const char *name) {
    json_object *files = ss_json_get(bundle->manifest, "/files", json_type_array);
    for (size_t i = 0; files && i < json_object_array_length(files); i++) {
        if (g_strcmp0(json_object_get_string(json_object_array_get_idx(files, i)), name) == 0) {
            return true;
        }
    }
    return files && g_str_equal(name, MANIFEST);
}

bool ss_bundle_check_destination(const char *path, GError **error) {
    g_autofree char *target = true_path(path);
    g_autofree char *parent = g_path_get_dirname(target);
    if (access(parent, W_OK | X_OK) != 0) {
        return ss_fail_errno(error, "cannot save a model in %s", parent);
    }
    if (!g_file_test(target, G_FILE_TEST_EXISTS)) {
        return true;
    }
    g_autoptr(GDir) folder = g_dir_open(target, 0, error);
    if (!folder) {
        return false;
    }
    g_autoptr(ss_bundle) old = empty_bundle();
    old->path = g_strdup(target);
    bool is_bundle = read_manifest(old, NULL, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (!is_bundle || !lists_file(old, name)) {
            return ss_fail(error,
                           "%s holds %s, which saving a model would delete; name a new folder",
                           path, name);
        }
    }
    return true;
}

static bool write_file(const char *folder, const char *name, const char *text, size_t size,
                       GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, text, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error);
}

static bool write_files(const ss_bundle *bundle, const char *folder, GError **error) {
    GHashTableIter iterator;
    void *name;
    void *model;
    g_hash_table_iter_init(&iterator, bundle->models);
    while (g_hash_table_iter_next(&iterator, &name, &model)) {
        if (!write_file(folder, name, g_bytes_get_data(model, NULL), g_bytes_get_size(model),
                        error)) {
            return false;
        }
    }
    const char *text = json_object_to_json_string_ext(
        bundle->manifest, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
    return write_file(folder, MANIFEST, text, strlen(text), error);
}

static void remove_folder(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_rmdir(path);
}

// Leaves any old bundle at `draft`.
static bool put_in_place(const char *draft, const char *target) {
    unsigned exchange = g_file_test(target, G_FILE_TEST_EXISTS) ? RENAME_EXCHANGE : 0;
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, target, exchange) == 0) {
        return true;
    }
    // NFS cannot exchange, so there the bundle is absent for a moment.
    g_autofree char *aside = g_strconcat(draft, ".old", NULL);
    return errno == EINVAL && exchange && rename(target, aside) == 0 &&
           rename(draft, target) == 0 && rename(aside, draft) == 0;
}

bool ss_bundle_save(const ss_bundle *bundle, const char *path, GError **error) {
    if (!ss_bundle_check_destination(path, error)) {
        return false;
    }
    g_autofree char *target = true_path(path);
    g_autofree char *draft = g_strconcat(target, ".new-XXXXXX", NULL);
    if (!g_mkdtemp_full(draft, 0777)) {
        return ss_fail_errno(error, "cannot create %s", draft);
    }
    if (!write_files(bundle, draft, error)) {
        remove_folder(draft);
        return false;
    }
    if (!put_in_place(draft, target)) {
        return ss_fail_errno(error, "the model is in %s, which cannot replace %s", draft, path);
    }
    remove_folder(draft);
    return true;
}
