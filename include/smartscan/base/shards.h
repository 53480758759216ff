// Splits targets between machines, keeping neighbourhoods together.
#pragma once

#include "smartscan/base/ranges.h"

// Aligned pieces, of a /16 at most, are dealt in address order to the shard that has least.
ss_ranges *ss_shard_ranges(const ss_ranges *targets, uint32_t shard, uint32_t shard_count);
