// A model bundle: a folder with manifest.json and ordinary XGBoost files. See docs/models.md.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/json.h"
#include "smartscan/learn/forest.h"

enum { SS_BUNDLE_VERSION = 1 };

typedef struct {
    char *path; // NULL for a new bundle
    json_object *manifest;
    GHashTable *models; // file name -> GBytes
} ss_bundle;

ss_bundle *ss_bundle_new(const char *method);
void ss_bundle_free(ss_bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_bundle, ss_bundle_free)

// Appends every file to `sources`.
ss_bundle *ss_bundle_load(const char *path, GArray *sources, GError **error);

const char *ss_bundle_method(const ss_bundle *bundle);

void ss_bundle_add(ss_bundle *bundle, const char *name, const ss_forest *forest);
ss_forest *ss_bundle_forest(const ss_bundle *bundle, const char *name, ss_feature_kind kind,
                            uint32_t feature_count, GError **error);

// Sets an error about the manifest's `part`, and returns false.
bool ss_bundle_fail(const ss_bundle *bundle, const char *part, GError **error);

// Whether saving at `path` could work and would replace nothing but a bundle.
bool ss_bundle_check_destination(const char *path, GError **error);

// Readers see the old bundle or the new one, never a mixture, even after a power cut.
bool ss_bundle_save(const ss_bundle *bundle, const char *path, GError **error);
