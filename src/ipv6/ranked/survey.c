#include "groups.h"

#define PREFIX(length) (~(ss_ipv6)0 << (128 - (length)))

const ss_ipv6 CONTEXT_BITS[CONTEXT_COUNT] = {
    [P32] = PREFIX(32),
    [P44] = PREFIX(44),
    [P48] = PREFIX(48),
    [P56] = PREFIX(56),
    [P60] = PREFIX(60),
    [P64] = PREFIX(64),
    [P104] = PREFIX(104),
    [P112] = PREFIX(112),
    [P116] = PREFIX(116),
    [P120] = PREFIX(120),
    [P124] = PREFIX(124),
    [P126] = PREFIX(126),
    [ID] = UINT64_MAX,
    [P32_ID] = PREFIX(32) | UINT64_MAX,
    [P48_ID] = PREFIX(48) | UINT64_MAX,
    [P52_ID] = PREFIX(52) | UINT64_MAX,
    [P56_ID] = PREFIX(56) | UINT64_MAX,
    [P60_ID] = PREFIX(60) | UINT64_MAX,
    [BUT_SITE] = PREFIX(32) | ~PREFIX(48),
    [BUT_SUBNET_MIDDLE] = PREFIX(48) | ~PREFIX(56),
    [P32_SUBNET_BYTE] = PREFIX(32) | SS_IPV6(0xff, 0),
    [P48_LOW_BYTE] = PREFIX(48) | 0xff,
    [P64_LOW_GROUP] = PREFIX(64) | 0xffff,
    [P116_LOW_NYBBLE] = PREFIX(116) | 0xf,
};

static void add_hosts(survey *known, const GArray *addresses, bool hits) {
    hosts_add(&known->hosts, addresses);
    for (context group = P32; group < (context)CONTEXT_COUNT; group++) {
        for (guint i = 0; i < addresses->len; i++) {
            tally *counts = tallies_insert(
                &known->contexts[group], context_tag(group, g_array_index(addresses, ss_ipv6, i)));
            counts->hosts++;
            counts->hits += hits;
        }
    }
    for (guint i = 0; i < addresses->len; i++) {
        rules_apply(&known->hosts, g_array_index(addresses, ss_ipv6, i), &known->pool,
                    known->regions);
    }
    pool_flush(&known->pool);
}

void survey_init(survey *known, const GArray *seeds) {
    hosts_init(&known->hosts);
    pool_init(&known->pool);
    known->regions = region_queue_new();
    for (unsigned i = 0; i < CONTEXT_COUNT; i++) {
        tallies_init(&known->contexts[i]);
    }
    for (unsigned i = 0; i < MOVE_COUNT; i++) {
        tallies_init(&known->moves[i]);
    }
    for (guint i = 0; i < seeds->len; i++) {
        pool_spend(&known->pool, pool_index(&known->pool, g_array_index(seeds, ss_ipv6, i)));
    }
    add_hosts(known, seeds, false);
}

void survey_clear(survey *known) {
    hosts_clear(&known->hosts);
    pool_clear(&known->pool);
    region_queue_free(known->regions);
    for (unsigned i = 0; i < CONTEXT_COUNT; i++) {
        tallies_clear(&known->contexts[i]);
    }
    for (unsigned i = 0; i < MOVE_COUNT; i++) {
        tallies_clear(&known->moves[i]);
    }
}

static void count_moves(survey *known, ss_ipv6 address, int hits, int misses) {
    const candidate *entry = pool_at(&known->pool, pool_index(&known->pool, address));
    // Seeds were never proposed.
    for (unsigned move = 0; entry->rule != RULE_COUNT && move < MOVE_COUNT; move++) {
        tally *counts = tallies_insert(&known->moves[move], move_tag(move, entry));
        counts->hits += (uint32_t)hits;
        counts->misses += (uint32_t)misses;
    }
}

void survey_learn(survey *known, const GArray *hits, const GArray *misses) {
    add_hosts(known, hits, true);
    for (guint i = 0; i < hits->len; i++) {
        count_moves(known, g_array_index(hits, ss_ipv6, i), 1, 0);
    }
    for (guint i = 0; i < misses->len; i++) {
        count_moves(known, g_array_index(misses, ss_ipv6, i), 0, 1);
    }
    // Misses count only in groups with a host, which keeps the tables small.
    for (context group = P32; group < (context)CONTEXT_COUNT; group++) {
        for (guint i = 0; i < misses->len; i++) {
            uint32_t tag = context_tag(group, g_array_index(misses, ss_ipv6, i));
            if (tallies_may_hold(&known->contexts[group], tag)) {
                tally *counts = tallies_find(&known->contexts[group], tag);
                counts->misses += counts->tag != 0;
            }
        }
    }
}

void survey_forget(survey *known, const ss_ranges6 *ranges) {
    const GArray *hosts = known->hosts.keys[BY_ADDRESS];
    for (guint i = 0; i < hosts->len; i++) {
        ss_ipv6 host = g_array_index(hosts, ss_ipv6, i);
        if (!ss_ranges6_has(ranges, host)) {
            continue;
        }
        bool hit = pool_at(&known->pool, pool_index(&known->pool, host))->rule != RULE_COUNT;
        count_moves(known, host, -1, 0);
        for (context group = P32; group < (context)CONTEXT_COUNT; group++) {
            tally *counts = tallies_find(&known->contexts[group], context_tag(group, host));
            counts->hosts--;
            counts->hits -= hit;
        }
    }
    hosts_remove(&known->hosts, ranges);
}

const tally *survey_network(const survey *known, ss_ipv6 address) {
    return tallies_find(&known->contexts[P32], context_tag(P32, address));
}
