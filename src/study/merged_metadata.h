// The metadata of a whole scan, from that of its shards.
#pragma once

#include "smartscan/base/json.h"

// `records` holds every shard's metadata, and each has the same ports.
json_object *merged_metadata(const GPtrArray *records);
