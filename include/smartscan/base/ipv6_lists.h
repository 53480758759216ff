// Files of IPv6 addresses and prefixes.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/ipv6.h"

// The IPv6 entries of list files (NULL, or ending with NULL), as one normalized set. Appends the
// files to `sources` under `role`. With `blocks`, they are read as blocklists are.
ss_ranges6 *ss_ipv6_ranges_load(char **paths, const char *role, bool blocks, GArray *sources,
                                GError **error);

// A file of single addresses, as a sorted GArray of distinct ss_ipv6. Fails if it has none.
GArray *ss_ipv6_addresses_load(const char *path, const char *role, GArray *sources, GError **error);

// Where addresses may be generated from `seeds`: within the allowlists, if any, and outside the
// blocklists and the reserved ranges.
ss_ranges6 *ss_ipv6_scope(const GArray *seeds, const ss_ranges6 *allowed,
                          const ss_ranges6 *blocked);
