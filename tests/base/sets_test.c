// The clever sets against plain arrays.
#include "smartscan/base/pairset.h"
#include "smartscan/base/round.h"
#include "support.h"

#include <math.h>

enum { SPAN = 2048 };

static ss_ranges *random_ranges(GRand *random, uint32_t base, bool *members) {
    ss_ranges *ranges = ss_ranges_new();
    for (int i = g_rand_int_range(random, 1, 8); i > 0; i--) {
        int first = g_rand_int_range(random, 0, SPAN);
        int length = g_rand_int_range(random, 0, 600);
        int last = MIN(SPAN - 1, first + length);
        ss_ranges_add(ranges, (ss_range){base + (uint32_t)first, base + (uint32_t)last});
        memset(members + first, 1, (size_t)(last - first) + 1);
    }
    ss_ranges_normalize(ranges);
    return ranges;
}

static void assert_holds_exactly(ss_ranges *ranges, uint32_t base, const bool *members) {
    g_autoptr(ss_space) space = ss_space_new(ranges, &(uint16_t){80}, 1);
    uint64_t rank = 0;
    for (uint32_t i = 0; i < SPAN; i++) {
        uint32_t block = ss_space_block(space, base + i);
        assert_int_equal(block != SS_NONE, members[i]);
        if (members[i]) {
            assert_int_equal(space->prefixes[block], (base + i) >> 8);
            assert_int_equal(ss_space_address(space, rank++), base + i);
        }
    }
    assert_int_equal(ss_ranges_count(ranges), rank);
}

TEST(ranges_agree_with_flags_at_both_ends_of_the_address_space) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 150; trial++) {
        uint32_t base = (uint32_t[]){0, 0x0a00fc00, 0U - SPAN}[trial % 3];
        bool a[SPAN] = {0}, b[SPAN] = {0}, both[SPAN], only[SPAN];
        g_autoptr(ss_ranges) x = random_ranges(random, base, a);
        g_autoptr(ss_ranges) y = random_ranges(random, base, b);
        for (int i = 0; i < SPAN; i++) {
            both[i] = a[i] && b[i];
            only[i] = a[i] && !b[i];
        }
        g_autoptr(ss_ranges) overlap = ss_ranges_intersect(x, y);
        g_autoptr(ss_ranges) rest = ss_ranges_subtract(x, y);
        assert_holds_exactly(x, base, a);
        assert_holds_exactly(overlap, base, both);
        assert_holds_exactly(rest, base, only);
    }
}

TEST(pairs_are_counted_past_32_bits) {
    g_autoptr(ss_space) space = make_space("0.0.0.0/0", "1-5");
    assert_int_equal(space->pair_count, 5 * (UINT64_C(1) << 32));
    assert_int_equal(ss_space_address(space, UINT32_MAX), UINT32_MAX);
}

TEST(pairset_agrees_with_masks) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/22", "1,2");
    g_autoptr(ss_pairset) set = ss_pairset_new(space);
    ss_mask plain[8] = {0};
    for (uint32_t step = 0; step < 20000; step++) {
        uint32_t cell = ss_hash(1, step) % 8;
        ss_mask mask =
            ss_sample_block(2, step, (double[]){0.004, 0.01, 0.5, 0.99, 1}[ss_hash(3, step) % 5]);
        if (ss_hash(4, step) % 2) {
            ss_mask added = ss_pairset_add(set, cell / 2, cell % 2, mask);
            assert_int_equal(ss_mask_count(added), ss_mask_count(ss_mask_minus(mask, plain[cell])));
            plain[cell] = ss_mask_or(plain[cell], mask);
        } else {
            ss_pairset_remove(set, cell / 2, cell % 2, mask);
            plain[cell] = ss_mask_minus(plain[cell], mask);
        }
        uint64_t total = 0;
        for (uint32_t i = 0; i < 8; i++) {
            ss_mask stored = ss_pairset_get(set, i / 2, i % 2);
            assert_memory_equal(&stored, &plain[i], sizeof stored);
            total += ss_mask_count(stored);
        }
        assert_int_equal(set->total, total);
    }
}

