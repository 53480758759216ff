#include "smartscan/base/address.h"
#include "smartscan/base/random.h"
#include "smartscan/geo/geo.h"
#include "support.h"

static ss_geo *load(const char *first, const char *second, ss_range range) {
    char *paths[] = {(char *)shared_path(first), second ? (char *)shared_path(second) : NULL, NULL};
    g_autoptr(ss_ranges) targets = ss_ranges_new();
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    ss_ranges_add(targets, range);
    ss_geo *geo = ss_geo_load(paths, targets, sources, NULL);
    assert_non_null(geo);
    return geo;
}

static const ss_place *place_at(const ss_geo *geo, uint32_t address) {
    return geo->places->pdata[ss_geo_place_of(geo, address)];
}

TEST(every_layout_gives_its_fields) {
    static const struct {
        const char *file, *address;
        ss_geo_field field;
        const char *value;
    } CASES[] = {
        {"GeoLite2-ASN-Test", "1.128.0.0", SS_AS_NUMBER, "1221"},
        {"GeoLite2-Country-Test", "81.2.69.160", SS_COUNTRY, "GB"},
        {"GeoLite2-City-Test", "81.2.69.160", SS_CONTINENT, "EU"},
        {"GeoLite2-City-Test", "81.2.69.160", SS_REGION, "England"},
        {"GeoLite2-City-Test", "81.2.69.160", SS_CITY, "London"},
        {"ipinfo_lite_sample", "1.0.0.1", SS_AS_NUMBER, "13335"},
        {"ipinfo_lite_sample", "1.0.0.1", SS_COUNTRY, "AU"},
        {"ip_country_asn_sample", "1.0.0.1", SS_COUNTRY, "AU"},
        {"ip_country_asn_sample", "1.0.0.1", SS_AS_NAME, "Cloudflare, Inc."},
        {"ipinfo_location_sample", "1.0.0.1", SS_CONTINENT, "OC"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        char path[100];
        g_snprintf(path, sizeof path, "data/mmdb/samples/%s.mmdb", CASES[i].file);
        uint32_t address;
        assert_true(ss_address_parse(CASES[i].address, &address));
        g_autoptr(ss_geo) geo = load(path, NULL, ss_range_of_prefix(0, 0));
        assert_string_equal(place_at(geo, address)->values[CASES[i].field], CASES[i].value);
    }
}

// This also pins libmaxminddb's prefix length for a miss, which its manual does not promise.
TEST(walking_ranges_agrees_with_single_look_ups) {
    const char *files[] = {"data/mmdb/samples/GeoLite2-ASN-Test.mmdb",
                           "data/mmdb/samples/GeoLite2-City-Test.mmdb"};
    g_autoptr(ss_geo) geo = load(files[0], files[1], (ss_range){0, SS_FIRST_STAND_IN - 1});
    assert_true(geo->segments->len > 100);
    uint32_t next = 0;
    for (guint i = 0; i < geo->segments->len; i++) {
        ss_range range = ss_geo_segment(geo, i)->range;
        assert_int_equal(range.first, next);
        next = range.last + 1;
        uint32_t address =
            i % 2 ? range.last
                  : range.first + (uint32_t)(ss_uniform(1, i) * (range.last - range.first));
        g_autoptr(ss_geo) single = load(files[0], files[1], (ss_range){address, address});
        assert_memory_equal(place_at(single, address), place_at(geo, address), sizeof(ss_place));
    }
    assert_int_equal(next, SS_FIRST_STAND_IN);
}

TEST(a_file_that_is_no_database_is_named) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/8", "80");
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    char *paths[] = {(char *)scratch_file("city.mmdb", "<html>"), NULL};
    GError *error = NULL;
    assert_null(ss_geo_load(paths, space->ranges, sources, &error));
    assert_error_has(&error, "city.mmdb is not a usable MMDB file");
}

// A database in which the lower half of IPv4 has one field, whose encoded value is given.
static char *database_with_as_number(const char *value, gssize size) {
    static const char HEAD[] = "\0\0\x11\0\0\1"
                               "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                               "\341\130autonomous_system_number";
    static const char METADATA[] = "\253\315\357MaxMind.com\351"
                                   "\112node_count\301\1\113record_size\241\30\112ip_version\241\4"
                                   "\115database_type\101x\111languages\0\4\113description\340"
                                   "\133binary_format_major_version\241\2"
                                   "\133binary_format_minor_version\240\113build_epoch\1\2\1";
    g_autoptr(GString) file = g_string_new_len(HEAD, sizeof HEAD - 1);
    g_string_append_len(g_string_append_len(file, value, size), METADATA, sizeof METADATA - 1);
    const char *path = scratch_path("made-up.mmdb");
    assert_true(g_file_set_contents(path, file->str, (gssize)file->len, NULL));
    return (char *)path;
}

static ss_geo *load_as_number(const char *value, gssize size, GError **error) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/8", "80");
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    char *paths[] = {database_with_as_number(value, size), NULL};
    return ss_geo_load(paths, space->ranges, sources, error);
}

TEST(an_as_number_may_have_any_integer_type) {
    static const char *const SEVENS[] = {"\241\7\0", "\301\7\0", "\1\1\7", "\1\2\7"};
    for (size_t i = 0; i < G_N_ELEMENTS(SEVENS); i++) {
        g_autoptr(ss_geo) geo = load_as_number(SEVENS[i], 3, NULL);
        assert_string_equal(place_at(geo, 10U << 24)->values[SS_AS_NUMBER], "7");
    }
}

TEST(a_damaged_record_is_not_taken_for_an_empty_one) {
    GError *error = NULL;
    assert_null(load_as_number("\243\7\7\7", 4, &error)); // a uint16 of three bytes
    assert_error_has(&error, "made-up.mmdb is damaged");
}

TEST(closing_the_databases_fills_in_their_digests) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    char *paths[] = {database_with_as_number("\241\7", 2), NULL};
    ss_sources_add(sources, "model", "before");
    ss_geo_databases *databases = ss_geo_databases_open(paths, sources, NULL);
    ss_sources_add(sources, "history", "after");
    ss_geo_databases_close(databases);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(paths[0], &bytes, &size, NULL));
    assert_string_equal(g_array_index(sources, ss_source, 1).digest.hex,
                        ss_digest_of(bytes, size).hex);
}

RUN_TESTS(T(every_layout_gives_its_fields), T(walking_ranges_agrees_with_single_look_ups),
          T(a_file_that_is_no_database_is_named), T(an_as_number_may_have_any_integer_type),
          T(a_damaged_record_is_not_taken_for_an_empty_one),
          T(closing_the_databases_fills_in_their_digests))
