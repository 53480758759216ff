// What UDP and ICMP probes carry, from --probe-args.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>

// Fills an Ethernet frame.
enum { SS_PAYLOAD_LIMIT = 1472 };

// The port whose built-in payload is the longest.
enum { SS_QUIC_PORT = 443 };

// Appends the bytes of "text:S", "hex:H", "file:F" or a built-in payload's name.
bool ss_payload_append(GByteArray *segment, const char *args, GError **error);

// The name of the port's built-in payload, or NULL.
const char *ss_payload_for_port(uint16_t port);
