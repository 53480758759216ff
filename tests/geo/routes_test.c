#include "smartscan/base/random.h"
#include "smartscan/geo/geo.h"
#include "support.h"

enum { ROUTES = 24, SPAN = 1024 };

static int by_address(const void *a, const void *b) {
    uint32_t x = ((const ss_route *)a)->address;
    uint32_t y = ((const ss_route *)b)->address;
    return (x > y) - (x < y);
}

static const ss_route *longest_match(const ss_route *routes, uint32_t address) {
    const ss_route *best = NULL;
    for (const ss_route *route = routes; route < routes + ROUTES; route++) {
        if (ss_range_of_prefix(address, route->length).first == route->address &&
            (!best || route->length >= best->length)) {
            best = route;
        }
    }
    return best;
}

// The database says AS 1 throughout. Origin 0 is unknown.
static void check_place(const ss_place *place, const ss_route *route) {
    uint32_t origin = route && route->origin ? route->origin : 1;
    g_autofree char *number = g_strdup_printf("%u", origin);
    g_autofree char *length = route ? g_strdup_printf("%u", route->length) : g_strdup("unrouted");
    assert_string_equal(place->values[SS_AS_NUMBER], number);
    assert_string_equal(place->values[SS_PREFIX_LENGTH], length);
    assert_string_equal(place->values[SS_COUNTRY], "NL");
    assert_int_equal(place->values[SS_AS_NAME] != NULL, origin == 1);
}

TEST(the_longest_prefix_wins_as_in_a_plain_search) {
    const ss_place known = {{[SS_COUNTRY] = g_intern_string("NL"),
                             [SS_AS_NUMBER] = g_intern_string("1"),
                             [SS_AS_NAME] = g_intern_string("One")}};
    for (uint64_t key = 0; key < 40; key++) {
        uint32_t base = key % 2 ? 0 : UINT32_MAX - SPAN + 1;
        ss_route routes[ROUTES];
        for (uint64_t i = 0; i < ROUTES; i++) {
            uint64_t random = ss_hash(key, i);
            uint8_t length = (uint8_t)(24 + (random >> 32) % 9);
            routes[i] = (ss_route){ss_range_of_prefix(base + random % SPAN, length).first,
                                   (uint32_t)(random >> 62), length};
        }
        qsort(routes, ROUTES, sizeof *routes, by_address);
        g_autoptr(ss_geo) geo = ss_geo_new();
        ss_geo_append(geo, (ss_range){base, base + 300}, &known);
        ss_geo_append(geo, (ss_range){base + 600, base + SPAN - 1}, &known);
        g_autoptr(ss_geo) routed = ss_geo_with_routes(geo, routes, ROUTES);
        uint64_t covered = 0;
        for (guint i = 0; i < routed->segments->len; i++) {
            const ss_segment *segment = ss_geo_segment(routed, i);
            for (uint64_t at = segment->range.first; at <= segment->range.last; at++, covered++) {
                check_place(routed->places->pdata[segment->place],
                            longest_match(routes, (uint32_t)at));
            }
        }
        assert_int_equal(covered, SPAN - 299);
    }
}

RUN_TESTS(T(the_longest_prefix_wins_as_in_a_plain_search))
