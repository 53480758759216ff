// The way out: interface, source address and next hop.
#pragma once

#include "interface.h"

typedef struct {
    ss_interface interface;
    uint32_t source_address, gateway_address; // the gateway is 0 when there is none
    ss_mac gateway_mac;
} ss_path;

// The path to `target`. `interface_name` and `gateway_mac` override the route's, unless NULL.
bool ss_path_find(uint32_t target, const char *interface_name, const ss_mac *gateway_mac,
                  ss_path *path, GError **error);
