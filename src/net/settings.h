// The wire's options, checked and parsed. A dry run refuses what a real one would.
#pragma once

#include "link.h"
#include "smartscan/net/wire.h"

typedef struct {
    ss_packet_format format;       // with a fresh key
    const ss_link_kind *link_kind; // NULL: chosen from the rate
    const char *interface;
    bool ip_layer, has_gateway_mac, has_source_mac;
    ss_mac gateway_mac, source_mac;
} ss_wire_settings;

// The space must outlive the settings, which must be cleared even after a failure.
bool ss_wire_settings_parse(const ss_wire_options *options, const ss_space *space,
                            ss_wire_settings *settings, GError **error);
void ss_wire_settings_clear(ss_wire_settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ss_wire_settings, ss_wire_settings_clear)
