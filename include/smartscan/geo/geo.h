// Where each target is and who owns it, from MMDB databases and a routing table.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/stand_ins.h"

typedef enum {
    SS_CONTINENT,
    SS_COUNTRY,
    SS_REGION,
    SS_CITY,
    SS_AS_NUMBER,
    SS_AS_NAME,
    SS_PREFIX_LENGTH,
    SS_FIELD_COUNT
} ss_geo_field;

extern const char *const SS_FIELD_NAMES[SS_FIELD_COUNT];

// One distinct combination of values. Each is an interned string, so equal values have equal
// pointers, or NULL.
typedef struct {
    const char *values[SS_FIELD_COUNT];
} ss_place;

typedef struct {
    ss_range range;
    uint32_t place;
} ss_segment;

typedef struct {
    GPtrArray *places;              // of ss_place
    GArray *segments;               // of ss_segment: the targets, exactly and in order
    bool has_field[SS_FIELD_COUNT]; // whether any target has a value
    GHashTable *place_indexes;
} ss_geo;

ss_geo *ss_geo_new(void);

// The range must lie above all those before it.
void ss_geo_append(ss_geo *geo, ss_range range, const ss_place *place);

// Where several databases have a field, the first wins. With no path, all targets share one empty
// place. Appends the files to `sources`.
ss_geo *ss_geo_load(char **paths, const ss_ranges *targets, GArray *sources, GError **error);

// The same in steps, for a caller that cannot wait for the files to be hashed: their digests in
// `sources` stay empty until the databases are closed. They serve one look-up.
typedef struct ss_geo_databases ss_geo_databases;
ss_geo_databases *ss_geo_databases_open(char **paths, GArray *sources, GError **error);
ss_geo *ss_geo_look_up(ss_geo_databases *databases, const ss_ranges *targets, GError **error);
void ss_geo_databases_close(ss_geo_databases *databases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_geo_databases, ss_geo_databases_close)

// Databases leave out stand-ins. This adds them, with the /32 as their country and the /48 as their
// AS.
void ss_geo_add_ipv6(ss_geo *geo, const ss_ranges *targets, const ss_stand_ins *stand_ins);

typedef struct {
    uint32_t address, origin; // the AS, or 0 when it is unknown
    uint8_t length;
} ss_route;

// A copy in which each target has the length, and if known the origin AS, of the longest route to
// it; without one, the length is "unrouted". `routes` are sorted by address, and have no host bits.
ss_geo *ss_geo_with_routes(const ss_geo *geo, const ss_route *routes, size_t count);

void ss_geo_free(ss_geo *geo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_geo, ss_geo_free)

// The .mmdb files in the folders where GeoIP updaters put them.
char **ss_geo_installed(void);

static inline const ss_segment *ss_geo_segment(const ss_geo *geo, size_t index) {
    return &g_array_index(geo->segments, ss_segment, index);
}

// The place of a target address.
uint32_t ss_geo_place_of(const ss_geo *geo, uint32_t address);
