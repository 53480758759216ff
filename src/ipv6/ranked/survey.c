#include "groups.h"

#define PREFIX(length) (~(ss_ipv6)0 << (128 - (length)))

const ss_ipv6 CONTEXT_BITS[CONTEXT_COUNT] = {
    [P32] = PREFIX(32),
    [P48] = PREFIX(48),
    [P56] = PREFIX(56),
    [P60] = PREFIX(60),
    [P64] = PREFIX(64),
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
    [P32_ID_16] = PREFIX(32) | UINT64_MAX << 4,
    [P48_ID_16] = PREFIX(48) | UINT64_MAX << 4,
    [P56_ID_16] = PREFIX(56) | UINT64_MAX << 4,
    [P60_ID_16] = PREFIX(60) | UINT64_MAX << 4,
};

const unsigned DIGIT_MODEL_LENGTHS[DIGIT_MODEL_COUNT] = {32, 48};

static void count_hosts(survey *known, const GArray *addresses, int sign) {
    for (context group = P32; group < (context)CONTEXT_COUNT; group++) {
        for (guint i = 0; i < addresses->len; i++) {
            uint32_t tag = context_tag(group, g_array_index(addresses, ss_ipv6, i));
            tallies_insert(&known->contexts[group], tag)->hosts += (uint32_t)sign;
        }
    }
}

static void add_hosts(survey *known, const GArray *addresses) {
    hosts_add(&known->hosts, addresses);
    count_hosts(known, addresses, 1);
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
    for (unsigned i = 0; i < DIGIT_MODEL_COUNT; i++) {
        known->digit_models[i] = digit_models_new(seeds, DIGIT_MODEL_LENGTHS[i]);
    }
    for (unsigned i = 0; i < CONTEXT_COUNT; i++) {
        tallies_init(&known->contexts[i]);
    }
    for (unsigned i = 0; i < MOVE_COUNT; i++) {
        tallies_init(&known->moves[i]);
    }
    for (guint i = 0; i < seeds->len; i++) {
        pool_spend(&known->pool, pool_index(&known->pool, g_array_index(seeds, ss_ipv6, i)));
    }
    add_hosts(known, seeds);
}

void survey_clear(survey *known) {
    hosts_clear(&known->hosts);
    pool_clear(&known->pool);
    region_queue_free(known->regions);
    for (unsigned i = 0; i < DIGIT_MODEL_COUNT; i++) {
        g_hash_table_unref(known->digit_models[i]);
    }
    for (unsigned i = 0; i < CONTEXT_COUNT; i++) {
        tallies_clear(&known->contexts[i]);
    }
    for (unsigned i = 0; i < MOVE_COUNT; i++) {
        tallies_clear(&known->moves[i]);
    }
}

static const candidate *candidate_of(survey *known, ss_ipv6 address) {
    return pool_at(&known->pool, pool_index(&known->pool, address));
}

// A `sign` of -1 takes the answer back.
static void count_answer(tally *counts, const candidate *entry, bool hit, int sign) {
    counts->hits += (uint32_t)(sign * hit);
    counts->answers += (uint32_t)sign;
    counts->expected += (float)(sign * entry->chance) / UINT16_MAX;
}

static void count_answers(survey *known, const GArray *addresses, bool hit, int sign) {
    g_autofree candidate *entries = g_new(candidate, addresses->len);
    for (guint i = 0; i < addresses->len; i++) {
        entries[i] = *candidate_of(known, g_array_index(addresses, ss_ipv6, i));
    }
    for (unsigned move = 0; move < MOVE_COUNT; move++) {
        for (guint i = 0; i < addresses->len; i++) {
            count_answer(tallies_insert(&known->moves[move], move_tag(move, &entries[i])),
                         &entries[i], hit, sign);
        }
    }
    // Misses count only in groups with a host, which keeps the tables small.
    for (context group = P32; group < (context)CONTEXT_COUNT; group++) {
        const tally_table *table = &known->contexts[group];
        for (guint i = 0; i < addresses->len; i++) {
            uint32_t index = tallies_index(table, context_tag(group, entries[i].address));
            if (index) {
                count_answer(tallies_at(table, index), &entries[i], hit, sign);
            }
        }
    }
}

void survey_learn(survey *known, const GArray *hits, const GArray *misses) {
    add_hosts(known, hits);
    count_answers(known, hits, true, 1);
    count_answers(known, misses, false, 1);
}

void survey_forget(survey *known, const ss_ranges6 *ranges) {
    const GArray *hosts = known->hosts.keys[BY_ADDRESS];
    g_autoptr(GArray) gone = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    g_autoptr(GArray) gone_hits = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (guint i = 0; i < hosts->len; i++) {
        ss_ipv6 host = g_array_index(hosts, ss_ipv6, i);
        if (ss_ranges6_has(ranges, host)) {
            g_array_append_val(gone, host);
            bool is_seed = candidate_of(known, host)->rule == RULE_COUNT;
            g_array_append_vals(gone_hits, &host, !is_seed);
        }
    }
    count_hosts(known, gone, -1);
    count_answers(known, gone_hits, true, -1);
    hosts_remove(&known->hosts, ranges);
}

const tally *survey_network(const survey *known, ss_ipv6 address) {
    return tallies_find(&known->contexts[P32], context_tag(P32, address));
}
