// The packets that ask for MACs, by ARP or by neighbour discovery. Making the kernel ask would take
// CAP_NET_ADMIN or a stray packet.
#pragma once

#include "capture.h"
#include "packet.h"

typedef struct {
    ss_ipv6 address;
    ss_family family;
    ss_mac mac;
} ss_discovered;

// The address is of the hop's family.
void ss_discovery_build_request(const ss_hop *hop, ss_ipv6 address, ss_frame *frame);

// Whether any packet at all answers a request.
bool ss_discovery_read(const ss_captured *packet, ss_discovered *neighbour);
