// The location and owner of targets, from the databases and routing tables that a user names.
#pragma once

#include "smartscan/geo/geo.h"

// Lists end with NULL, or are NULL.
typedef struct {
    char **databases; // NULL: the installed ones
    char **ribs;      // MRT table dumps
    // Unless NULL, gets the open databases, whose digests wait until the caller closes them.
    ss_geo_databases **left_open;
} ss_place_files;

// Appends the files read to `sources`.
ss_geo *ss_places_load(const ss_place_files *files, const ss_ranges *targets, GArray *sources,
                       GError **error);
