#include "smartscan/base/ports.h"

#include "smartscan/base/space.h"

#include <string.h>

bool ss_port_parse(const char *text, uint16_t *port) {
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT16_MAX, &value, NULL)) {
        return false;
    }
    *port = (uint16_t)value;
    return true;
}

static bool parse_item(const char *item, uint16_t *first, uint16_t *last, GError **error) {
    g_auto(GStrv) ends = g_strsplit(g_str_equal(item, "*") ? "0-65535" : item, "-", 2);
    if (!ends[0] || !ss_port_parse(g_strstrip(ends[0]), first) ||
        !ss_port_parse(g_strstrip(ends[ends[1] != NULL]), last)) {
        return ss_fail(error, "'%s' is not a port; give numbers to 65535, as in 80,443,8000-8100",
                       item);
    }
    return *first <= *last || ss_fail(error, "the port range %s is reversed", item);
}

GArray *ss_ports_parse(const char *text, GError **error) {
    g_autoptr(GArray) ports = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    g_autofree bool *seen = g_new0(bool, SS_PORT_LIMIT);
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        uint16_t first = 0;
        uint16_t last = 0;
        if (!parse_item(g_strstrip(*item), &first, &last, error)) {
            return NULL;
        }
        for (unsigned number = first; number <= last; number++) {
            uint16_t port = (uint16_t)number;
            if (!seen[port]) {
                seen[port] = true;
                g_array_append_val(ports, port);
            }
        }
    }
    if (!ports->len) {
        ss_fail(error, "the port list is empty; give ports as in -p 80,443");
        return NULL;
    }
    return g_steal_pointer(&ports);
}
