#include "settings.h"

#include "smartscan/base/error.h"

// On the cable a frame also takes a preamble, a CRC and a gap, and is padded to a minimum.
enum { FRAME_OVERHEAD = 24, SHORTEST_ON_CABLE = 84 };

uint64_t ss_wire_rate(const ss_wire_options *options) {
    if (!options->bandwidth) {
        return options->rate;
    }
    size_t frame_size = ss_packet_frame_size(&ss_tcp_syn_module);
    uint64_t bits = 8 * MAX(frame_size + FRAME_OVERHEAD, SHORTEST_ON_CABLE);
    return MAX(options->bandwidth / bits, 1);
}

bool ss_wire_settings_parse(const ss_wire_options *options, ss_wire_settings *settings,
                            GError **error) {
    *settings = (ss_wire_settings){
        .module = &ss_tcp_syn_module,
        .has_gateway_mac = options->gateway_mac != NULL,
    };
    if (options->gateway_mac && !ss_mac_parse(options->gateway_mac, &settings->gateway_mac)) {
        g_autofree char *shown = ss_printable(options->gateway_mac);
        return ss_fail(error, "'%s' is not a MAC address; write -G as aa:bb:cc:dd:ee:ff", shown);
    }
    if (options->link) {
        settings->link_kind = ss_link_kind_named(options->link, error);
        return settings->link_kind != NULL;
    }
    return true;
}

const char *const *ss_probe_module_names(void) {
    static const char *const NAMES[] = {"tcp_synscan", NULL};
    return NAMES;
}

bool ss_probe_digest(const ss_wire_options *options, const ss_space *space G_GNUC_UNUSED,
                     ss_digest *digest, GError **error) {
    ss_wire_settings settings;
    if (!ss_wire_settings_parse(options, &settings, error)) {
        return false;
    }
    *digest = ss_digest_of(settings.module->blank, settings.module->size);
    return true;
}
