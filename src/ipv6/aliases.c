#include "aliases.h"

#include "smartscan/base/random.h"

static const struct {
    unsigned length, patience; // the probes that it gets before it must be cleared
} WATCHED[] = {{64, 32}, {112, 32}, {48, 64}};
static const unsigned TESTED_LENGTHS[] = {112, 96, 80, 64, 48, 32};

enum {
    WATCHED_COUNT = G_N_ELEMENTS(WATCHED),
    TESTED_COUNT = G_N_ELEMENTS(TESTED_LENGTHS),
    FIRST_SUSPICIOUS_HITS = 4,
    TESTS_PER_LENGTH = 3, // two answers are enough, since one may be lost
};

typedef struct {
    ss_ipv6 key; // the prefix, with its length in the last byte
    uint32_t admitted, hits, misses;
    uint32_t suspicious_hits; // at this many, it is tested (again)
    bool cleared, testing;
} watched_prefix;

typedef struct {
    watched_prefix *prefix;
    ss_ipv6 hit;
    bool measuring; // the first random address has answered
    unsigned unanswered;
    unsigned answers[TESTED_COUNT];
} inquiry;

typedef struct {
    ss_ipv6 address; // first, so that a test is its own key
    inquiry *owner;
    unsigned length_index;
} alias_test;

struct alias_watch {
    const ss_ranges6 *scope;
    uint64_t key, draws;
    GHashTable *prefixes, *tests;
    GPtrArray *inquiries;
    uint64_t undecided; // inquiries that wait for their first random address
    GQueue unsent;      // of alias_test
    GArray *found;
    GHashTable *aliased; // of keys
};

static ss_ipv6 key_of(ss_ipv6 address, unsigned length) {
    return ss_range6_of_prefix(address, length).first | length;
}

static GHashTable *new_set(void) {
    return g_hash_table_new_full(ss_ipv6_hash, ss_ipv6_equal, g_free, NULL);
}

alias_watch *alias_watch_new(const ss_ranges6 *scope, uint64_t key, GArray *found) {
    alias_watch *watch = g_new(alias_watch, 1);
    *watch = (alias_watch){scope,
                           key,
                           .prefixes = new_set(),
                           .tests = new_set(),
                           .inquiries = g_ptr_array_new_with_free_func(g_free),
                           .found = found,
                           .aliased = new_set()};
    return watch;
}

void alias_watch_free(alias_watch *watch) {
    g_queue_clear(&watch->unsent);
    g_hash_table_unref(watch->prefixes);
    g_hash_table_unref(watch->tests);
    g_hash_table_unref(watch->aliased);
    g_ptr_array_unref(watch->inquiries);
    g_free(watch);
}

static watched_prefix *prefix_of(const alias_watch *watch, ss_ipv6 address, unsigned level) {
    return g_hash_table_lookup(watch->prefixes, &(ss_ipv6){key_of(address, WATCHED[level].length)});
}

bool alias_covers(const alias_watch *watch, ss_ipv6 address) {
    for (unsigned i = 0; watch->found->len && i < TESTED_COUNT; i++) {
        if (g_hash_table_contains(watch->aliased, &(ss_ipv6){key_of(address, TESTED_LENGTHS[i])})) {
            return true;
        }
    }
    return false;
}

alias_status alias_status_of(const alias_watch *watch, ss_ipv6 address) {
    if (alias_covers(watch, address)) {
        return ALIAS_FOUND;
    }
    alias_status status = ALIAS_UNKNOWN;
    for (unsigned level = 0; level < WATCHED_COUNT; level++) {
        const watched_prefix *prefix = prefix_of(watch, address, level);
        if (prefix && prefix->testing) {
            return ALIAS_SUSPECTED;
        }
        status = level == 0 && prefix && prefix->cleared ? ALIAS_CLEARED : status;
    }
    return status;
}

bool alias_admit(alias_watch *watch, ss_ipv6 address) {
    watched_prefix *prefixes[WATCHED_COUNT];
    for (unsigned level = 0; level < WATCHED_COUNT; level++) {
        watched_prefix *prefix = prefix_of(watch, address, level);
        if (!prefix) {
            prefix = g_memdup2(&(watched_prefix){key_of(address, WATCHED[level].length),
                                                 .suspicious_hits = FIRST_SUSPICIOUS_HITS},
                               sizeof *prefix);
            g_hash_table_add(watch->prefixes, prefix);
        }
        if (prefix->testing || (!prefix->cleared && prefix->admitted >= WATCHED[level].patience)) {
            return false;
        }
        prefixes[level] = prefix;
    }
    for (unsigned level = 0; level < WATCHED_COUNT; level++) {
        prefixes[level]->admitted++;
    }
    return true;
}

