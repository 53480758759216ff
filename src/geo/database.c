#include "database.h"

#include <inttypes.h>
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

geo_database *geo_database_open(const char *path, GError **error) {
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
    database->records = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return g_steal_pointer(&database);
}

void geo_database_close(geo_database *database) {
    MMDB_close(&database->mmdb);
    g_hash_table_unref(database->records);
    g_free(database);
}

ss_digest geo_database_digest(const geo_database *database) {
    return ss_digest_of(database->mmdb.file_content, (size_t)database->mmdb.file_size);
}

// The format lets a writer store a number in whichever of its types holds it.
static char *text_of(const MMDB_entry_data_s *data) {
    switch (data->type) {
    case MMDB_DATA_TYPE_UTF8_STRING:
        return data->data_size ? g_utf8_make_valid(data->utf8_string, data->data_size) : NULL;
    case MMDB_DATA_TYPE_UINT16:
        return g_strdup_printf("%" PRIu16, data->uint16);
    case MMDB_DATA_TYPE_UINT32:
        return g_strdup_printf("%" PRIu32, data->uint32);
    case MMDB_DATA_TYPE_INT32:
        return g_strdup_printf("%" PRId32, data->int32);
    case MMDB_DATA_TYPE_UINT64:
        return g_strdup_printf("%" PRIu64, data->uint64);
    default:
        return NULL;
    }
}

// Returns a libmaxminddb status. A path that leads nowhere is no failure.
static int read_place(MMDB_entry_s *entry, ss_place *place) {
    for (size_t i = 0; i < G_N_ELEMENTS(LAYOUTS); i++) {
        ss_geo_field field = LAYOUTS[i].field;
        if (place->values[field]) {
            continue;
        }
        MMDB_entry_data_s data;
        int status = MMDB_aget_value(entry, &data, LAYOUTS[i].path);
        if (status == MMDB_INVALID_DATA_ERROR) {
            return status;
        }
        g_autofree char *text = status == MMDB_SUCCESS && data.has_data ? text_of(&data) : NULL;
        bool prefixed = text && field == SS_AS_NUMBER && g_str_has_prefix(text, "AS");
        place->values[field] = g_intern_string(prefixed ? text + 2 : text);
    }
    return MMDB_SUCCESS;
}

static const ss_place *decode(geo_database *database, MMDB_entry_s *entry, int *status) {
    ss_place *place = g_hash_table_lookup(database->records, GUINT_TO_POINTER(entry->offset));
    if (!place) {
        place = g_new0(ss_place, 1);
        *status = read_place(entry, place);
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
        database->current = status == MMDB_SUCCESS && result.found_entry
                                ? decode(database, &result.entry, &status)
                                : &UNKNOWN;
        if (status != MMDB_SUCCESS) {
            ss_fail(error, "%s is damaged (%s); download it again", database->mmdb.filename,
                    MMDB_strerror(status));
            return NULL;
        }
        // An IPv6 database counts the 96 bits above IPv4 too. The length is right for a miss also.
        int length = result.netmask - (database->mmdb.metadata.ip_version == 6 ? 96 : 0);
        database->current_last = ss_range_of_prefix(address, (unsigned)CLAMP(length, 0, 32)).last;
    }
    *last = database->current_last;
    return database->current;
}
