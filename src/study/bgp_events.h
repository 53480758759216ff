// The file of --events.
#pragma once

#include "smartscan/base/input.h"

typedef struct {
    char *name;
    uint32_t asn;
    double start, end; // seconds since the epoch
} known_event;

// A GArray of known_event.
GArray *events_load(const char *path, GArray *sources, GError **error);

// The event that was going on when a window ended, or NULL.
const known_event *events_find(const GArray *events, uint32_t asn, double time);
