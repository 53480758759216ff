#include "smartscan/bgp/routed.h"

#include "smartscan/base/reserved.h"

enum { SHORTEST_IPV4 = 8, SHORTEST_IPV6 = 16, RECENT_TALLIES = 8, TALLY_LIMIT = 1 << 26 };

typedef struct {
    GArray *tallies; // of ss_routed_prefix; a prefix and origin may have several
    bool is_ipv6;
} collector;

static ss_routed_prefix *tally_at(const GArray *tallies, size_t index) {
    return &g_array_index(tallies, ss_routed_prefix, index);
}

static bool same_prefix(const ss_routed_prefix *a, const ss_routed_prefix *b) {
    return a->prefix.address == b->prefix.address && a->prefix.length == b->prefix.length;
}

static bool collect(void *context, const ss_mrt_event *event, GError **error) {
    collector *into = context;
    if (event->kind != SS_MRT_ROUTE || !event->is_unicast || !event->path ||
        event->prefix.is_ipv6 != into->is_ipv6 ||
        event->prefix.length < (into->is_ipv6 ? SHORTEST_IPV6 : SHORTEST_IPV4)) {
        return true;
    }
    ss_routed_prefix route = {.prefix = event->prefix, .routes = 1};
    if (!ss_path_origin(event->path, &route.origin)) {
        route.origin = event->path->count ? 0 : event->peer_as;
    }
    // A dump lists a prefix's routes together, so memory grows with prefixes and not with peers.
    for (guint back = 1; back <= MIN(into->tallies->len, RECENT_TALLIES); back++) {
        ss_routed_prefix *recent = tally_at(into->tallies, into->tallies->len - back);
        if (same_prefix(recent, &route) && recent->origin == route.origin) {
            recent->routes++;
            return true;
        }
    }
    return g_array_append_val(into->tallies, route)->len <= TALLY_LIMIT ||
           ss_fail(error, "more than %d routed prefixes; name fewer tables", TALLY_LIMIT);
}

static int by_prefix_and_origin(const void *a, const void *b) {
    const ss_routed_prefix *x = a;
    const ss_routed_prefix *y = b;
    if (x->prefix.address != y->prefix.address) {
        return x->prefix.address < y->prefix.address ? -1 : 1;
    }
    return x->prefix.length != y->prefix.length ? x->prefix.length - y->prefix.length
                                                : (x->origin > y->origin) - (x->origin < y->origin);
}

static void keep_likeliest_origins(GArray *tallies) {
    g_array_sort(tallies, by_prefix_and_origin);
    guint kept = 0;
    for (guint i = 0; i < tallies->len;) {
        ss_routed_prefix sum = *tally_at(tallies, i++);
        for (; i < tallies->len && !by_prefix_and_origin(&sum, tally_at(tallies, i)); i++) {
            sum.routes += tally_at(tallies, i)->routes;
        }
        ss_routed_prefix *best = kept ? tally_at(tallies, kept - 1) : NULL;
        if (!best || !same_prefix(best, &sum)) {
            *tally_at(tallies, kept++) = sum;
        } else if (!best->origin || sum.routes > best->routes) {
            *best = sum;
        }
    }
    g_array_set_size(tallies, kept);
}

GArray *ss_routed_load(char **paths, bool is_ipv6, const ss_mrt_options *options, GArray *sources,
                       GError **error) {
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(ss_routed_prefix));
    g_autofree ss_digest *digests = g_new0(ss_digest, g_strv_length(paths));
    ss_mrt_options reading = *options;
    reading.digests = digests;
    if (!ss_mrt_read(paths, &reading, collect, &(collector){tallies, is_ipv6}, error)) {
        return NULL;
    }
    if (!tallies->len) {
        ss_fail(error, "%s holds no table of %s routes; give a rib or bview file, not updates",
                paths[0], is_ipv6 ? "IPv6" : "IPv4");
        return NULL;
    }
    for (size_t i = 0; paths[i]; i++) {
        *ss_sources_add(sources, "rib", paths[i]) = digests[i];
    }
    keep_likeliest_origins(tallies);
    return g_steal_pointer(&tallies);
}

// Both families are handled as 128-bit ranges, IPv4 in the low bits.
static ss_ranges6 *reserved_space(bool is_ipv6) {
    g_autoptr(ss_ranges6) ranges = ss_ranges6_new();
    if (is_ipv6) {
        return ss_ipv6_reserved(ranges, false);
    }
    g_autoptr(ss_ranges) reserved = ss_ipv4_reserved();
    for (guint i = 0; i < reserved->len; i++) {
        ss_range range = ss_ranges_at(reserved, i);
        ss_ranges6_add(ranges, (ss_range6){range.first, range.last});
    }
    return g_steal_pointer(&ranges);
}

static void write_range(ss_range6 range, bool is_ipv6, ss_output_file *out) {
    unsigned unused_bits = is_ipv6 ? 0 : 96;
    ss_range6 piece;
    do {
        unsigned length = ss_range6_leading_prefix(range);
        piece = ss_range6_of_prefix(range.first, length);
        char text[SS_BGP_PREFIX_TEXT];
        char *end = ss_bgp_prefix_format(
            text, &(ss_bgp_prefix){piece.first, (uint8_t)(length - unused_bits), is_ipv6});
        *end++ = '\n';
        ss_output_file_write(out, text, (size_t)(end - text));
        range.first = piece.last + 1;
    } while (piece.last != range.last);
}

bool ss_routed_write(const GArray *routed, ss_output_file *out, GError **error) {
    bool is_ipv6 = tally_at(routed, 0)->prefix.is_ipv6;
    g_autoptr(ss_ranges6) covered = ss_ranges6_new();
    for (guint i = 0; i < routed->len; i++) {
        ss_bgp_prefix prefix = tally_at(routed, i)->prefix;
        ss_ranges6_add(covered,
                       ss_range6_of_prefix(prefix.address, prefix.length + (is_ipv6 ? 0U : 96U)));
    }
    ss_ranges6_normalize(covered);
    g_autoptr(ss_ranges6) reserved = reserved_space(is_ipv6);
    g_autoptr(ss_ranges6) space = ss_ranges6_subtract(covered, reserved);
    // To some scanners an empty allowlist means everything.
    if (!space->len) {
        return ss_fail(error, "every routed prefix is in a reserved range");
    }
    if (!ss_output_file_start(out, 0, error)) {
        return false;
    }
    for (guint i = 0; i < space->len; i++) {
        write_range(ss_ranges6_at(space, i), is_ipv6, out);
    }
    return ss_output_file_flush(out, error);
}
