#include "gather.h"

#include "smartscan/base/reserved.h"
#include "smartscan/base/target_list.h"

#include <netdb.h>

// The entries of one kind of list, gathered from all its files.
typedef struct {
    const ss_target_options *options;
    GArray *sources;
    bool blocks;
    ss_ranges *ranges;
    ss_ranges6 *ranges6;
} gatherer;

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

static bool gather_blocked(const ss_target_options *options, GArray *sources, ss_ranges **blocked,
                           ss_ranges6 *blocked6, GError **error) {
    gatherer into = {options, sources, true, *blocked, blocked6};
    if (options->stock_blocklists) {
        if (!gather_files(&into, "blocklist", options->stock_blocklists, error)) {
            return false;
        }
        g_autoptr(ss_ranges) reserved = ss_ipv4_reserved();
        ss_ranges_normalize(*blocked);
        g_autoptr(ss_ranges) stock = *blocked;
        into.ranges = *blocked = ss_ranges_subtract(stock, reserved);
    }
    if (!gather_files(&into, "blocklist", options->blocklists, error)) {
        return false;
    }
    ss_ranges_normalize(*blocked);
    ss_ranges6_normalize(blocked6);
    return true;
}

ss_targets *gather_all(const ss_target_options *options, GArray *sources, other_entries *others,
                       GError **error) {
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
