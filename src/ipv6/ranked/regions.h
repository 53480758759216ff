// Patterns of two to four free digits that hosts share. They are large, so they wait in a queue and
// join the pool densest first.
#pragma once

#include "pool.h"

enum { MOST_FREE_NYBBLES = 4 };

typedef struct region_queue region_queue;

region_queue *region_queue_new(void);
void region_queue_free(region_queue *regions);

// Counts `host` in the region that leaves `loose` free.
void region_queue_note(region_queue *regions, ss_ipv6 host, nybble_set loose);

// Proposes regions until they have added `total` candidates in all, or none is left.
void region_queue_fill(region_queue *regions, candidate_pool *pool, uint64_t total);

// Proposes the next region. False if none is left.
bool region_queue_fill_one(region_queue *regions, candidate_pool *pool);