// A prefix that is mostly out of scope gets no test, and so is never called aliased.
static void add_test(alias_watch *watch, inquiry *owner, unsigned length_index) {
    ss_range6 prefix = ss_range6_of_prefix(owner->hit, TESTED_LENGTHS[length_index]);
    for (int attempt = 0; attempt < 4; attempt++) {
        watch->draws += 2;
        ss_ipv6 noise =
            SS_IPV6(ss_hash(watch->key, watch->draws), ss_hash(watch->key, watch->draws + 1));
        alias_test test = {prefix.first | (noise & (prefix.first ^ prefix.last)), owner,
                           length_index};
        if (ss_ranges6_has(watch->scope, test.address) &&
            !g_hash_table_contains(watch->tests, &test)) {
            g_queue_push_tail(&watch->unsent, g_memdup2(&test, sizeof test));
            g_hash_table_add(watch->tests, g_queue_peek_tail(&watch->unsent));
            owner->unanswered++;
            return;
        }
    }
}

static void conclude(alias_watch *watch, const inquiry *done) {
    unsigned length = 0;
    for (unsigned i = 0; i < TESTED_COUNT && done->answers[i] >= TESTS_PER_LENGTH - 1; i++) {
        length = TESTED_LENGTHS[i];
    }
    if (length && !alias_covers(watch, done->hit)) {
        g_hash_table_add(watch->aliased,
                         g_memdup2(&(ss_ipv6){key_of(done->hit, length)}, sizeof(ss_ipv6)));
        ss_ranges6_add(watch->found, ss_range6_of_prefix(done->hit, length));
    }
    done->prefix->testing = false;
    done->prefix->cleared = true;
    done->prefix->suspicious_hits = 8 * done->prefix->hits;
}

static void note_test(alias_watch *watch, const alias_test *test, bool answered) {
    inquiry *owner = test->owner;
    watch->undecided -= !owner->measuring;
    owner->unanswered--;
    owner->answers[test->length_index] += answered;
    if (answered && !owner->measuring && !alias_covers(watch, owner->hit)) {
        owner->measuring = true;
        for (unsigned i = 1; i < TESTED_COUNT * TESTS_PER_LENGTH; i++) {
            add_test(watch, owner, i / TESTS_PER_LENGTH);
        }
    }
    if (!owner->unanswered) {
        conclude(watch, owner);
    }
}

static void inquire(alias_watch *watch, watched_prefix *prefix, ss_ipv6 hit) {
    inquiry *started = g_memdup2(&(inquiry){prefix, .hit = hit}, sizeof *started);
    g_ptr_array_add(watch->inquiries, started);
    prefix->testing = true;
    add_test(watch, started, 0);
    watch->undecided += started->unanswered;
    if (!started->unanswered) {
        conclude(watch, started);
    }
}

bool alias_note_answer(alias_watch *watch, ss_ipv6 address, bool answered) {
    const alias_test *test = g_hash_table_lookup(watch->tests, &address);
    if (test && test->owner->unanswered) {
        note_test(watch, test, answered);
        return true;
    }
    bool asked = alias_covers(watch, address);
    for (unsigned level = 0; level < WATCHED_COUNT; level++) {
        watched_prefix *prefix = prefix_of(watch, address, level);
        if (!prefix) {
            continue;
        }
        *(answered ? &prefix->hits : &prefix->misses) += 1;
        bool crowded = prefix->hits >= 3 * prefix->misses;
        prefix->cleared |= prefix->misses >= 2 && !crowded;
        asked |= prefix->testing;
        if (answered && crowded && !asked && prefix->hits >= prefix->suspicious_hits) {
            inquire(watch, prefix, address);
            asked = true;
        } else if (!asked || alias_covers(watch, address)) {
            // All that it was allowed has been answered without raising suspicion.
            prefix->cleared |= prefix->hits + prefix->misses >= WATCHED[level].patience;
        }
    }
    return false;
}

uint64_t alias_tests_to_come(const alias_watch *watch) {
    return watch->undecided * (TESTED_COUNT * TESTS_PER_LENGTH - 1);
}

bool alias_next_test(alias_watch *watch, ss_ipv6 *address) {
    const alias_test *test = g_queue_pop_head(&watch->unsent);
    if (test) {
        *address = test->address;
    }
    return test;
}
