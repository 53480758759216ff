// Learns who originates each prefix, and raises an alarm when another AS announces a watched one
// or a part of it.
#pragma once

#include "smartscan/bgp/alarm.h"

typedef struct ss_origins ss_origins;

// Watches `prefixes` (of ss_bgp_prefix), and whatever `ases` (of uint32_t) originate. Both must
// outlive the result.
ss_origins *ss_origins_new(const GArray *prefixes, const GArray *ases, ss_alarm_listener listener);
void ss_origins_free(ss_origins *origins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_origins, ss_origins_free)

void ss_origins_apply(ss_origins *origins, const ss_mrt_event *event);

// Ends the alarms whose route no peer has had for a window.
void ss_origins_expire(ss_origins *origins, int64_t now);

// Reports the alarms that are still open.
void ss_origins_finish(ss_origins *origins);

// Whether an origin was seen for the prefix, or for one that covers it.
bool ss_origins_knows(const ss_origins *origins, const ss_bgp_prefix *prefix);
