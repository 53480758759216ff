// Files of scan results.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/pairset.h"

// The open pairs that the file lists within the space. `digest` may be NULL.
ss_pairset *ss_results_load(const char *path, const ss_space *space, ss_digest *digest,
                            GError **error);
