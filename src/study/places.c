#include "smartscan/study/places.h"

#include "smartscan/bgp/routed.h"

static ss_geo *with_routes(const ss_geo *geo, char **ribs, GArray *sources, GError **error) {
    g_autoptr(GArray) routed = ss_routed_load(ribs, false, &(ss_mrt_options){0}, sources, error);
    if (!routed) {
        return NULL;
    }
    g_autofree ss_route *routes = g_new(ss_route, routed->len);
    for (guint i = 0; i < routed->len; i++) {
        const ss_routed_prefix *entry = &g_array_index(routed, ss_routed_prefix, i);
        routes[i] =
            (ss_route){(uint32_t)entry->prefix.address, entry->origin, entry->prefix.length};
    }
    return ss_geo_with_routes(geo, routes, routed->len);
}

ss_geo *ss_places_load(const ss_place_files *files, const ss_ranges *targets, GArray *sources,
                       GError **error) {
    g_auto(GStrv) installed = files->databases ? NULL : ss_geo_installed();
    g_autoptr(ss_geo_databases) databases =
        ss_geo_databases_open(installed ? installed : files->databases, sources, error);
    g_autoptr(ss_geo) geo = databases ? ss_geo_look_up(databases, targets, error) : NULL;
    if (files->left_open) {
        *files->left_open = g_steal_pointer(&databases);
    }
    return geo && files->ribs && *files->ribs ? with_routes(geo, files->ribs, sources, error)
                                              : g_steal_pointer(&geo);
}
