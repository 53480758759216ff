#include "settings.h"

#include "payload.h"
#include "smartscan/base/address.h"
#include "smartscan/base/ports.h"

#include <netinet/ip.h>

// On the cable a frame also takes a preamble, a CRC and a gap, and is padded to a minimum.
enum { FRAME_OVERHEAD = 24, SHORTEST_ON_CABLE = 84 };
enum { SOURCE_LIMIT = 256 };

static bool refuse(const char *text, const char *option, const char *form, GError **error) {
    g_autofree char *shown = ss_printable(text);
    return ss_fail(error, "cannot use '%s'; write %s as %s", shown, option, form);
}

static bool parse_probes(const ss_wire_options *options, const uint16_t *ports, uint32_t count,
                         ss_packet_format *format, GError **error) {
    format->blanks = g_array_new(FALSE, FALSE, sizeof(ss_blank));
    format->module = ss_probe_module_named(options->probe_module, error);
    if (!format->module) {
        return false;
    }
    if (options->ttl > MAXTTL) {
        return ss_fail(error, "--probe-ttl takes 1 to %d", MAXTTL);
    }
    uint8_t ttl = options->ttl ? (uint8_t)options->ttl : IPDEFTTL;
    uint32_t blanks = format->module->differs_by_port && !options->probe_args ? count : 1;
    for (uint32_t i = 0; i < blanks; i++) {
        if (!ss_packet_add_blank(format, options->probe_args, ports[i], ttl, error)) {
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

static bool add_sources(const char *item, GArray *sources) {
    g_auto(GStrv) ends = g_strsplit(item, "-", 2);
    uint32_t first = 0, last = 0;
    if (!ends[0] || !ss_address_parse(ends[0], &first) ||
        !ss_address_parse(ends[1] ? ends[1] : ends[0], &last) || last < first ||
        last - first >= SOURCE_LIMIT - sources->len) {
        return false;
    }
    for (uint32_t i = 0; i <= last - first; i++) {
        g_array_append_vals(sources, &(uint32_t){first + i}, 1);
    }
    return true;
}

static bool parse_sources(const char *text, GArray *sources, GError **error) {
    if (!text) {
        return true;
    }
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    bool valid = items[0] != NULL;
    for (char **item = items; valid && *item; item++) {
        valid = add_sources(g_strstrip(*item), sources);
    }
    return valid ||
           refuse(text, "-S", "an address, FIRST-LAST or a list of them, 256 at most", error);
}

static bool parse_leniency(const char *text, const ss_space *space, ss_packet_format *format,
                           GError **error) {
    if (text && !g_str_equal(text, "enable") && !g_str_equal(text, "disable")) {
        return refuse(text, "--validate-source-port", "enable or disable", error);
    }
    bool lenient = text ? g_str_equal(text, "disable") : format->module->lenient;
    format->jar.lenient_space = lenient ? space : NULL;
    return true;
}

static bool parse_mac(const char *text, const char *option, ss_mac *mac, GError **error) {
    return !text || ss_mac_parse(text, mac) || refuse(text, option, "aa:bb:cc:dd:ee:ff", error);
}

bool ss_wire_settings_parse(const ss_wire_options *options, const ss_space *space,
                            ss_wire_settings *settings, GError **error) {
    *settings = (ss_wire_settings){
        .format.given_sources = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .format.hop_sources = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .interface = options->interface,
        .ip_layer = options->ip_layer,
        .has_gateway_mac = options->gateway_mac != NULL,
        .has_source_mac = options->source_mac != NULL,
    };
    if (space->stand_ins) {
        return ss_fail(error, "IPv6 targets can only be replayed");
    }
    ss_packet_format *format = &settings->format;
    ss_cookie_jar_draw_key(&format->jar);
    if (options->link) {
        settings->link_kind = ss_link_kind_named(options->link, error);
    }
    return (!options->link || settings->link_kind) &&
           parse_probes(options, space->ports, space->port_count, format, error) &&
           parse_source_ports(options, &format->jar, error) &&
           parse_sources(options->source_addresses, format->given_sources, error) &&
           parse_leniency(options->validate_source_port, space, format, error) &&
           parse_mac(options->gateway_mac, "-G", &settings->gateway_mac, error) &&
           parse_mac(options->source_mac, "--source-mac", &settings->source_mac, error);
}

void ss_wire_settings_clear(ss_wire_settings *settings) {
    ss_packet_format_clear(&settings->format);
}

// Options that cannot be parsed give some rate; opening the wire refuses them.
uint64_t ss_wire_rate(const ss_wire_options *options) {
    if (!options->bandwidth) {
        return options->rate;
    }
    g_auto(ss_wire_settings) settings = {0};
    parse_probes(options, &(uint16_t){SS_QUIC_PORT}, 1, &settings.format, NULL);
    size_t on_cable = ss_packet_longest_frame(&settings.format) + FRAME_OVERHEAD;
    return MAX(options->bandwidth / (8 * MAX(on_cable, SHORTEST_ON_CABLE)), 1);
}

bool ss_probe_digest(const ss_wire_options *options, const ss_space *space, ss_digest *digest,
                     GError **error) {
    g_auto(ss_wire_settings) settings = {0};
    if (!parse_probes(options, space->ports, space->port_count, &settings.format, error)) {
        return false;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, &settings.format.module->protocol, 1);
    for (guint i = 0; i < settings.format.blanks->len; i++) {
        const ss_frame *frame = &g_array_index(settings.format.blanks, ss_blank, i).frame;
        guint at_segment = ETH_HLEN + sizeof(struct iphdr);
        g_byte_array_append(bytes, frame->bytes + at_segment, frame->size - at_segment);
    }
    *digest = ss_digest_of(bytes->data, bytes->len);
    return true;
}
