// The addresses that a scan skips unless a target shows that they are meant.
#pragma once

#include "smartscan/base/ipv6.h"
#include "smartscan/base/ranges.h"

ss_ranges *ss_ipv4_reserved(void);

// The same, less each of `entries` that lies wholly inside a private, shared, loopback,
// documentation or benchmarking range.
ss_ranges *ss_ipv4_reserved_unless_meant(const ss_ranges *entries);

// The reserved ranges, less each private, loopback, documentation or benchmarking range that one
// of `entries` lies wholly inside: all of it with `whole_ranges`, and otherwise only that entry.
ss_ranges6 *ss_ipv6_reserved(const ss_ranges6 *entries, bool whole_ranges);
