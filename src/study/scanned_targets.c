#include "scanned_targets.h"

#include "metadata.h"
#include "smartscan/base/target_list.h"

static char **networks_at(json_object *metadata, const char *pointer) {
    json_object *array = ss_json_get(metadata, pointer, json_type_array);
    g_autoptr(GStrvBuilder) networks = g_strv_builder_new();
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        const char *network = json_object_get_string(json_object_array_get_idx(array, i));
        g_strv_builder_add(networks, network ? network : "");
    }
    return array ? g_strv_builder_end(networks) : NULL;
}

// The metadata holds the other lists, but only the name and digest of the -I list.
static ss_targets *unblocked_targets(json_object *metadata, char **allowed, GError **error) {
    g_auto(GStrv) paths = metadata_inputs(metadata, "address_list", "path");
    g_auto(GStrv) digests = metadata_inputs(metadata, "address_list", "blake2b_256");
    if (*paths && !g_file_test(*paths, G_FILE_TEST_IS_REGULAR)) {
        ss_fail(error, "its list %s is not here", *paths);
        return NULL;
    }
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(ss_targets) targets = ss_targets_resolve(
        &(ss_target_options){.arguments = allowed, .address_list = *paths}, sources, error);
    if (targets && *paths &&
        g_strcmp0(*digests, g_array_index(sources, ss_source, 0).digest.hex) != 0) {
        ss_fail(error, "its list %s has changed", *paths);
        return NULL;
    }
    return g_steal_pointer(&targets);
}

ss_targets *scanned_targets(json_object *metadata, GError **error) {
    g_auto(GStrv) allowed = networks_at(metadata, "/allowlisted_networks");
    g_auto(GStrv) blocked = networks_at(metadata, "/blocklisted_networks");
    if (!allowed || !blocked) {
        ss_fail(error, "its metadata does not list them");
        return NULL;
    }
    g_autoptr(ss_target_list) blocklist = ss_target_list_new();
    for (char **network = blocked; *network; network++) {
        if (!ss_target_list_add_line(blocklist, *network, 1, error)) {
            return NULL;
        }
    }
    ss_ranges_normalize(blocklist->ranges);
    g_autoptr(ss_targets) targets = unblocked_targets(metadata, allowed, error);
    if (!targets) {
        return NULL;
    }
    // IPv6 targets stand in the place of multicast addresses, which a blocklist may name.
    g_autoptr(ss_ranges) unicast = ss_ranges_new();
    ss_ranges_add(unicast, (ss_range){0, SS_FIRST_STAND_IN - 1});
    g_autoptr(ss_ranges) blocked_unicast = ss_ranges_intersect(blocklist->ranges, unicast);
    g_autoptr(ss_ranges) unblocked = targets->ranges;
    targets->ranges = ss_ranges_subtract(unblocked, blocked_unicast);
    if (ss_ranges_count(targets->ranges) != metadata_address_count(metadata)) {
        ss_fail(error, "its lists do not give the number of addresses that it scanned");
        return NULL;
    }
    return g_steal_pointer(&targets);
}
