#include "smartscan/base/targets.h"

#include "smartscan/base/target_list.h"

#include <netdb.h>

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
    uint64_t ipv6_entries;
} gatherer;

static ss_ranges *reserved_ranges(void) {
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
    if (!into->blocks && !list->ranges->len) {
        return ss_fail(error, "%s names no IPv4 address%s", path ? path : "a target argument",
                       list->ipv6_entries ? ", and IPv6 is not supported" : "");
    }
    g_array_append_vals(into->ranges, list->ranges->data, list->ranges->len);
    into->ipv6_entries += list->ipv6_entries;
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
                           GError **error) {
    gatherer into = {options, sources, .blocks = true, .ranges = *blocked};
    if (options->stock_blocklists) {
        if (!gather_files(&into, "blocklist", options->stock_blocklists, error)) {
            return false;
        }
        g_autoptr(ss_ranges) reserved = reserved_ranges();
        ss_ranges_normalize(*blocked);
        narrow(blocked, ss_ranges_subtract(*blocked, reserved));
        into.ranges = *blocked;
    }
    if (!gather_files(&into, "blocklist", options->blocklists, error)) {
        return false;
    }
    ss_ranges_normalize(*blocked);
    return true;
}

ss_digest ss_ranges_digest(const ss_ranges *ranges) {
    return ss_digest_of(ranges->data, ranges->len * sizeof(ss_range));
}

static void combine(ss_targets *targets, ss_ranges *listed) {
    ss_ranges *allowed = targets->allowlisted;
    g_autoptr(ss_ranges) meant = ss_ranges_new();
    add_meant_entries(meant, allowed);
    add_meant_entries(meant, listed);
    ss_ranges_normalize(meant);
    ss_ranges_normalize(allowed);
    ss_ranges_normalize(listed);

    targets->address_list_count = ss_ranges_count(listed);
    targets->whole_internet = !allowed->len && !listed->len;
    targets->ranges = g_array_copy(listed->len ? listed : allowed);
    if (targets->whole_internet) {
        ss_ranges_add(targets->ranges, ss_range_of_prefix(0, 0));
    } else if (listed->len && allowed->len) {
        targets->not_allowed = narrow(&targets->ranges, ss_ranges_intersect(listed, allowed));
    }
    targets->named = ss_ranges_digest(targets->ranges);
    g_autoptr(ss_ranges) reserved = reserved_ranges();
    g_autoptr(ss_ranges) skipped = ss_ranges_subtract(reserved, meant);
    targets->reserved = narrow(&targets->ranges, ss_ranges_subtract(targets->ranges, skipped));
    targets->blocked =
        narrow(&targets->ranges, ss_ranges_subtract(targets->ranges, targets->blocklisted));
}

ss_targets *ss_targets_resolve(const ss_target_options *options, GArray *sources, GError **error) {
    g_autoptr(ss_targets) targets = g_new0(ss_targets, 1);
    targets->allowlisted = ss_ranges_new();
    targets->blocklisted = ss_ranges_new();
    g_autoptr(ss_ranges) listed_ranges = ss_ranges_new();
    gatherer allowed = {options, sources, .ranges = targets->allowlisted};
    gatherer listed = {options, sources, .ranges = listed_ranges};
    if (!gather_arguments(&allowed, options->arguments, error) ||
        !gather_files(&allowed, "allowlist", options->allowlists, error) ||
        (options->address_list &&
         !gather_file(&listed, "address_list", options->address_list, error)) ||
        !gather_blocked(options, sources, &targets->blocklisted, error)) {
        return NULL;
    }
    targets->ipv6_entries = allowed.ipv6_entries + listed.ipv6_entries;
    combine(targets, listed_ranges);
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
    g_array_unref(targets->allowlisted);
    g_array_unref(targets->blocklisted);
    g_free(targets);
}
