// Spaces and rounds for this layer's tests.
#pragma once

#include "settings.h"
#include "support.h"

#define LAB_NETWORK UINT32_C(0xc6120000) // 198.18.0.0

// A prefix, on ports 80, 81 and so on.
static inline ss_space *space_of(uint32_t address, unsigned length, uint32_t port_count) {
    g_autoptr(ss_ranges) ranges = ss_ranges_new();
    ss_ranges_add(ranges, ss_range_of_prefix(address, length));
    uint16_t *ports = g_new(uint16_t, port_count);
    for (uint32_t i = 0; i < port_count; i++) {
        ports[i] = (uint16_t)(80 + i);
    }
    ss_space *space = ss_space_new(ranges, ports, port_count);
    g_free(ports);
    return space;
}

static inline ss_wire_settings settings_of(ss_wire_options options, const ss_space *space) {
    ss_wire_settings settings;
    assert_true(ss_wire_settings_parse(&options, space, &settings, NULL));
    return settings;
}

// Every pair of some neighbouring blocks.
static inline ss_round *round_of(const ss_space *space, uint32_t first_block, uint32_t blocks) {
    ss_round *round = ss_round_new();
    for (uint32_t block = first_block; block < first_block + blocks; block++) {
        for (uint32_t port = 0; port < space->port_count; port++) {
            ss_round_add(round, block, port, ss_space_targets(space, block));
        }
    }
    return round;
}

// The most that any span of this length holds of `times`, a rising array of int64_t.
static inline guint busiest(const GArray *times, int64_t span) {
    guint most = 0;
    for (guint first = 0, last = 0; last < times->len; last++) {
        while (g_array_index(times, int64_t, last) - g_array_index(times, int64_t, first) >= span) {
            first++;
        }
        most = MAX(most, last - first + 1);
    }
    return most;
}