TEST(permutation_visits_each_index_once) {
    for (unsigned bits = 1; bits <= 14; bits++) {
        for (uint64_t size = (1U << bits) - 1; size <= (1U << bits) + 1; size++) {
            ss_permutation order = ss_permutation_make(size, size);
            g_autofree bool *seen = g_new0(bool, size);
            for (uint64_t i = 0; i < size; i++) {
                uint64_t value = ss_permutation_at(&order, i);
                uint64_t batch[] = {i / 2, i, 0};
                ss_permute(&order, batch, G_N_ELEMENTS(batch));
                assert_int_equal(batch[1], value);
                assert_true(value < size && !seen[value]);
                seen[value] = true;
            }
        }
    }
}

TEST(permutation_does_not_wrap_at_32_bits) {
    uint64_t size = (UINT64_C(5) << 32) + 1;
    ss_permutation order = ss_permutation_make(size, 7);
    unsigned high = 0;
    for (uint64_t i = 0; i < 5000; i++) {
        uint64_t value = ss_permutation_at(&order, UINT32_MAX + i);
        assert_true(value < size);
        assert_int_not_equal(value,
                             ss_permutation_at(&order, (uint32_t)(UINT32_MAX + i) + (i == 0)));
        high += value >> 32 != 0;
    }
    assert_in_range(high, 3850, 4150);
}

TEST(samples_are_uniform_independent_and_nested) {
    enum { BLOCKS = 40000 };
    for (int power = 0; power < 4; power++) {
        double share = 0.002 * pow(7, power);
        double total = 0, squares = 0, by_bit[SS_BLOCK_SIZE] = {0};
        for (uint32_t prefix = 0; prefix < BLOCKS; prefix++) {
            ss_mask sample = ss_sample_block(9, prefix, share);
            assert_false(
                ss_mask_any(ss_mask_minus(sample, ss_sample_block(9, prefix, share * 1.3))));
            total += ss_mask_count(sample);
            squares += pow(ss_mask_count(sample) - 256 * share, 2);
            SS_MASK_FOR_EACH(bit, sample) {
                by_bit[bit]++;
            }
        }
        double variance = share * (1 - share);
        assert_true(fabs(total - BLOCKS * 256 * share) < 4 * sqrt(BLOCKS * 256 * variance));
        assert_true(fabs(squares / BLOCKS / (256 * variance) - 1) < 0.05);
        for (int bit = 0; bit < SS_BLOCK_SIZE; bit++) {
            assert_true(fabs(by_bit[bit] - BLOCKS * share) < 5 * sqrt(BLOCKS * variance));
        }
    }
}

TEST(order_walks_every_pair_of_a_round_once) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/18", "80,443");
    for (uint64_t seed = 0; seed < 20; seed++) {
        g_autoptr(ss_round) round = ss_round_new();
        g_autoptr(ss_pairset) left = ss_pairset_new(space);
        for (uint32_t cell = 0; cell < 128; cell++) {
            ss_mask mask = ss_sample_block(seed, cell, pow(ss_uniform(seed, cell), (double)seed));
            ss_round_add(round, cell / 2, cell % 2, mask);
            ss_pairset_add(left, cell / 2, cell % 2, mask);
        }
        round->order_key = seed;
        g_autoptr(ss_order) order = ss_order_new(round, space);
        uint64_t walked = 0;
        for (ss_probe probe; ss_order_next(order, &probe, 1); walked++) {
            ss_pairset_remove(left, ss_space_block(space, probe.address),
                              space->port_indexes[probe.port], ss_mask_of(probe.address & 255));
        }
        assert_int_equal(left->total, 0);
        assert_int_equal(walked, round->pair_count);
    }
}

RUN_TESTS(T(ranges_agree_with_flags_at_both_ends_of_the_address_space),
          T(pairs_are_counted_past_32_bits), T(pairset_agrees_with_masks),
          T(permutation_visits_each_index_once), T(permutation_does_not_wrap_at_32_bits),
          T(samples_are_uniform_independent_and_nested), T(order_walks_every_pair_of_a_round_once))
