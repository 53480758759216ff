// The --state folder: what makes an unfinished scan that scan. See docs/resuming.md.
#pragma once

#include "scan_settings.h"

#include "smartscan/base/json.h"

typedef struct {
    char *path;
    int lock;
    json_object *record; // NULL unless a scan is unfinished
} state_folder;

// Creates and locks the folder. For an unfinished scan, gives `settings` its seed, its output
// files and its copies of databases, history and model.
state_folder *state_folder_open(scan_settings *settings, GError **error);
void state_folder_free(state_folder *state);

char *state_folder_file(const state_folder *state, const char *name);

// The unfinished scan's targets.
ss_ranges *state_folder_targets(const state_folder *state, GError **error);

// Fails, naming the key, where the two objects differ.
bool state_folder_check(const state_folder *state, json_object *identity, GError **error);

// Starts a scan here. `facts` are kept in the record.
bool state_folder_begin(state_folder *state, const scan_settings *settings, const GArray *sources,
                        const ss_ranges *targets, json_object *identity, json_object *facts,
                        GError **error);

// Leaves the folder ready for a new scan.
bool state_folder_finish(const state_folder *state, GError **error);
