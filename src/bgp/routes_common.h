// What the tables of routes and of origins share.
#pragma once

#include "smartscan/base/random.h"
#include "smartscan/bgp/mrt.h"

// For a GHashTable whose keys start with an ss_bgp_prefix.
static inline guint prefix_key_hash(const void *key) {
    const ss_bgp_prefix *prefix = key;
    return (guint)ss_hash(ss_hash((uint64_t)(prefix->address >> 64), prefix->length),
                          (uint64_t)prefix->address);
}

static inline gboolean prefix_key_equal(const void *a, const void *b) {
    const ss_bgp_prefix *first = a;
    const ss_bgp_prefix *second = b;
    return first->address == second->address && first->length == second->length &&
           first->is_ipv6 == second->is_ipv6;
}

// A peer that leaves Established loses its routes, and sends no withdrawals for them.
static inline bool ends_session(const ss_mrt_event *event) {
    enum { ESTABLISHED = 6 };
    return event->kind == SS_MRT_STATE && event->old_state == ESTABLISHED &&
           event->new_state != ESTABLISHED;
}

static inline bool gives_route(const ss_mrt_event *event) {
    return event->kind != SS_MRT_WITHDRAW && event->path;
}
