#include "smartscan/base/targets.h"

#include "smartscan/base/ipv6_lists.h"
#include "smartscan/base/target_list.h"

#include <netdb.h>
#include <string.h>

// IANA's IPv4 special-purpose registry, less the globally reachable entries, and multicast.
static const struct {
    uint32_t address;
    unsigned length;
    bool nameable; // a target wholly inside it is meant
} RESERVED[] = {
    {0x00000000, 8, false},  // "this network"
    {0x0a000000, 8, true},   // private
    {0x64400000, 10, true},  // shared
    {0x7f000000, 8, true},   // loopback
    {0xa9fe0000, 16, false}, // link-local
    {0xac100000, 12, true},  // private
    {0xc0000000, 24, false}, // protocol assignments
    {0xc0000200, 24, true},  // documentation
    {0xc0586300, 24, false}, // 6to4 relays
    {0xc0a80000, 16, true},  // private
    {0xc6120000, 15, true},  // benchmarking
    {0xc6336400, 24, true},  // documentation
    {0xcb007100, 24, true},  // documentation
    {0xe0000000, 3, false},  // multicast, future use and broadcast
};

// The entries of one kind of list, gathered from all its files.
typedef struct {
    const ss_target_options *options;
    GArray *sources;
    bool blocks;
    ss_ranges *ranges;
    ss_ranges6 *ranges6;
} gatherer;

ss_ranges *ss_ipv4_reserved(void) {
    ss_ranges *ranges = ss_ranges_new();
    for (size_t i = 0; i < G_N_ELEMENTS(RESERVED); i++) {
        ss_ranges_add(ranges, ss_range_of_prefix(RESERVED[i].address, RESERVED[i].length));
    }
    return ranges;
}

static void add_meant_entries(ss_ranges *meant, const ss_ranges *entries) {
    for (size_t i = 0; i < G_N_ELEMENTS(RESERVED); i++) {
        ss_range reserved = ss_range_of_prefix(RESERVED[i].address, RESERVED[i].length);
        for (guint j = 0; RESERVED[i].nameable && j < entries->len; j++) {
            ss_range entry = ss_ranges_at(entries, j);
            if (entry.first >= reserved.first && entry.last <= reserved.last) {
                ss_ranges_add(meant, entry);
            }
        }
    }
}

static bool resolve_name(const char *name, ss_ranges *ranges, GError **error) {
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    int status = getaddrinfo(name, NULL, &hints, &found);
    if (status) {
        return ss_fail(error, "'%.60s' is neither an address nor a name that resolves (%s)", name,
                       gai_strerror(status));
    }
    for (const struct addrinfo *entry = found; entry; entry = entry->ai_next) {
        uint32_t address = ntohl(((const struct sockaddr_in *)entry->ai_addr)->sin_addr.s_addr);
        ss_ranges_add(ranges, (ss_range){address, address});
    }
    freeaddrinfo(found);
    return true;
}

static bool take_list(gatherer *into, ss_target_list *list, const char *path, GError **error) {
    for (guint i = 0; i < list->names->len; i++) {
        const ss_host_name *entry = &g_array_index(list->names, ss_host_name, i);
        if (!resolve_name(entry->name, list->ranges, list->skip_errors ? NULL : error) &&
            !list->skip_errors) {
            if (path) {
                g_prefix_error(error, "%s:%" G_GUINT64_FORMAT ": ", path, entry->line);
            }
            return false;
        }
    }
    const char *name = path ? path : "a target argument";
    if (!into->blocks && !list->ranges->len && !list->ranges6->len) {
        return ss_fail(error, "%s names no address", name);
    }
    if (!into->blocks && list->ranges6->len && into->options->ipv4_only) {
        return ss_fail(error, "%s has IPv6 entries, and this command takes only IPv4", name);
    }
    g_array_append_vals(into->ranges, list->ranges->data, list->ranges->len);
    g_array_append_vals(into->ranges6, list->ranges6->data, list->ranges6->len);
    return true;
}

static bool gather_file(gatherer *into, const char *role, const char *path, GError **error) {
    g_autoptr(ss_target_list) list = ss_target_list_new();
    list->blocks = into->blocks;
    list->skip_errors = into->options->skip_errors;
    return ss_read_lines(path, ss_target_list_add_line, list,
                         ss_sources_add(into->sources, role, path), error) &&
           take_list(into, list, path, error);
}

static bool gather_files(gatherer *into, const char *role, char **paths, GError **error) {
    for (; paths && *paths; paths++) {
        if (!gather_file(into, role, *paths, error)) {
            return false;
        }
    }
    return true;
}

static bool gather_arguments(gatherer *into, char **arguments, GError **error) {
    for (; arguments && *arguments; arguments++) {
        g_autoptr(ss_target_list) list = ss_target_list_new();
        list->is_argument = true;
        g_autofree char *line = g_strdup(*arguments);
        if (!ss_target_list_add_line(list, line, 1, error) || !take_list(into, list, NULL, error)) {
            return false;
        }
    }
    return true;
}

