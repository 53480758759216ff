#include "metadata.h"

#include "smartscan/base/ports.h"
#include "smartscan/base/result_file.h"

#include <math.h>
#include <string.h>

enum { KNOWN_VERSION = 1 };

json_object *metadata_load(const char *path, GError **error) {
    g_autoptr(json_object) record = ss_json_load(
        path, SS_JSON_VALUE_LIMIT, "is not the metadata (-m) of a scan that ended", error);
    if (!record) {
        return NULL;
    }
    uint64_t version = metadata_count(record, "format_version");
    if (!version || !ss_json_get(record, "/ports", json_type_object)) {
        ss_fail(error, "%s is not the metadata that smartscan writes with -m", path);
    } else if (version != KNOWN_VERSION) {
        ss_fail(error, "%s has a newer format; upgrade smartscan", path);
    } else {
        return g_steal_pointer(&record);
    }
    return NULL;
}

static json_object *typed(json_object *record, const char *key, json_type type) {
    json_object *value = NULL;
    json_object_object_get_ex(record, key, &value);
    return json_object_is_type(value, type) ? value : NULL;
}

uint64_t metadata_count(json_object *record, const char *key) {
    return json_object_get_uint64(typed(record, key, json_type_int));
}

double metadata_number(json_object *record, const char *key) {
    json_object *value = typed(record, key, json_type_double);
    value = value ? value : typed(record, key, json_type_int);
    return value ? json_object_get_double(value) : NAN;
}

bool metadata_flag(json_object *record, const char *key) {
    return json_object_get_boolean(typed(record, key, json_type_boolean));
}

const char *metadata_text(json_object *record, const char *key) {
    return json_object_get_string(typed(record, key, json_type_string));
}

uint64_t metadata_address_count(json_object *record) {
    json_object *ports = ss_json_get(record, "/ports", json_type_object);
    uint64_t port_count = ports ? (uint64_t)json_object_object_length(ports) : 0;
    uint64_t pairs = metadata_count(record, "total_pairs");
    return pairs && port_count ? pairs / port_count
                               : metadata_count(record, "blocklist_total_allowed");
}

int64_t metadata_time(json_object *record, const char *key) {
    const char *text = metadata_text(record, key);
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    return time ? g_date_time_to_unix(time) : INT64_MIN;
}

char **metadata_inputs(json_object *record, const char *role, const char *field) {
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    json_object *inputs = typed(record, "inputs", json_type_array);
    for (size_t i = 0; inputs && i < json_object_array_length(inputs); i++) {
        json_object *input = json_object_array_get_idx(inputs, i);
        if (g_strcmp0(metadata_text(input, "role"), role) == 0 && metadata_text(input, field)) {
            g_strv_builder_add(values, metadata_text(input, field));
        }
    }
    return g_strv_builder_end(values);
}

bool metadata_add_send_period(json_object *record, GArray *periods) {
    send_period period = {metadata_time(record, "send_start_time"),
                          metadata_time(record, "send_end_time")};
    return period.start != INT64_MIN && period.end != INT64_MIN &&
           g_array_append_val(periods, period);
}

bool metadata_wrote(json_object *record, const char *name) {
    const char *output = metadata_text(record, "output_filename");
    g_autofree char *written = output ? g_path_get_basename(output) : NULL;
    return written && g_str_has_prefix(name, written) && strchr(".", name[strlen(written)]);
}

json_object *metadata_beside(const char *results, GArray *sources) {
    g_autofree char *folder = g_path_get_dirname(results);
    g_autofree char *name = g_path_get_basename(results);
    g_autofree char *stem = g_strdup(name);
    for (char *dot = strrchr(stem, '.'); dot; dot = strrchr(stem, '.')) {
        *dot = '\0';
        g_autofree char *path = g_strdup_printf("%s/%s.json", folder, stem);
        if (g_str_equal(strrchr(path, '/') + 1, name) ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            continue;
        }
        g_autoptr(json_object) metadata = metadata_load(path, NULL);
        if (metadata_wrote(metadata, name)) {
            ss_sources_add(sources, "metadata", path);
            return g_steal_pointer(&metadata);
        }
    }
    return NULL;
}

uint32_t metadata_only_port(json_object *metadata) {
    json_object *ports = ss_json_get(metadata, "/ports", json_type_object);
    if (!ports || json_object_object_length(ports) != 1) {
        return SS_BARE_ADDRESS;
    }
    struct json_object_iterator first = json_object_iter_begin(ports);
    uint16_t port;
    return ss_port_parse(json_object_iter_peek_name(&first), &port) ? port : SS_BARE_ADDRESS;
}
