#include "settings.h"

#include "payload.h"
#include "smartscan/base/ports.h"

#include <netinet/ip.h>
#include <string.h>

// On the cable a frame also takes a preamble, a CRC and a gap, and is padded to a minimum.
enum { FRAME_OVERHEAD = 24, SHORTEST_ON_CABLE = 84 };
enum { SOURCE_LIMIT = 256 };

static bool refuse(const char *text, const char *option, const char *form, GError **error) {
    g_autofree char *shown = ss_printable(text);
    return ss_fail(error, "cannot use '%s'; write %s as %s", shown, option, form);
}

// IPv4's blanks are made in any case: they stand for the probes in a digest.
static bool parse_probes(const ss_wire_options *options, const ss_space *space,
                         ss_packet_format *format, GError **error) {
    ss_packet_format_init(format);
    const ss_probe_module *module = ss_probe_module_named(options->probe_module, error);
    if (!module) {
        return false;
    }
    format->families[SS_V4].module = module;
    format->families[SS_V6].module = module->for_ipv6 ? module->for_ipv6 : module;
    format->stand_ins = space->stand_ins;
    if (options->ttl > MAXTTL) {
        return ss_fail(error, "--probe-ttl takes 1 to %d", MAXTTL);
    }
    uint8_t ttl = options->ttl ? (uint8_t)options->ttl : IPDEFTTL;
    uint32_t blanks = module->differs_by_port && !options->probe_args ? space->port_count : 1;
    for (uint32_t i = 0; i < blanks; i++) {
        uint16_t port = space->ports[i];
        if (!ss_packet_add_blank(format, SS_V4, options->probe_args, port, ttl, error) ||
            (space->stand_ins &&
             !ss_packet_add_blank(format, SS_V6, options->probe_args, port, ttl, error))) {
            return false;
        }
    }
    return true;
}

static bool parse_source_ports(const ss_wire_options *options, ss_cookie_jar *jar, GError **error) {
    const char *text = options->source_ports ? options->source_ports : "32768-61000";
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    uint16_t last = 0;
    if (!ends[0] || !ss_port_parse(ends[0], &jar->first_port) ||
        !ss_port_parse(ends[1] ? ends[1] : ends[0], &last) || last < jar->first_port) {
        return refuse(text, "-s", "a port or a rising range, such as 40000-50000", error);
    }
    jar->port_count = last + 1U - jar->first_port;
    jar->copies = MAX(options->probes, 1);
    return jar->copies <= jar->port_count ||
           ss_fail(error, "-P %u needs as many source ports, and -s has %u; widen -s", jar->copies,
                   jar->port_count);
}

static bool add_sources(const char *item, ss_packet_format *format) {
    ss_family family = strchr(item, ':') ? SS_V6 : SS_V4;
    GArray *sources = format->families[family].given_sources;
    g_auto(GStrv) ends = g_strsplit(item, "-", 2);
    ss_ipv6 first = 0, last = 0;
    if (!ends[0] || !ss_ip_parse(family, ends[0], &first) ||
        !ss_ip_parse(family, ends[1] ? ends[1] : ends[0], &last) || last < first ||
        last - first >= SOURCE_LIMIT - sources->len) {
        return false;
    }
    for (uint32_t i = 0; i <= last - first; i++) {
        g_array_append_vals(sources, &(ss_ipv6){first + i}, 1);
    }
    return true;
}

static bool parse_sources(const char *text, ss_packet_format *format, GError **error) {
    if (!text) {
        return true;
    }
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    bool valid = items[0] != NULL;
    for (char **item = items; valid && *item; item++) {
        valid = add_sources(g_strstrip(*item), format);
    }
    return valid ||
           refuse(text, "-S", "an address, FIRST-LAST or a list of them, 256 at most", error);
}

static bool parse_leniency(const char *text, const ss_space *space, ss_packet_format *format,
                           GError **error) {
    if (text && !g_str_equal(text, "enable") && !g_str_equal(text, "disable")) {
        return refuse(text, "--validate-source-port", "enable or disable", error);
    }
    bool lenient = text ? g_str_equal(text, "disable") : format->families[SS_V4].module->lenient;
    format->jar.lenient_space = lenient ? space : NULL;
    return true;
}

static bool parse_mac(const char *text, const char *option, ss_mac *mac, GError **error) {
    return !text || ss_mac_parse(text, mac) || refuse(text, option, "aa:bb:cc:dd:ee:ff", error);
}

bool ss_wire_settings_parse(const ss_wire_options *options, const ss_space *space,
                            ss_wire_settings *settings, GError **error) {
    *settings = (ss_wire_settings){
        .interface = options->interface,
        .ip_layer = options->ip_layer,
        .has_gateway_mac = options->gateway_mac != NULL,
        .has_source_mac = options->source_mac != NULL,
    };
    ss_packet_format *format = &settings->format;
    if (!parse_probes(options, space, format, error)) {
        return false;
    }
    ss_cookie_jar_draw_key(&format->jar);
    if (options->link) {
        settings->link_kind = ss_link_kind_named(options->link, error);
    }
    return (!options->link || settings->link_kind) &&
           parse_source_ports(options, &format->jar, error) &&
           parse_sources(options->source_addresses, format, error) &&
           parse_leniency(options->validate_source_port, space, format, error) &&
           parse_mac(options->gateway_mac, "-G", &settings->gateway_mac, error) &&
           parse_mac(options->source_mac, "--source-mac", &settings->source_mac, error);
}

void ss_wire_settings_clear(ss_wire_settings *settings) {
    ss_packet_format_clear(&settings->format);
}

// Options that cannot be parsed give some rate; opening the wire refuses them.
uint64_t ss_wire_rate(const ss_wire_options *options, const ss_space *space) {
    if (!options->bandwidth) {
        return options->rate;
    }
    g_auto(ss_wire_settings) settings = {0};
    ss_space costliest = {
        .ports = &(uint16_t){SS_QUIC_PORT}, .port_count = 1, .stand_ins = space->stand_ins};
    parse_probes(options, &costliest, &settings.format, NULL);
    size_t on_cable = ss_packet_longest_frame(&settings.format) + FRAME_OVERHEAD;
    return MAX(options->bandwidth / (8 * MAX(on_cable, SHORTEST_ON_CABLE)), 1);
}

bool ss_probe_digest(const ss_wire_options *options, const ss_space *space, ss_digest *digest,
                     GError **error) {
    g_auto(ss_wire_settings) settings = {0};
    if (!parse_probes(options, space, &settings.format, error)) {
        return false;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const ss_family_format *ipv4 = &settings.format.families[SS_V4];
    g_byte_array_append(bytes, &ipv4->module->protocol, 1);
    for (guint i = 0; i < ipv4->blanks->len; i++) {
        const ss_frame *frame = &g_array_index(ipv4->blanks, ss_blank, i).frame;
        guint at_segment = ETH_HLEN + SS_IP4_HEADER_SIZE;
        g_byte_array_append(bytes, frame->bytes + at_segment, frame->size - at_segment);
    }
    *digest = ss_digest_of(bytes->data, bytes->len);
    return true;
}
