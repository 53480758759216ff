// The wire's options, checked and parsed. A dry run refuses what a real one would.
#pragma once

#include "link.h"
#include "smartscan/net/wire.h"

typedef struct {
    const ss_probe_module *module;
    const ss_link_kind *link_kind; // NULL: chosen from the rate
    bool has_gateway_mac;
    ss_mac gateway_mac;
} ss_wire_settings;

bool ss_wire_settings_parse(const ss_wire_options *options, ss_wire_settings *settings,
                            GError **error);
