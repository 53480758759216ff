#include "smartscan/base/ipv6_lists.h"

#include "smartscan/base/reserved.h"
#include "smartscan/base/target_list.h"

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