// Replaces `*ranges` with `smaller` and returns how many addresses that lost.
static uint64_t narrow(ss_ranges **ranges, ss_ranges *smaller) {
    uint64_t lost = ss_ranges_count(*ranges) - ss_ranges_count(smaller);
    g_array_unref(*ranges);
    *ranges = smaller;
    return lost;
}

static bool gather_blocked(const ss_target_options *options, GArray *sources, ss_ranges **blocked,
                           ss_ranges6 *blocked6, GError **error) {
    gatherer into = {options, sources, true, *blocked, blocked6};
    if (options->stock_blocklists) {
        if (!gather_files(&into, "blocklist", options->stock_blocklists, error)) {
            return false;
        }
        g_autoptr(ss_ranges) reserved = ss_ipv4_reserved();
        ss_ranges_normalize(*blocked);
        narrow(blocked, ss_ranges_subtract(*blocked, reserved));
        into.ranges = *blocked;
    }
    if (!gather_files(&into, "blocklist", options->blocklists, error)) {
        return false;
    }
    ss_ranges_normalize(*blocked);
    ss_ranges6_normalize(blocked6);
    return true;
}

ss_digest ss_ranges_digest(const ss_ranges *ranges) {
    return ss_digest_of(ranges->data, ranges->len * sizeof(ss_range));
}

static void combine(ss_targets *targets, ss_ranges *listed, bool has_allowed, bool has_listed) {
    ss_ranges *allowed = targets->allowlisted;
    g_autoptr(ss_ranges) meant = ss_ranges_new();
    add_meant_entries(meant, allowed);
    add_meant_entries(meant, listed);
    ss_ranges_normalize(meant);
    ss_ranges_normalize(allowed);
    ss_ranges_normalize(listed);

    targets->address_list_count = ss_ranges_count(listed);
    targets->whole_internet = !has_allowed && !has_listed;
    targets->ranges = g_array_copy(has_listed ? listed : allowed);
    if (targets->whole_internet) {
        ss_ranges_add(targets->ranges, ss_range_of_prefix(0, 0));
    } else if (has_listed && has_allowed) {
        targets->not_allowed = narrow(&targets->ranges, ss_ranges_intersect(listed, allowed));
    }
    targets->named = ss_ranges_digest(targets->ranges);
    g_autoptr(ss_ranges) reserved = ss_ipv4_reserved();
    g_autoptr(ss_ranges) skipped = ss_ranges_subtract(reserved, meant);
    targets->reserved = narrow(&targets->ranges, ss_ranges_subtract(targets->ranges, skipped));
    targets->blocked =
        narrow(&targets->ranges, ss_ranges_subtract(targets->ranges, targets->blocklisted));
}

// The IPv6 entries of each kind of list, and the IPv4 ones of the address list.
typedef struct {
    ss_ranges *listed;
    ss_ranges6 *allowed6, *listed6, *blocked6;
} other_entries;

