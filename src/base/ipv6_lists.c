#include "smartscan/base/ipv6_lists.h"

#include "smartscan/base/target_list.h"

// All but global unicast, and IANA's special-purpose ranges within it that lead nowhere.
static const ss_range6 OUTSIDE_GLOBAL[] = {{0, SS_IPV6(0x2000000000000000, 0) - 1},
                                           {SS_IPV6(0x4000000000000000, 0), ~(ss_ipv6)0}};

static const struct {
    ss_ipv6 address;
    unsigned length;
} NAMEABLE[] = {
    {1, 128},                             // loopback
    {SS_IPV6(0x2001000200000000, 0), 48}, // benchmarking
    {SS_IPV6(0x20010db800000000, 0), 32}, // documentation
    {SS_IPV6(0x3fff000000000000, 0), 20}, // documentation
    {SS_IPV6(0xfc00000000000000, 0), 7},  // unique local
};

ss_ranges6 *ss_ipv6_reserved(const ss_ranges6 *entries, bool whole_ranges) {
    g_autoptr(ss_ranges6) reserved =
        g_array_append_vals(ss_ranges6_new(), OUTSIDE_GLOBAL, G_N_ELEMENTS(OUTSIDE_GLOBAL));
    g_autoptr(ss_ranges6) meant = ss_ranges6_new();
    for (size_t i = 0; i < G_N_ELEMENTS(NAMEABLE); i++) {
        ss_range6 range = ss_range6_of_prefix(NAMEABLE[i].address, NAMEABLE[i].length);
        ss_ranges6_add(reserved, range);
        for (guint j = 0; j < entries->len; j++) {
            ss_range6 entry = ss_ranges6_at(entries, j);
            if (entry.first >= range.first && entry.last <= range.last) {
                ss_ranges6_add(meant, whole_ranges ? range : entry);
            }
        }
    }
    ss_ranges6_normalize(reserved);
    ss_ranges6_normalize(meant);
    return ss_ranges6_subtract(reserved, meant);
}

ss_ranges6 *ss_ipv6_scope(const GArray *seeds, const ss_ranges6 *allowed,
                          const ss_ranges6 *blocked) {
    g_autoptr(ss_ranges6) entries = ss_ranges6_new();
    for (guint i = 0; i < seeds->len; i++) {
        ss_ipv6 seed = g_array_index(seeds, ss_ipv6, i);
        ss_ranges6_add(entries, (ss_range6){seed, seed});
    }
    g_autoptr(ss_ranges6) everything = ss_ranges6_new();
    ss_ranges6_add(everything, ss_range6_of_prefix(0, 0));
    g_autoptr(ss_ranges6) reserved = ss_ipv6_reserved(entries, true);
    g_autoptr(ss_ranges6) open = ss_ranges6_subtract(allowed->len ? allowed : everything, reserved);
    return ss_ranges6_subtract(open, blocked);
}

ss_ranges6 *ss_ipv6_ranges_load(char **paths, const char *role, bool blocks, GArray *sources,
                                GError **error) {
    g_autoptr(ss_target_list) list = ss_target_list_new();
    list->blocks = blocks;
    for (; paths && *paths; paths++) {
        guint before = list->ranges6->len;
        if (!ss_read_lines(*paths, ss_target_list_add_line, list,
                           ss_sources_add(sources, role, *paths), error)) {
            return NULL;
        }
        if (!blocks && list->ranges6->len == before) {
            ss_fail(error, "%s names no IPv6 address", *paths);
            return NULL;
        }
    }
    ss_ranges6_normalize(list->ranges6);
    return g_array_ref(list->ranges6);
}

static bool add_address_line(void *context, char *line, uint64_t number, GError **error) {
    ss_target_list *list = context;
    guint before = list->ranges6->len;
    if (!ss_target_list_add_line(list, line, number, error)) {
        return false;
    }
    for (guint i = before; i < list->ranges6->len; i++) {
        if (ss_ranges6_at(list->ranges6, i).first != ss_ranges6_at(list->ranges6, i).last) {
            return ss_fail(error, "expected single addresses, not a prefix or a range");
        }
    }
    return !list->names->len || ss_fail(error, "expected an IPv6 address; start comments with #");
}

GArray *ss_ipv6_addresses_load(const char *path, const char *role, GArray *sources,
                               GError **error) {
    g_autoptr(ss_target_list) list = ss_target_list_new();
    if (!ss_read_lines(path, add_address_line, list, ss_sources_add(sources, role, path), error)) {
        return NULL;
    }
    if (!list->ranges6->len) {
        ss_fail(error, "%s names no IPv6 address", path);
        return NULL;
    }
    ss_ranges6_normalize(list->ranges6);
    return ss_ranges6_members(list->ranges6);
}
