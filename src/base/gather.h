// Reads all the lists that a scan names, and looks up their host names.
#pragma once

#include "smartscan/base/targets.h"

// The IPv6 entries of each kind of list, and the IPv4 ones of the address list.
typedef struct {
    ss_ranges *listed;
    ss_ranges6 *allowed6, *listed6, *blocked6;
} other_entries;

static inline void other_entries_clear(other_entries *entries) {
    g_array_unref(entries->listed);
    g_array_unref(entries->allowed6);
    g_array_unref(entries->listed6);
    g_array_unref(entries->blocked6);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(other_entries, other_entries_clear)

// Sets only `allowlisted` and `blocklisted`. `others` must be cleared even after a failure.
ss_targets *gather_all(const ss_target_options *options, GArray *sources, other_entries *others,
                       GError **error);
