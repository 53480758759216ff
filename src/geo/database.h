// One MMDB file, in any of the known record layouts.
#pragma once

#include "smartscan/geo/geo.h"

typedef struct geo_database geo_database;

geo_database *geo_database_open(const char *path, GError **error);
void geo_database_close(geo_database *database);

ss_digest geo_database_digest(const geo_database *database);

// The values for `address`, which hold up to `*last`. Addresses must be asked in rising order.
const ss_place *geo_database_find(geo_database *database, uint32_t address, uint32_t *last,
                                  GError **error);
