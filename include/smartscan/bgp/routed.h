// What table dumps say is routed, and from which AS.
#pragma once

#include "smartscan/bgp/mrt.h"

typedef struct {
    ss_bgp_prefix prefix;
    uint32_t origin; // the one that most routes name, the lowest of equals; 0 when none names one
    uint64_t routes; // that name it
} ss_routed_prefix;

// The unicast prefixes of one family, as a GArray of ss_routed_prefix by address and then length.
// Default routes are left out: those shorter than /8, or /16 in IPv6. Fails when none is left.
// Appends the files to `sources`.
GArray *ss_routed_load(char **paths, bool is_ipv6, const ss_mrt_options *options, GArray *sources,
                       GError **error);

// Starts `out` and writes the fewest CIDRs that cover those prefixes, less the reserved ranges.
// Fails first if there are none.
bool ss_routed_write(const GArray *routed, ss_output_file *out, GError **error);
