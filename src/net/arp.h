// Asks a gateway for its MAC. Making the kernel ask would take CAP_NET_ADMIN or a stray packet.
#pragma once

#include "interface.h"

// Gives up after three seconds.
bool ss_arp_resolve(const ss_interface *interface, uint32_t source, uint32_t gateway, ss_mac *mac,
                    GError **error);
