// Lays a routing table over the places that the databases gave.
#include "smartscan/base/address.h"
#include "smartscan/geo/geo.h"

typedef struct {
    const ss_route *next, *end;
    const ss_route *latest[33]; // by length: of those that start at or before the address
} route_walk;

static uint32_t last_of(const ss_route *route) {
    return ss_range_of_prefix(route->address, route->length).last;
}

// The longest route to `piece->first`, or NULL; shortens the piece to where that holds. Pieces
// must come in rising order.
static const ss_route *find_route(route_walk *walk, ss_range *piece) {
    for (; walk->next < walk->end && walk->next->address <= piece->first; walk->next++) {
        walk->latest[walk->next->length] = walk->next;
    }
    if (walk->next < walk->end) {
        piece->last = MIN(piece->last, walk->next->address - 1);
    }
    for (int length = 32; length >= 0; length--) {
        const ss_route *route = walk->latest[length];
        if (route && last_of(route) >= piece->first) {
            piece->last = MIN(piece->last, last_of(route));
            return route;
        }
        walk->latest[length] = NULL;
    }
    return NULL;
}

static const char *number_name(uint32_t number) {
    char text[sizeof "4294967295"];
    *ss_decimal_format(text, number) = '\0';
    return g_intern_string(text);
}

static ss_place routed_place(ss_place place, const ss_route *route) {
    place.values[SS_PREFIX_LENGTH] =
        route ? number_name(route->length) : g_intern_static_string("unrouted");
    const char *origin = route && route->origin ? number_name(route->origin) : NULL;
    if (origin && origin != place.values[SS_AS_NUMBER]) {
        place.values[SS_AS_NUMBER] = origin;
        place.values[SS_AS_NAME] = NULL; // it named another AS
    }
    return place;
}

ss_geo *ss_geo_with_routes(const ss_geo *geo, const ss_route *routes, size_t count) {
    ss_geo *routed = ss_geo_new();
    route_walk walk = {.next = routes, .end = routes + count};
    for (guint i = 0; i < geo->segments->len; i++) {
        const ss_segment *segment = ss_geo_segment(geo, i);
        const ss_place *known = geo->places->pdata[segment->place];
        for (uint64_t first = segment->range.first; first <= segment->range.last;) {
            ss_range piece = {(uint32_t)first, segment->range.last};
            ss_place place = routed_place(*known, find_route(&walk, &piece));
            ss_geo_append(routed, piece, &place);
            first = (uint64_t)piece.last + 1;
        }
    }
    return routed;
}
