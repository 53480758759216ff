// Port numbers and lists of them.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>

bool ss_port_parse(const char *text, uint16_t *port);

// Reads "80,443,8000-8100" or "*" into a GArray of uint16_t: in the order given, each once.
GArray *ss_ports_parse(const char *text, GError **error);
