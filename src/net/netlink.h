// Questions for the kernel's routing and neighbour tables. None of them sends a packet.
#pragma once

#include "mac.h"

#include <glib.h>

typedef struct {
    int interface_index;
    uint32_t source, gateway; // each 0 when there is none
    bool local;               // the destination is this machine
    bool broadcast;
    bool foreign_gateway; // an IPv6 one
} ss_route;

// The route that the kernel would use, through the interface unless its index is 0. Sets errno
// when there is none.
bool ss_netlink_route(uint32_t destination, int interface_index, ss_route *route);

// Whether a routing table leads to the destination through the interface.
bool ss_netlink_has_route(uint32_t destination, int interface_index);

// Every address at which a route's or a rule's prefix begins or has just ended, and 2^32, as a
// sorted array of uint64_t. NULL with errno set on failure.
GArray *ss_netlink_borders(void);

// Whether the kernel knows a usable MAC for the address.
bool ss_netlink_neighbour(uint32_t address, int interface_index, ss_mac *mac);
