#include "support.h"

#include "ranked/hosts.h"
#include "ranked/pool.h"
#include "ranked/tallies.h"

#include "smartscan/ipv6/generator.h"

#define NETWORK UINT64_C(0x20010db800000000)

static const char *const NAMES[] = {"ranked", "6gen"};

static GArray *new_addresses(void) {
    return g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
}

static ss_ranges6 *prefix_scope(unsigned length) {
    ss_ranges6 *scope = ss_ranges6_new();
    ss_ranges6_add(scope, ss_range6_of_prefix(SS_IPV6(NETWORK, 0), length));
    return scope;
}

// Every fourth identifier up to 0x80, in 40 subnets: 1,280 hosts.
static bool is_host(ss_ipv6 address) {
    return (uint64_t)(address >> 64) - NETWORK < 40 && (uint64_t)address < 0x80 && address % 4 == 1;
}

static GArray *sample_hosts(double share) {
    GArray *seeds = new_addresses();
    for (uint64_t i = 0; i < 1280; i++) {
        if (ss_uniform(1, i) < share) {
            g_array_append_vals(seeds, &(ss_ipv6){SS_IPV6(NETWORK + i / 32, i % 32 * 4 + 1)}, 1);
        }
    }
    return seeds;
}

static ss_generator *create(const char *name, const GArray *seeds, const ss_ranges6 *scope,
                            uint64_t budget, bool spread) {
    ss_generator_options options = {seeds, scope, budget, .seed = 1, .spread = spread};
    ss_generator *generator = ss_generator_named(name, NULL)->create(&options, NULL);
    assert_non_null(generator);
    return generator;
}

static GArray *take(ss_generator *generator, size_t count) {
    GArray *given = new_addresses();
    assert_true(generator->next(generator, count, given, NULL));
    return given;
}

// Runs a closed loop, and frees the generator.
static GArray *hunt(ss_generator *generator, size_t rounds, size_t round_size) {
    GArray *all = new_addresses();
    while (rounds--) {
        g_autoptr(GArray) given = take(generator, round_size);
        g_autoptr(GArray) hits = new_addresses();
        g_autoptr(GArray) misses = new_addresses();
        for (guint i = 0; i < given->len; i++) {
            ss_ipv6 address = g_array_index(given, ss_ipv6, i);
            g_array_append_val(is_host(address) ? hits : misses, address);
        }
        if (generator->learn) {
            generator->learn(generator, hits, misses);
        }
        g_array_append_vals(all, given->data, given->len);
    }
    generator->free(generator);
    return all;
}

static guint count_hosts(const GArray *addresses) {
    guint hosts = 0;
    for (guint i = 0; i < addresses->len; i++) {
        hosts += is_host(g_array_index(addresses, ss_ipv6, i));
    }
    return hosts;
}

static guint count_within(const GArray *addresses, ss_range6 range) {
    guint count = 0;
    for (guint i = 0; i < addresses->len; i++) {
        ss_ipv6 address = g_array_index(addresses, ss_ipv6, i);
        count += range.first <= address && address <= range.last;
    }
    return count;
}

TEST(addresses_are_new_in_scope_and_repeatable) {
    g_autoptr(GArray) seeds = sample_hosts(0.2);
    g_autoptr(ss_ranges6) scope = prefix_scope(59);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autoptr(GArray) given = hunt(create(NAMES[i], seeds, scope, 3000, false), 5, 600);
        g_autoptr(GArray) again = hunt(create(NAMES[i], seeds, scope, 3000, false), 5, 600);
        assert_int_equal(count_within(given, ss_ranges6_at(scope, 0)), 3000);
        assert_memory_equal(given->data, again->data, 3000 * sizeof(ss_ipv6));
        g_array_sort(g_array_append_vals(given, seeds->data, seeds->len), ss_ipv6_compare);
        for (guint j = 1; j < given->len; j++) {
            assert_true(g_array_index(given, ss_ipv6, j - 1) < g_array_index(given, ss_ipv6, j));
        }
    }
}

TEST(a_small_scope_runs_dry) {
    g_autoptr(GArray) seeds = sample_hosts(0.1);
    g_autoptr(ss_ranges6) scope = prefix_scope(120);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autoptr(GArray) given = hunt(create(NAMES[i], seeds, scope, 1000, false), 2, 500);
        assert_int_equal(given->len, 256 - count_within(seeds, ss_ranges6_at(scope, 0)));
    }
}

TEST(an_excluded_prefix_is_left_alone) {
    g_autoptr(GArray) seeds = sample_hosts(0.1);
    g_autoptr(ss_ranges6) scope = prefix_scope(32);
    ss_range6 aliased = ss_range6_of_prefix(SS_IPV6(NETWORK, 0), 60);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        ss_generator *generator = create(NAMES[i], seeds, scope, 2000, false);
        g_autoptr(GArray) before = take(generator, 500);
        g_autoptr(GArray) none = new_addresses();
        assert_true(count_within(before, aliased) > 0);
        if (generator->learn) {
            generator->learn(generator, before, none);
        }
        generator->exclude(generator, aliased);
        g_autoptr(GArray) after = hunt(generator, 3, 500);
        assert_int_equal(after->len, 1500);
        assert_int_equal(count_within(after, aliased), 0);
    }
}

TEST(one_seed_is_too_few) {
    g_autoptr(GArray) seeds = g_array_set_size(sample_hosts(1), 1);
    g_autoptr(ss_ranges6) scope = prefix_scope(32);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        GError *error = NULL;
        ss_generator_options options = {seeds, scope, .budget = 10};
        assert_null(ss_generator_named(NAMES[i], NULL)->create(&options, &error));
        assert_error_has(&error, "too few seeds");
    }
}

