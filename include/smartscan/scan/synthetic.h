// A made-up Internet, for the demo, tests and benchmarks. Each /20 is a network of one kind:
// unused, hosting, office or residential. Its hosts sit in some of its /24s, and a host's ports
// go together.
#pragma once

#include "smartscan/base/pairset.h"
#include "smartscan/geo/geo.h"

// `density` scales the share of networks in use; 1 makes about 3% of addresses answer on the
// first port.
ss_pairset *ss_synthetic_responders(const ss_space *space, uint64_t seed, double density);

// An AS for each network, with a name that tells its kind.
ss_geo *ss_synthetic_geo(const ss_space *space, uint64_t seed, double density);

// The same network at another time: a quarter of the hosts have moved within their /24, and a
// tenth of the /24s have moved whole.
ss_pairset *ss_synthetic_churn(const ss_pairset *truth, uint64_t key);
