// Files of scan results.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/pairset.h"

// The open pairs that the file lists within the space. `digest` may be NULL.
ss_pairset *ss_results_load(const char *path, const ss_space *space, ss_digest *digest,
                            GError **error);

// The same, into a set. `source` is a path, or PORT=PATH for a list of bare addresses.
bool ss_results_add(ss_pairset *pairs, const char *source, ss_digest *digest, GError **error);

// The path within such a source.
const char *ss_results_path(const char *source);
