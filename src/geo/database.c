#include "database.h"

#include <maxminddb.h>

// For each field, the first path that leads to a value wins.
static const struct {
    ss_geo_field field;
    const char *path[5];
} LAYOUTS[] = {
    {SS_CONTINENT, {"continent", "code"}},
    {SS_CONTINENT, {"continent_code"}},
    {SS_CONTINENT, {"continent"}},
    {SS_COUNTRY, {"country", "iso_code"}},
    {SS_COUNTRY, {"country_code"}},
    {SS_COUNTRY, {"country"}},
    {SS_COUNTRY, {"registered_country", "iso_code"}},
    {SS_REGION, {"subdivisions", "0", "names", "en"}},
    {SS_REGION, {"region"}},
    {SS_REGION, {"state1"}},
    {SS_CITY, {"city", "names", "en"}},
    {SS_CITY, {"city"}},
    {SS_AS_NUMBER, {"autonomous_system_number"}},
    {SS_AS_NUMBER, {"traits", "autonomous_system_number"}},
    {SS_AS_NUMBER, {"asn"}},
    {SS_AS_NAME, {"autonomous_system_organization"}},
    {SS_AS_NAME, {"traits", "autonomous_system_organization"}},
    {SS_AS_NAME, {"as_name"}},
};

struct geo_database {
    MMDB_s mmdb;
    GHashTable *records; // offset in the file -> ss_place
    const ss_place *current;
    uint32_t current_last;
};

geo_database *geo_database_open(const char *path, ss_digest *digest, GError **error) {
    g_autofree geo_database *database = g_new0(geo_database, 1);
    int status = MMDB_open(path, MMDB_MODE_MMAP, &database->mmdb);
    if (status == MMDB_FILE_OPEN_ERROR) {
        ss_fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    if (status != MMDB_SUCCESS) {
        ss_fail(error, "%s is not a usable MMDB file (%s); unpack or download it again", path,
                MMDB_strerror(status));
        return NULL;
    }
    *digest = ss_digest_of(database->mmdb.file_content, (size_t)database->mmdb.file_size);
    database->records = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return g_steal_pointer(&database);
}

void geo_database_close(geo_database *database) {
    MMDB_close(&database->mmdb);
    g_hash_table_unref(database->records);
    g_free(database);
}

static const char *read_value(MMDB_entry_s *entry, ss_geo_field field, const char *const *path) {
    MMDB_entry_data_s data;
    if (MMDB_aget_value(entry, &data, path) != MMDB_SUCCESS || !data.has_data) {
        return NULL;
    }
    g_autofree char *text = NULL;
    if (data.type == MMDB_DATA_TYPE_UTF8_STRING && data.data_size) {
        text = g_utf8_make_valid(data.utf8_string, data.data_size);
    } else if (data.type == MMDB_DATA_TYPE_UINT32) {
        text = g_strdup_printf("%u", data.uint32);
    } else {
        return NULL;
    }
    return g_intern_string(field == SS_AS_NUMBER && g_str_has_prefix(text, "AS") ? text + 2 : text);
}

static const ss_place *decode(geo_database *database, MMDB_entry_s *entry) {
    ss_place *place = g_hash_table_lookup(database->records, GUINT_TO_POINTER(entry->offset));
    if (!place) {
        place = g_new0(ss_place, 1);
        for (size_t i = 0; i < G_N_ELEMENTS(LAYOUTS); i++) {
            const char **value = &place->values[LAYOUTS[i].field];
            *value = *value ? *value : read_value(entry, LAYOUTS[i].field, LAYOUTS[i].path);
        }
        g_hash_table_insert(database->records, GUINT_TO_POINTER(entry->offset), place);
    }
    return place;
}

const ss_place *geo_database_find(geo_database *database, uint32_t address, uint32_t *last,
                                  GError **error) {
    static const ss_place UNKNOWN;
    if (!database->current || address > database->current_last) {
        struct sockaddr_in key = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(address)};
        int status;
        MMDB_lookup_result_s result =
            MMDB_lookup_sockaddr(&database->mmdb, (const struct sockaddr *)&key, &status);
        if (status != MMDB_SUCCESS) {
            ss_fail(error, "%s is damaged (%s); download it again", database->mmdb.filename,
                    MMDB_strerror(status));
            return NULL;
        }
        // An IPv6 database counts the 96 bits above IPv4 too. The length is right for a miss also.
        int length = result.netmask - (database->mmdb.metadata.ip_version == 6 ? 96 : 0);
        database->current_last = ss_range_of_prefix(address, (unsigned)CLAMP(length, 0, 32)).last;
        database->current = result.found_entry ? decode(database, &result.entry) : &UNKNOWN;
    }
    *last = database->current_last;
    return database->current;
}
