// The path attributes of a route (RFC 4271), with errors handled as RFC 7606 asks.
#pragma once

#include "cursor.h"

enum { ATTRIBUTES_LIMIT = UINT16_MAX, ORIGIN_INCOMPLETE = 2 };

typedef struct {
    bool malformed;        // the routes count as withdrawn
    bool repeats_prefixes; // MP_REACH or MP_UNREACH came twice, so the routes are unknown
    bool has_origin, has_path, has_next_hop, has_aggregator, atomic_aggregate;
    uint32_t origin, next_hop, local_preference, metric, aggregator_as, aggregator_address;
    cursor communities, reach, unreach; // empty when absent
    ss_as_path path;
} route_attributes;

// Room for the longest AS_PATH and AS4_PATH that attributes can hold.
typedef struct {
    ss_path_segment segments[ATTRIBUTES_LIMIT / 4];
    uint32_t numbers[ATTRIBUTES_LIMIT / 2];
} path_storage;

// A table holds what a router has accepted and written anew, often loosely, so less is checked.
typedef enum { FROM_TABLE, FROM_INTERNAL_PEER, FROM_EXTERNAL_PEER } route_source;

// `as_size` is 2 or 4. The result points into `bytes` and `storage`.
void ss_attributes_parse(cursor bytes, size_t as_size, route_source source, path_storage *storage,
                         route_attributes *attributes);