TEST(ranked_finds_most_hosts_without_feedback) {
    g_autoptr(GArray) seeds = sample_hosts(0.3);
    g_autoptr(ss_ranges6) scope = prefix_scope(32);
    g_autoptr(GArray) given = hunt(create("ranked", seeds, scope, 2000, false), 1, 2000);
    assert_true(count_hosts(given) > 0.8 * (1280 - seeds->len));
}

TEST(feedback_makes_up_for_few_seeds) {
    g_autoptr(GArray) seeds = sample_hosts(0.015);
    g_autoptr(ss_ranges6) scope = prefix_scope(32);
    g_autoptr(GArray) blind = hunt(create("ranked", seeds, scope, 4000, false), 1, 4000);
    g_autoptr(GArray) taught = hunt(create("ranked", seeds, scope, 4000, false), 16, 250);
    assert_true(count_hosts(taught) > 1000);
    assert_true(count_hosts(taught) > 1.5 * count_hosts(blind));
}

TEST(spread_favours_a_small_network) {
    g_autoptr(GArray) seeds = sample_hosts(0.2);
    ss_ipv6 loner = SS_IPV6(NETWORK + (UINT64_C(1) << 32), 1);
    g_array_append_val(seeds, loner);
    g_autoptr(ss_ranges6) scope = prefix_scope(31);
    g_autoptr(GArray) plain = hunt(create("ranked", seeds, scope, 1200, false), 4, 300);
    g_autoptr(GArray) spread = hunt(create("ranked", seeds, scope, 1200, true), 4, 300);
    ss_range6 small = ss_range6_of_prefix(loner, 32);
    assert_true(count_within(spread, small) > count_within(plain, small));
}

TEST(six_gen_lists_the_densest_range_first) {
    const ss_ipv6 known[] = {SS_IPV6(NETWORK, 0x105), SS_IPV6(NETWORK, 0x205),
                             SS_IPV6(NETWORK + 0x770, 0xa1), SS_IPV6(NETWORK + 0x770, 0xa2),
                             SS_IPV6(NETWORK + 0x770, 0xa9)};
    g_autoptr(GArray) seeds = g_array_append_vals(new_addresses(), known, G_N_ELEMENTS(known));
    g_autoptr(ss_ranges6) scope = prefix_scope(32);
    g_autoptr(GArray) given = hunt(create("6gen", seeds, scope, 27, false), 1, 13 + 14);
    for (guint i = 0; i < 27; i++) {
        assert_int_equal(nonzero_nybbles(g_array_index(given, ss_ipv6, i) ^ known[i < 13 ? 2 : 0]),
                         i < 13 ? 0x1 : 0x4);
    }
}

TEST(the_pool_gives_its_best_scores) {
    candidate_pool pool;
    pool_init(&pool);
    for (uint32_t i = 0; i < 250000; i++) {
        assert_int_equal(pool_index(&pool, ss_mix(i)), i);
        *pool_score(&pool, i) = (uint16_t)(ss_hash(2, i) % SCORE_LEVELS);
    }
    for (size_t count = 1; count < 200000; count *= 19) {
        g_autoptr(GArray) best = pool_best(&pool, count);
        assert_int_equal(best->len, count);
        uint16_t least = SCORE_LEVELS;
        for (guint i = 0; i < count; i++) {
            least = MIN(least, *pool_score(&pool, g_array_index(best, uint32_t, i)));
            pool_spend(&pool, g_array_index(best, uint32_t, i));
        }
        for (uint32_t i = 0; i < pool.scores->len; i++) {
            assert_true(*pool_score(&pool, i) <= least);
        }
    }
    pool_clear(&pool);
}

TEST(a_place_counts_the_hosts_before_it) {
    g_autoptr(GArray) addresses = sample_hosts(0.3);
    host_list hosts;
    hosts_init(&hosts);
    hosts_add(&hosts, addresses);
    for (uint64_t count = 1; count <= 60; count++) {
        ss_ipv6 keys[60];
        size_t places[60];
        for (uint64_t i = 0; i < count; i++) {
            keys[i] = SS_IPV6(NETWORK + ss_hash(count, i) % 41, ss_hash(~count, i) % 0x80);
        }
        hosts_places(&hosts, BY_ADDRESS, keys, count, places);
        for (uint64_t i = 0; i < count; i++) {
            assert_int_equal(places[i], count_within(addresses, (ss_range6){0, keys[i] - 1}));
            assert_int_equal(hosts_place(&hosts, BY_ADDRESS, keys[i]), places[i]);
        }
    }
    hosts_clear(&hosts);
}

TEST(tallies_survive_growth) {
    tally_table table;
    tallies_init(&table);
    for (uint32_t i = 1; i <= 5000; i++) {
        tallies_insert(&table, tally_tag(ss_mix(i)))->hosts += i;
    }
    for (uint32_t i = 1; i <= 10000; i++) {
        assert_int_equal(tallies_find(&table, tally_tag(ss_mix(i)))->hosts, i <= 5000 ? i : 0);
    }
    tallies_clear(&table);
}

RUN_TESTS(T(addresses_are_new_in_scope_and_repeatable), T(a_small_scope_runs_dry),
          T(an_excluded_prefix_is_left_alone), T(one_seed_is_too_few),
          T(ranked_finds_most_hosts_without_feedback), T(feedback_makes_up_for_few_seeds),
          T(spread_favours_a_small_network), T(six_gen_lists_the_densest_range_first),
          T(the_pool_gives_its_best_scores), T(a_place_counts_the_hosts_before_it),
          T(tallies_survive_growth))
