// The ways out: for each target, an interface, a source address and a next hop.
#pragma once

#include "settings.h"

// The targets from `first` up to the next stretch's take one hop.
typedef struct {
    uint32_t first;
    unsigned hop;
} ss_stretch;

typedef struct {
    GArray *interfaces; // of ss_interface, by egress
    GArray *hops;       // of ss_hop
    GArray *stretches;  // of ss_stretch, rising
    unsigned main_hop;  // that of the longest run of targets
} ss_paths;

// The paths must be cleared even after a failure.
bool ss_paths_find(const ss_space *space, const ss_wire_settings *settings, ss_paths *paths,
                   GError **error);
void ss_paths_clear(ss_paths *paths);

static inline const ss_hop *ss_paths_hop(const ss_paths *paths, uint32_t target) {
    guint low = 0;
    for (guint high = paths->stretches->len; high - low > 1;) {
        guint middle = (low + high) / 2;
        if (g_array_index(paths->stretches, ss_stretch, middle).first <= target) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return &g_array_index(paths->hops, ss_hop,
                          g_array_index(paths->stretches, ss_stretch, low).hop);
}
