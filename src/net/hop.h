// The first step towards some targets.
#pragma once

#include "ip.h"
#include "mac.h"

typedef enum {
    SS_HOP_FIXED,   // to `next_mac`, or over a link that needs none
    SS_HOP_UNASKED, // to a gateway whose MAC the kernel lacks; only while the wire is opened
    SS_HOP_ON_LINK, // to the target's own MAC, which must be asked for
    SS_HOP_NOWHERE, // a broadcast address, which no one host has, or a guess that has no route
} ss_hop_kind;

typedef struct {
    ss_ipv6 source, gateway; // the gateway is 0 when there is none
    ss_family family;
    ss_hop_kind kind;
    unsigned egress; // which of the scan's interfaces
    bool local;      // the targets are this machine, so -S does not apply
    bool optional;   // only guessed addresses take it, so a silent gateway is no error
    ss_mac own_mac, source_mac, next_mac;
} ss_hop;
