// Questions for the kernel's routing and neighbour tables. None of them sends a packet.
#pragma once

#include "ip.h"
#include "mac.h"

typedef struct {
    ss_ipv6 source, gateway; // each 0 when there is none
    int interface_index;
    bool local; // the destination is this machine
    bool broadcast;
    bool foreign_gateway; // an IPv6 one for an IPv4 destination
} ss_kernel_route;

// The route that the kernel would use, through the interface unless its index is 0. Sets errno
// when there is none.
bool ss_netlink_route(ss_family family, ss_ipv6 destination, int interface_index,
                      ss_kernel_route *route);

// Whether a routing table leads to the destination through the interface.
bool ss_netlink_has_route(ss_family family, ss_ipv6 destination, int interface_index);

// The last address before and in each route's or rule's prefix, and the last of all, as a sorted
// array of ss_ipv6. NULL with errno set on failure.
GArray *ss_netlink_borders(ss_family family);

// Whether the kernel knows a usable MAC for the address.
bool ss_netlink_neighbour(ss_family family, ss_ipv6 address, int interface_index, ss_mac *mac);
