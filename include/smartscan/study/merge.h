// Joins the shards of one scan.
#pragma once

#include "smartscan/base/json.h"
#include "smartscan/base/output_file.h"

typedef struct ss_merge ss_merge;

// Reads the metadata files and checks them and their results. Appends all of these to `sources`.
ss_merge *ss_merge_new(char **metadata_paths, GArray *sources, GError **error);
void ss_merge_free(ss_merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_merge, ss_merge_free)

// Writes the rows in the order of the shards, under one header if they have one.
bool ss_merge_write_rows(const ss_merge *merge, ss_output_file *out, GError **error);

// The metadata (json_object) of each shard in order, which `merge` still owns.
GPtrArray *ss_merge_shard_records(const ss_merge *merge);

// The metadata of the whole scan, without `output_filename`.
json_object *ss_merge_metadata(const ss_merge *merge);
