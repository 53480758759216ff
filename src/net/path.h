// The ways out: for each target, an interface, a source address and a next hop.
#pragma once

#include "settings.h"

// The targets from `first` up to the next stretch's take one hop.
typedef struct {
    ss_ipv6 first;
    unsigned hop;
} ss_stretch;

typedef struct {
    GArray *interfaces;                 // of ss_interface, by egress
    GArray *hops;                       // of ss_hop
    GArray *stretches[SS_FAMILY_COUNT]; // of ss_stretch, rising
    unsigned main_hop;                  // that of the longest run of targets
    const ss_stand_ins *stand_ins;
} ss_paths;

// Sends nothing. The paths must be cleared even after a failure.
bool ss_paths_find(const ss_space *space, const ss_wire_settings *settings, ss_paths *paths,
                   GError **error);
void ss_paths_clear(ss_paths *paths);

static inline const ss_hop *ss_paths_hop(const ss_paths *paths, uint32_t target) {
    bool ipv6 = paths->stand_ins && target >= SS_FIRST_STAND_IN;
    ss_ipv6 address = ipv6 ? ss_stand_in_address(paths->stand_ins, target) : target;
    const GArray *stretches = paths->stretches[ipv6 ? SS_V6 : SS_V4];
    guint low = 0;
    for (guint high = stretches->len; high - low > 1;) {
        guint middle = (low + high) / 2;
        if (g_array_index(stretches, ss_stretch, middle).first <= address) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return &g_array_index(paths->hops, ss_hop, g_array_index(stretches, ss_stretch, low).hop);
}
