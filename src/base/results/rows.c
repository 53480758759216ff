#include "format.h"

#include "smartscan/base/address.h"

#include <string.h>

// pandas writes 80 as 80.0 in a column that has empty cells.
static bool parse_port(const char *text, uint32_t *port) {
    const char *at = text;
    for (*port = 0; g_ascii_isdigit(*at) && *port < SS_PORT_LIMIT; at++) {
        *port = *port * 10 + (uint32_t)(*at - '0');
    }
    return at > text && *port < SS_PORT_LIMIT && (!*at || g_str_equal(at, ".0"));
}

bool sink_row(row_sink *sink, const char *address, const char *port, const char *protocol,
              GError **error) {
    uint32_t parsed_address;
    ss_ipv6 parsed_ipv6 = 0;
    bool is_ipv4 = ss_address_parse(address, &parsed_address);
    if (!is_ipv4 && !ss_ipv6_parse(address, &parsed_ipv6)) {
        return ss_fail(error, "'%.60s' is not an address", address);
    }
    if (!is_ipv4 && !sink->visit6) {
        return true;
    }
    uint32_t parsed_port = sink->named_port;
    if (port && !parse_port(port, &parsed_port)) {
        return ss_fail(error, "'%.60s' is not a port", port);
    }
    if (protocol && g_ascii_strcasecmp(protocol, sink->protocol) != 0) {
        g_strlcpy(sink->other_protocol, protocol, sizeof sink->other_protocol);
        return true;
    }
    sink->has_rows = true;
    return is_ipv4 ? sink->visit(sink->context, parsed_address, parsed_port, error)
                   : sink->visit6(sink->context, parsed_ipv6, parsed_port, error);
}

static bool is_among(const char *value, const char *const *words) {
    while (*words && g_ascii_strcasecmp(value, *words) != 0) {
        words++;
    }
    return *words;
}

bool is_open_state(const char *state) {
    return state && g_ascii_strcasecmp(state, "open") == 0;
}

static bool read_success(const char *value, bool *open, GError **error) {
    if (is_among(value, (const char *[]){"1", "1.0", "true", NULL})) {
        return true;
    }
    *open = false;
    return is_among(value, (const char *[]){"0", "0.0", "false", NULL}) ||
           ss_fail(error, "success is '%.60s', not 1, 0, true or false", value);
}

// The classes of ZMap's modules. Those of its DNS module can fail, which only `success` shows.
static bool read_classification(const char *value, bool *open, GError **error) {
    if (is_among(value, (const char *[]){"synack", "udp", "echoreply", "dns", "ntp", "upnp",
                                         "bacnet", NULL})) {
        return true;
    }
    *open = false;
    return is_among(value, (const char *[]){"rst", "icmp", "icmp-unreach", "unreach", "other",
                                            "sourcequench", "redirect", "timxceed", NULL}) ||
           ss_fail(error, "'%.60s' is not one of ZMap's classifications", value);
}

static bool read_state(const char *value, bool *open, GError **error) {
    if (is_open_state(value)) {
        return true;
    }
    *open = false;
    return is_among(value, (const char *[]){"closed", "filtered", "unfiltered", "open|filtered",
                                            "closed|filtered", NULL}) ||
           ss_fail(error, "'%.60s' is not a port's state, such as open or closed", value);
}

const struct verdict ROW_VERDICTS[VERDICT_COUNT] = {
    {"success", read_success},
    {"classification", read_classification},
    {"status", read_state},
    {"state", read_state},
};
