// The cheap rules that propose addresses near a host.
#pragma once

#include "hosts.h"
#include "regions.h"

// `host` must be in `hosts`.
void rules_apply(const host_list *hosts, ss_ipv6 host, candidate_pool *pool, region_queue *regions);
