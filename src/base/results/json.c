// The JSON of ZMap, masscan and Censys: a stream of records, with or without an array around it.
#include "format.h"

#include "smartscan/base/json.h"

#include <string.h>

#define BETWEEN_RECORDS " \t[],"

enum { DEPTH_LIMIT = 128, SLICE = 1 << 16 };

typedef struct {
    row_sink *sink;
    json_tokener *tokener;
    size_t pending; // bytes of the record being read
    ss_json_budget budget;
    bool saw_host, saw_ports;
} json_reader;

static json_object *member(json_object *object, const char *key) {
    json_object *value = NULL;
    return json_object_object_get_ex(object, key, &value) ? value : NULL;
}

// Exports differ on whether a number is quoted, so every value is read as text.
static const char *text_of(json_object *object, const char *key) {
    return json_object_get_string(member(object, key));
}

static const char *either(const char *text, const char *otherwise) {
    return text ? text : otherwise;
}

static bool judge(json_object *object, bool *open, GError **error) {
    for (int i = 0; *open && i < VERDICT_COUNT; i++) {
        const char *value = text_of(object, ROW_VERDICTS[i].field);
        if (value && !ROW_VERDICTS[i].read(value, open, error)) {
            return false;
        }
    }
    return true;
}

static bool read_zmap_record(row_sink *sink, json_object *record, GError **error) {
    bool open = true;
    return judge(record, &open, error) &&
           (!open ||
            sink_row(sink, text_of(record, "saddr"), text_of(record, "sport"), NULL, error));
}

// An entry of masscan's `ports` or Censys's `services`, or a whole record of masscan's -oD.
static bool read_service(row_sink *sink, const char *address, json_object *service,
                         GError **error) {
    bool is_banner = (member(service, "service") && !member(service, "status")) ||
                     g_strcmp0(text_of(service, "rec_type"), "banner") == 0;
    bool open = !is_banner;
    const char *protocol =
        either(text_of(service, "proto"),
               either(text_of(service, "transport_protocol"), text_of(service, "transport")));
    if (protocol && g_ascii_strcasecmp(protocol, "quic") == 0) {
        protocol = "udp";
    }
    return judge(service, &open, error) && judge(member(service, "data"), &open, error) &&
           (!open ||
            sink_row(sink, address, either(text_of(service, "port"), ""), protocol, error));
}

// Censys's 2019 layout has "80" or "80/http", and no transport. These services run over UDP: DNS,
// NTP, SNMP, IPMI, UPnP and BACnet.
static bool read_port_name(row_sink *sink, const char *address, const char *name, GError **error) {
    static const char *const UDP_PORTS[] = {"53", "123", "161", "623", "1900", "47808", NULL};
    g_autofree char *port = g_strndup(name, strcspn(name, "/"));
    return sink_row(sink, address, port, g_strv_contains(UDP_PORTS, port) ? "udp" : "tcp", error);
}

static bool read_port_list(row_sink *sink, const char *address, json_object *list, GError **error) {
    if (!json_object_is_type(list, json_type_array)) {
        return ss_fail(error, "the ports of %.60s are not an array", address);
    }
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        if (!(json_object_is_type(entry, json_type_object)
                  ? read_service(sink, address, entry, error)
                  : read_port_name(sink, address, either(json_object_get_string(entry), "null"),
                                   error))) {
            return false;
        }
    }
    return true;
}

static bool read_port_keys(json_reader *reader, const char *address, json_object *record,
                           GError **error) {
    json_object_object_foreach(record, key, value) {
        const char *port = key + (*key == 'p');
        if (*port && !port[strspn(port, "0123456789")]) {
            reader->saw_ports = true;
            if (json_object_is_type(value, json_type_object) && json_object_object_length(value) &&
                !read_port_name(reader->sink, address, port, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_record(json_reader *reader, json_object *record, GError **error) {
    static const char *const LISTS[] = {"services", "ports", "protocols"};
    if (member(record, "saddr")) {
        return read_zmap_record(reader->sink, record, error);
    }
    json_object *identifier = member(record, "host_identifier");
    const char *address = either(text_of(record, "ip"),
                                 either(text_of(identifier, "ipv4"), text_of(identifier, "ipv6")));
    if (!address) {
        return member(record, "finished") || // the last record of old masscan files
               ss_fail(error, "the record has no \"saddr\" and no \"ip\"");
    }
    reader->saw_host = true;
    if (member(record, "port")) {
        reader->saw_ports = true;
        return read_service(reader->sink, address, record, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        if (member(record, LISTS[i])) {
            reader->saw_ports = true;
            return read_port_list(reader->sink, address, member(record, LISTS[i]), error);
        }
    }
    return read_port_keys(reader, address, record, error);
}

static bool begins(const char *line) {
    line += strspn(line, " \t");
    return *line == '{' || (*line == '[' && strchr("{", line[strspn(line, BETWEEN_RECORDS)]));
}

static bool extend_record(json_reader *reader, const char *text, size_t size, GError **error) {
    if (!reader->pending) {
        reader->budget = (ss_json_budget){.most_values = SS_JSON_VALUE_LIMIT};
    }
    reader->pending += size + 1;
    return reader->pending <= SS_LINE_LIMIT
               ? ss_json_spend(&reader->budget, text, size, error)
               : ss_fail(error, "the record is longer than %d MiB", SS_LINE_LIMIT >> 20);
}

static bool read_line(void *context, char *line, GError **error) {
    json_reader *reader = context;
    for (const char *end = line + strlen(line);;) {
        if (!reader->pending) {
            line += strspn(line, BETWEEN_RECORDS);
            if (!*line || *line == '#' || g_str_has_prefix(line, "{finished:")) {
                return true;
            }
            if (*line != '{') {
                return ss_fail(error, "expected a JSON object, not '%.20s'", line);
            }
        }
        // In slices, so that a record is counted as it grows, and a short one never.
        size_t size = MIN((size_t)(end - line), SLICE);
        g_autoptr(json_object) record = json_tokener_parse_ex(reader->tokener, line, (int)size);
        enum json_tokener_error status = json_tokener_get_error(reader->tokener);
        if (status == json_tokener_continue) {
            if (!extend_record(reader, line, size, error)) {
                return false;
            }
            line += size;
            if (line < end) {
                continue;
            }
            // Without the line's end, a number would run on into the next line.
            record = json_tokener_parse_ex(reader->tokener, "\n", 1);
            status = json_tokener_get_error(reader->tokener);
            if (status == json_tokener_continue) {
                return true;
            }
        }
        if (!record) {
            return ss_fail(error, "not valid JSON (%s)", json_tokener_error_desc(status));
        }
        line += json_tokener_get_parse_end(reader->tokener);
        reader->pending = 0;
        json_tokener_reset(reader->tokener);
        if (!read_record(reader, record, error)) {
            return false;
        }
    }
}

static bool finish(void *context, GError **error) {
    const json_reader *reader = context;
    if (reader->pending) {
        return ss_fail(error, "the last JSON record is cut short");
    }
    return !reader->saw_host || reader->saw_ports ||
           ss_fail(error, "no record has \"port\", \"ports\", \"protocols\" or \"services\"");
}

static void *open_reader(row_sink *sink) {
    json_reader *reader = g_new0(json_reader, 1);
    reader->sink = sink;
    reader->tokener = json_tokener_new_ex(DEPTH_LIMIT);
    return reader;
}

static void close_reader(void *reader) {
    json_tokener_free(((json_reader *)reader)->tokener);
    g_free(reader);
}

const result_format JSON_RESULTS = {begins, open_reader, read_line, finish, close_reader};
