// How blocks nest: in /16s, in stretches of one AS, in ASes and in countries.
#pragma once

#include "smartscan/base/space.h"
#include "smartscan/geo/geo.h"

// The blocks of one /16 that follow each other and share an AS, a country and a prefix length.
typedef struct {
    uint8_t first, last;  // third bytes
    uint32_t as, country; // indexes; 0 is unknown
    uint32_t route_class; // index of the AS and the prefix length together; 0 without routes
    uint32_t group;
} stretch;

// The blocks of one /16. A block's position in it is its third byte.
typedef struct {
    uint32_t first_block, block_count;
    uint32_t first_stretch, stretch_count;
    uint32_t slash12; // index
} block_group;

typedef struct {
    const ss_space *space;
    GArray *groups, *stretches;
    uint32_t *stretch_of; // by block
    GArray *as_blocks;    // of uint32_t, by AS
    uint32_t country_count, route_class_count, slash12_count;
    bool has_as;
} regions;

regions *regions_new(const ss_space *space, const ss_geo *geo);
void regions_free(regions *map);

static inline const block_group *regions_group(const regions *map, uint32_t index) {
    return &g_array_index(map->groups, block_group, index);
}

static inline const stretch *regions_stretch(const regions *map, uint32_t index) {
    return &g_array_index(map->stretches, stretch, index);
}

static inline uint32_t regions_group_of(const regions *map, uint32_t block) {
    return regions_stretch(map, map->stretch_of[block])->group;
}

static inline unsigned regions_position(const regions *map, uint32_t block) {
    return map->space->prefixes[block] & 255;
}

// Tries and finds, for each block and summed over each region.
typedef struct {
    double tried, found;
} region_sum;

typedef struct {
    uint8_t *tried, *found; // by block; they stop at 255
    region_sum *by_as, *by_country, *by_route_class, *by_slash12;
    region_sum total;
} ledger;

void ledger_init(ledger *book, const regions *map);
void ledger_clear(ledger *book);
void ledger_add(ledger *book, const regions *map, uint32_t block, unsigned tried, unsigned found);
