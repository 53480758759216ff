// Asks for MACs. Making the kernel ask would take CAP_NET_ADMIN or a stray packet.
#pragma once

#include "interface.h"
#include "packet.h"

void ss_arp_build_request(const ss_hop *hop, uint32_t address, ss_frame *frame);

// Whether any bytes at all are an ARP reply. If so, gives its sender.
bool ss_arp_read_reply(const uint8_t *bytes, size_t size, uint32_t *address, ss_mac *mac);

// Sets the hop's `next_mac` to its gateway's. Gives up after three seconds.
bool ss_arp_resolve(const ss_interface *interface, ss_hop *hop, GError **error);
