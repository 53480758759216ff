// A scan's metadata file, read back.
#pragma once

#include "smartscan/base/json.h"

json_object *metadata_load(const char *path, GError **error);

// Absent members, and those of another type, read as 0, NAN, false and NULL.
uint64_t metadata_count(json_object *record, const char *key);
double metadata_number(json_object *record, const char *key);
bool metadata_flag(json_object *record, const char *key);
const char *metadata_text(json_object *record, const char *key);

// The `field` of each of the inputs that have this role, in order.
char **metadata_inputs(json_object *record, const char *role, const char *field);
