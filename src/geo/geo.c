#include "smartscan/geo/geo.h"

#include "database.h"
#include "smartscan/base/random.h"

#include <glob.h>
#include <string.h>

const char *const SS_FIELD_NAMES[SS_FIELD_COUNT] = {"continent", "country", "region",       "city",
                                                    "as_number", "as_name", "prefix_length"};

struct ss_geo_databases {
    GPtrArray *files; // of geo_database
    GArray *sources;
    guint first_source;
};

static guint hash_place(const void *key) {
    uint64_t hash = 0;
    for (int field = 0; field < SS_FIELD_COUNT; field++) {
        hash = ss_hash(hash, (uintptr_t)((const ss_place *)key)->values[field]);
    }
    return (guint)hash;
}

static gboolean same_place(const void *a, const void *b) {
    return memcmp(a, b, sizeof(ss_place)) == 0;
}

static uint32_t index_place(ss_geo *geo, const ss_place *place) {
    void *index;
    if (!g_hash_table_lookup_extended(geo->place_indexes, place, NULL, &index)) {
        index = GUINT_TO_POINTER(geo->places->len);
        ss_place *copy = g_memdup2(place, sizeof *place);
        g_ptr_array_add(geo->places, copy);
        g_hash_table_insert(geo->place_indexes, copy, index);
        for (int field = 0; field < SS_FIELD_COUNT; field++) {
            geo->has_field[field] |= place->values[field] != NULL;
        }
    }
    return GPOINTER_TO_UINT(index);
}

ss_geo *ss_geo_new(void) {
    ss_geo *geo = g_new0(ss_geo, 1);
    geo->places = g_ptr_array_new_with_free_func(g_free);
    geo->segments = g_array_new(FALSE, FALSE, sizeof(ss_segment));
    geo->place_indexes = g_hash_table_new(hash_place, same_place);
    return geo;
}

void ss_geo_append(ss_geo *geo, ss_range range, const ss_place *place) {
    ss_segment segment = {range, index_place(geo, place)};
    if (geo->segments->len) {
        ss_segment *previous = &g_array_index(geo->segments, ss_segment, geo->segments->len - 1);
        if (previous->place == segment.place && previous->range.last + 1 == segment.range.first) {
            previous->range.last = segment.range.last;
            return;
        }
    }
    g_array_append_val(geo->segments, segment);
}

static bool walk_range(ss_geo *geo, GPtrArray *databases, ss_range range, GError **error) {
    for (uint64_t first = range.first; first <= range.last;) {
        ss_range piece = {(uint32_t)first, range.last};
        ss_place merged = {0};
        for (guint i = 0; i < databases->len; i++) {
            uint32_t last;
            const ss_place *found =
                geo_database_find(databases->pdata[i], piece.first, &last, error);
            if (!found) {
                return false;
            }
            piece.last = MIN(piece.last, last);
            for (int field = 0; field < SS_FIELD_COUNT; field++) {
                const char **value = &merged.values[field];
                *value = *value ? *value : found->values[field];
            }
        }
        ss_geo_append(geo, piece, &merged);
        first = (uint64_t)piece.last + 1;
    }
    return true;
}

static const char *prefix_name(ss_ipv6 address, unsigned length) {
    char text[SS_IPV6_TEXT + 4];
    g_snprintf(ss_ipv6_format(text, ss_range6_of_prefix(address, length).first), 5, "/%u", length);
    return g_intern_string(text);
}

void ss_geo_add_ipv6(ss_geo *geo, const ss_ranges *targets, const ss_stand_ins *stand_ins) {
    for (guint i = 0; stand_ins && i < targets->len; i++) {
        ss_range range = ss_ranges_at(targets, i);
        if (range.first >= SS_FIRST_STAND_IN) {
            ss_ipv6 address = ss_stand_in_address(stand_ins, range.first);
            ss_geo_append(geo, range,
                          &(ss_place){{[SS_COUNTRY] = prefix_name(address, 32),
                                       [SS_AS_NUMBER] = prefix_name(address, 48)}});
        }
    }
}

ss_geo_databases *ss_geo_databases_open(char **paths, GArray *sources, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)geo_database_close);
    guint first_source = sources ? sources->len : 0;
    for (; paths && *paths; paths++) {
        ss_sources_add(sources, "database", *paths);
        geo_database *database = geo_database_open(*paths, error);
        if (!database) {
            return NULL;
        }
        g_ptr_array_add(files, database);
    }
    ss_geo_databases opened = {g_steal_pointer(&files), sources, first_source};
    return g_memdup2(&opened, sizeof opened);
}

ss_geo *ss_geo_look_up(ss_geo_databases *databases, const ss_ranges *targets, GError **error) {
    g_autoptr(ss_geo) geo = ss_geo_new();
    for (guint i = 0; i < targets->len && ss_ranges_at(targets, i).first < SS_FIRST_STAND_IN; i++) {
        if (!walk_range(geo, databases->files, ss_ranges_at(targets, i), error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&geo);
}

void ss_geo_databases_close(ss_geo_databases *databases) {
    for (guint i = 0; i < databases->files->len; i++) {
        g_array_index(databases->sources, ss_source, databases->first_source + i).digest =
            geo_database_digest(databases->files->pdata[i]);
    }
    g_ptr_array_unref(databases->files);
    g_free(databases);
}

ss_geo *ss_geo_load(char **paths, const ss_ranges *targets, GArray *sources, GError **error) {
    g_autoptr(ss_geo_databases) databases = ss_geo_databases_open(paths, sources, error);
    return databases ? ss_geo_look_up(databases, targets, error) : NULL;
}

void ss_geo_free(ss_geo *geo) {
    g_hash_table_unref(geo->place_indexes);
    g_ptr_array_unref(geo->places);
    g_array_unref(geo->segments);
    g_free(geo);
}

char **ss_geo_installed(void) {
    glob_t found = {0};
    int status =
        glob("{/var/lib,/usr/share,/usr/local/share}/GeoIP/*.mmdb", GLOB_BRACE, NULL, &found);
    char **paths = status == 0 ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

uint32_t ss_geo_place_of(const ss_geo *geo, uint32_t address) {
    size_t index = 0;
    for (size_t count = geo->segments->len; count > 1; count -= count / 2) {
        index += ss_geo_segment(geo, index + count / 2)->range.first <= address ? count / 2 : 0;
    }
    return ss_geo_segment(geo, index)->place;
}
