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

RUN_TESTS(T(every_layout_gives_its_fields), T(walking_ranges_agrees_with_single_look_ups),
          T(a_file_that_is_no_database_is_named))
