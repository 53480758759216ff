// The engine works on 32-bit addresses. Each IPv6 target has a stand-in among the IPv4 addresses
// that are never probed, 224.0.0.0 and up; transports and outputs translate.
#pragma once

#include "smartscan/base/error.h"
#include "smartscan/base/ipv6.h"
#include "smartscan/base/ranges.h"

#define SS_FIRST_STAND_IN UINT32_C(0xe0000000)
enum { SS_STAND_IN_LIMIT = 1 << 26 };

typedef struct ss_stand_ins ss_stand_ins;

// For known targets, at most SS_STAND_IN_LIMIT. Stand-ins keep their order, and a block holds
// neighbours: the targets of one /64, or of one /112 where they are many.
ss_stand_ins *ss_stand_ins_lay_out(const ss_ranges6 *targets);

// For `count` targets that will be generated from `seeds`, a sorted GArray of ss_ipv6.
ss_stand_ins *ss_stand_ins_reserve(uint32_t count, GArray *seeds);

// Gives a new address the next reserved stand-in. One thread may do so while others look up.
uint32_t ss_stand_ins_bind(ss_stand_ins *map, ss_ipv6 address);

void ss_stand_ins_free(ss_stand_ins *map);

// All stand-ins, reserved ones included.
ss_ranges *ss_stand_ins_ranges(const ss_stand_ins *map);

// Where the targets are, for routes and shares of the rate: the targets themselves, or the seeds.
// A sorted GArray of ss_ipv6.
const GArray *ss_stand_ins_samples(const ss_stand_ins *map);

// How many stand-ins come before this one.
uint32_t ss_stand_in_rank(const ss_stand_ins *map, uint32_t stand_in);
ss_ipv6 ss_stand_in_address(const ss_stand_ins *map, uint32_t stand_in);

// 0 for an address that has none.
uint32_t ss_stand_in_of(const ss_stand_ins *map, ss_ipv6 address);
