#include "smartscan/plan/chain.h"

#include <math.h>

static char *model_name(uint16_t port) {
    return g_strdup_printf("port-%u.json", port);
}

ss_bundle *ss_chain_to_bundle(const ss_chain *chain) {
    ss_bundle *bundle = ss_bundle_new(chain->kind == SS_SEQUENTIAL ? "sequential" : "parallel");
    json_object *order = ss_json_put(bundle->manifest, "port_order", json_object_new_array());
    ss_json_put(bundle->manifest, "features", ss_schema_to_json(chain->schema));
    json_object *tables = ss_json_put(bundle->manifest, "thresholds", json_object_new_object());
    for (const ss_chain_link *link = chain->links; link < chain->links + chain->length; link++) {
        g_autofree char *name = model_name(link->port);
        g_autofree char *key = g_strdup_printf("%u", link->port);
        ss_bundle_add(bundle, name, link->forest);
        json_object_array_add(order, json_object_new_int(link->port));
        json_object *table = ss_json_put(tables, key, json_object_new_array());
        for (guint i = 0; i < link->points->len; i++) {
            ss_operating_point point = g_array_index(link->points, ss_operating_point, i);
            json_object *row = json_object_new_object();
            ss_json_put_number(row, "threshold", point.threshold);
            ss_json_put_number(row, "tpr", point.tpr);
            ss_json_put_number(row, "probe_share", point.probe_share);
            json_object_array_add(table, row);
        }
    }
    return bundle;
}

static bool read_share(json_object *row, const char *key, double least, double *share) {
    json_object *number = json_object_object_get(row, key);
    *share = json_object_get_double(number);
    return (json_object_is_type(number, json_type_double) ||
            json_object_is_type(number, json_type_int)) &&
           *share >= least && *share <= 1;
}

static bool read_points(json_object *manifest, ss_chain_link *link) {
    g_autofree char *pointer = g_strdup_printf("/thresholds/%u", link->port);
    json_object *table = ss_json_get(manifest, pointer, json_type_array);
    link->points = g_array_new(FALSE, FALSE, sizeof(ss_operating_point));
    ss_operating_point point = {0};
    for (size_t i = 0; table && i < json_object_array_length(table); i++) {
        json_object *row = json_object_array_get_idx(table, i);
        if (!read_share(row, "threshold", 0, &point.threshold) ||
            !read_share(row, "tpr", point.tpr, &point.tpr) ||
            !read_share(row, "probe_share", point.probe_share, &point.probe_share)) {
            return false;
        }
        g_array_append_val(link->points, point);
    }
    return table;
}

static bool read_link(const ss_bundle *bundle, ss_chain *chain, json_object *port, GError **error) {
    int number = json_object_is_type(port, json_type_int) ? json_object_get_int(port) : -1;
    bool valid = number >= 0 && number <= UINT16_MAX && chain->length < SS_CHAIN_PORTS;
    for (uint32_t i = 0; i < chain->length; i++) {
        valid &= chain->links[i].port != number;
    }
    if (!valid) {
        return ss_bundle_fail(bundle, "port_order", error);
    }
    ss_chain_link *link = &chain->links[chain->length];
    link->port = (uint16_t)number;
    chain->length++;
    ss_chain_connect(chain);
    return read_points(bundle->manifest, link) || ss_bundle_fail(bundle, "thresholds", error);
}

static bool compile_link(const ss_bundle *bundle, const ss_chain *chain, ss_chain_link *link,
                         GError **error) {
    g_autofree char *name = model_name(link->port);
    link->forest = ss_bundle_forest(bundle, name, SS_SPARSE_BITS,
                                    ss_chain_width(chain, link->input_count), error);
    return link->forest;
}

static ss_chain *read_chain(const ss_bundle *bundle, GError **error) {
    g_autoptr(ss_chain) chain = g_new0(ss_chain, 1);
    chain->kind = g_str_equal(ss_bundle_method(bundle), "sequential") ? SS_SEQUENTIAL : SS_PARALLEL;
    chain->schema =
        ss_schema_from_json(ss_json_get(bundle->manifest, "/features", json_type_array));
    json_object *order = ss_json_get(bundle->manifest, "/port_order", json_type_array);
    if (!chain->schema || !order) {
        ss_bundle_fail(bundle, order ? "features" : "port_order", error);
        return NULL;
    }
    for (size_t i = 0; i < json_object_array_length(order); i++) {
        if (!read_link(bundle, chain, json_object_array_get_idx(order, i), error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&chain);
}

ss_chain *ss_chain_from_bundle(const ss_bundle *bundle, GError **error) {
    g_autoptr(ss_chain) chain = read_chain(bundle, error);
    for (uint32_t i = 0; chain && i < chain->length; i++) {
        if (!compile_link(bundle, chain, &chain->links[i], error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&chain);
}

ss_chain *ss_chain_from_bundle_for(const ss_bundle *bundle, uint16_t port,
                                   const ss_chain_link **link, GError **error) {
    g_autoptr(ss_chain) chain = read_chain(bundle, error);
    if (!chain) {
        return NULL;
    }
    for (uint32_t i = 0; i < chain->length; i++) {
        if (chain->links[i].port == port) {
            *link = &chain->links[i];
            return compile_link(bundle, chain, &chain->links[i], error) ? g_steal_pointer(&chain)
                                                                        : NULL;
        }
    }
    ss_fail(error, "%s has no model for port %u; train one with that port", bundle->path, port);
    return NULL;
}

bool ss_chain_check_fields(const ss_chain *chain, const char *path, const ss_geo *geo,
                           GError **error) {
    for (guint i = 0; i < chain->schema->len; i++) {
        ss_geo_field field = g_array_index(chain->schema, ss_geo_feature, i).field;
        if (!geo->has_field[field]) {
            return ss_fail(error,
                           "%s needs the field %s, which no database has for these targets; add "
                           "one with %s",
                           path, SS_FIELD_NAMES[field],
                           field == SS_PREFIX_LENGTH ? "a scan's --rib" : "--mmdb");
        }
    }
    return true;
}
