// What `bgp features` and `bgp detect` share.
#pragma once

#include "smartscan/base/output_file.h"

// The distinct AS numbers (uint32_t) in the values of --as, which may be NULL.
GArray *bgp_parse_ases(char **values, GError **error);

// `path` may be NULL, for stdout. Refuses one of `inputs`, or `other_input` unless that is NULL.
ss_output_file *bgp_open_output(const char *path, char **inputs, const char *other_input,
                                GPtrArray *files, GError **error);

// Empties the file the first time, which callers put off until some input has been read.
bool bgp_start_output(ss_output_file *out, GError **error);
