// The closed loop: a planner that generates addresses, learns from the replies, and tells aliased
// prefixes, in which everything answers, from real hosts.
#pragma once

#include "smartscan/ipv6/generator.h"
#include "smartscan/plan/planner.h"

typedef struct {
    const ss_generator_kind *kind;
    ss_generator_options generator;
    ss_stand_ins *stand_ins; // reserved; each address is probed on every port
    // Filled in as the scan goes. Read them when it is over.
    GArray *aliased; // of ss_range6
    uint64_t addresses, alias_tests;
} ss_hunt;

// Its plan options' `method_options` must be an ss_hunt.
extern const ss_method SS_HUNT_METHOD;
