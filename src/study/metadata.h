// A scan's metadata file, read back.
#pragma once

#include "smartscan/base/json.h"

json_object *metadata_load(const char *path, GError **error);

// X.json, when it is the metadata of X.csv or of X.csv.gz; it is then appended to `sources`.
json_object *metadata_beside(const char *results, GArray *sources);

// Whether the scan wrote its results to a file of this base name, or of one that has gained
// suffixes since, as by compression.
bool metadata_wrote(json_object *record, const char *name);

// SS_BARE_ADDRESS unless exactly one port was scanned.
uint32_t metadata_only_port(json_object *metadata);

// Absent members, and those of another type, read as 0, NAN, false and NULL.
uint64_t metadata_count(json_object *record, const char *key);
double metadata_number(json_object *record, const char *key);
bool metadata_flag(json_object *record, const char *key);
const char *metadata_text(json_object *record, const char *key);

// The addresses of the whole scan. A shard under --tpr has only its own in ZMap's key for them.
uint64_t metadata_address_count(json_object *record);

// In seconds since 1970; INT64_MIN when the member is not a time.
int64_t metadata_time(json_object *record, const char *key);

// The `field` of each of the inputs that have this role, in order.
char **metadata_inputs(json_object *record, const char *role, const char *field);

// In seconds since 1970, both included.
typedef struct {
    int64_t start, end;
} send_period;

// Appends to a GArray of send_period; false if the record, ours or ZMap's, has no send times.
bool metadata_add_send_period(json_object *record, GArray *periods);