static void other_entries_clear(other_entries *entries) {
    g_array_unref(entries->listed);
    g_array_unref(entries->allowed6);
    g_array_unref(entries->listed6);
    g_array_unref(entries->blocked6);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(other_entries, other_entries_clear)

static ss_targets *gather_all(const ss_target_options *options, GArray *sources,
                              other_entries *others, GError **error) {
    g_autoptr(ss_targets) targets = g_new0(ss_targets, 1);
    targets->allowlisted = ss_ranges_new();
    targets->blocklisted = ss_ranges_new();
    *others =
        (other_entries){ss_ranges_new(), ss_ranges6_new(), ss_ranges6_new(), ss_ranges6_new()};
    gatherer allowed = {options, sources, false, targets->allowlisted, others->allowed6};
    gatherer listed = {options, sources, false, others->listed, others->listed6};
    bool ok = gather_arguments(&allowed, options->arguments, error) &&
              gather_files(&allowed, "allowlist", options->allowlists, error) &&
              (!options->address_list ||
               gather_file(&listed, "address_list", options->address_list, error)) &&
              gather_blocked(options, sources, &targets->blocklisted, others->blocked6, error);
    return ok ? g_steal_pointer(&targets) : NULL;
}

static void add_to_digest(ss_digest *digest, const GArray *items) {
    g_autofree char *both = g_strconcat(
        digest->hex,
        ss_digest_of(items->data, (size_t)items->len * g_array_get_element_size((GArray *)items))
            .hex,
        NULL);
    *digest = ss_digest_of(both, strlen(both));
}

// Blocked addresses get stand-ins too, so that a longer blocklist leaves the others' as they were.
static void add_stand_ins(ss_targets *targets, const ss_ranges6 *named, const ss_ranges6 *blocked) {
    targets->stand_ins = ss_stand_ins_lay_out(named);
    g_autoptr(ss_ranges6) left_out = ss_ranges6_intersect(named, blocked);
    g_autoptr(GArray) addresses = ss_ranges6_members(left_out);
    g_autoptr(ss_ranges) holes = ss_ranges_new();
    for (guint i = 0; i < addresses->len; i++) {
        uint32_t stand_in =
            ss_stand_in_of(targets->stand_ins, g_array_index(addresses, ss_ipv6, i));
        ss_ranges_add(holes, (ss_range){stand_in, stand_in});
    }
    ss_ranges_normalize(holes);
    g_autoptr(ss_ranges) all = ss_stand_ins_ranges(targets->stand_ins);
    g_autoptr(ss_ranges) kept = ss_ranges_subtract(all, holes);
    g_array_append_vals(targets->ranges, kept->data, kept->len);
    targets->blocked += addresses->len;
    add_to_digest(&targets->named, named);
}

static bool combine_ipv6(ss_targets *targets, other_entries *others, bool has_allowed,
                         bool has_listed, GError **error) {
    g_autoptr(ss_ranges6) entries = g_array_append_vals(
        g_array_copy(others->allowed6), others->listed6->data, others->listed6->len);
    g_autoptr(ss_ranges6) reserved = ss_ipv6_reserved(entries, false);
    ss_ranges6_normalize(others->allowed6);
    ss_ranges6_normalize(others->listed6);
    const ss_ranges6 *typed = has_listed ? others->listed6 : others->allowed6;
    if (ss_ranges6_count(typed) > SS_STAND_IN_LIMIT) {
        return ss_fail(error,
                       "the IPv6 targets are over %d addresses, too many to sweep; give a hitlist "
                       "with -I, or known addresses with --seeds",
                       SS_STAND_IN_LIMIT);
    }
    g_autoptr(ss_ranges6) wanted =
        ss_ranges6_intersect(typed, has_allowed ? others->allowed6 : typed);
    g_autoptr(ss_ranges6) named = ss_ranges6_subtract(wanted, reserved);
    targets->address_list_count += ss_ranges6_count(others->listed6);
    targets->not_allowed += ss_ranges6_count(typed) - ss_ranges6_count(wanted);
    targets->reserved += ss_ranges6_count(wanted) - ss_ranges6_count(named);
    if (named->len) {
        add_stand_ins(targets, named, others->blocked6);
    }
    return true;
}

ss_targets *ss_targets_reserve(const ss_target_options *options, GArray *seeds, uint32_t count,
                               ss_ranges6 **scope, GArray *sources, GError **error) {
    g_auto(other_entries) others;
    g_autoptr(ss_targets) targets = gather_all(options, sources, &others, error);
    if (!targets) {
        return NULL;
    }
    if (options->address_list || (targets->allowlisted->len && !others.allowed6->len)) {
        ss_fail(error, "--seeds makes its own targets; only IPv6 prefixes, as arguments or with "
                       "-w, can confine them");
        return NULL;
    }
    ss_ranges6_normalize(others.allowed6);
    ss_ranges_normalize(targets->allowlisted);
    *scope = ss_ipv6_scope(seeds, others.allowed6, others.blocked6);
    targets->whole_internet = !others.allowed6->len;
    targets->stand_ins = ss_stand_ins_reserve(count, seeds);
    targets->ranges = ss_stand_ins_ranges(targets->stand_ins);
    add_to_digest(&targets->named, seeds);
    return g_steal_pointer(&targets);
}

ss_targets *ss_targets_resolve(const ss_target_options *options, GArray *sources, GError **error) {
    g_auto(other_entries) others;
    g_autoptr(ss_targets) targets = gather_all(options, sources, &others, error);
    if (!targets) {
        return NULL;
    }
    bool has_allowed = targets->allowlisted->len || others.allowed6->len;
    bool has_listed = options->address_list;
    combine(targets, others.listed, has_allowed, has_listed);
    if (!combine_ipv6(targets, &others, has_allowed, has_listed, error)) {
        return NULL;
    }
    if (!targets->ranges->len) {
        ss_fail(error,
                "nothing is left to probe: %" G_GUINT64_FORMAT
                " addresses are reserved, %" G_GUINT64_FORMAT " blocked and %" G_GUINT64_FORMAT
                " outside the allowed ranges",
                targets->reserved, targets->blocked, targets->not_allowed);
        return NULL;
    }
    return g_steal_pointer(&targets);
}

void ss_targets_free(ss_targets *targets) {
    g_clear_pointer(&targets->ranges, g_array_unref);
    g_clear_pointer(&targets->stand_ins, ss_stand_ins_free);
    g_array_unref(targets->allowlisted);
    g_array_unref(targets->blocklisted);
    g_free(targets);
}
