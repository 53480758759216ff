#include "smartscan/base/random.h"
#include "smartscan/certify/bounds.h"
#include "smartscan/certify/merged_bound.h"
#include "support.h"

TEST(equal_shares_add_up_to_one_negative_binomial) {
    for (uint64_t trial = 0; trial < 100; trial++) {
        ss_control_count counts[64];
        size_t size = 1 + ss_hash(1, trial) % 64;
        double share = 0.02 + 0.9 * ss_uniform(2, trial);
        uint64_t shape = 0;
        for (size_t i = 0; i < size; i++) {
            counts[i] = (ss_control_count){ss_hash(trial, i) % 80, share};
            shape += counts[i].unreached + 1;
        }
        assert_int_equal(ss_merged_missing_bound(counts, size), ss_missing_bound(shape - 1, share));
    }
}

TEST(the_extremes_are_bounded_at_once) {
    assert_int_equal(ss_merged_missing_bound(NULL, 0), 0);
    assert_int_equal(ss_merged_missing_bound(&(ss_control_count){5, 1}, 1), 0);
    uint64_t exact = ss_missing_bound(1000000, 1e-4);
    assert_in_range(ss_merged_missing_bound(&(ss_control_count){1000000, 1e-4}, 1), exact,
                    exact + exact / 100);
}

// The planner reaches the responders in turn, and stops by the real rule. Returns how many it
// misses.
static uint64_t run_shard(uint64_t key, uint64_t responders, ss_control_count *count) {
    uint64_t found = 0;
    for (uint64_t i = 0; i < responders; i++) {
        found += ss_uniform(key, i) < count->share;
    }
    count->unreached = found;
    for (uint64_t i = 0; i < responders; i++) {
        bool sampled = ss_uniform(key, i) < count->share;
        count->unreached -= sampled;
        found += !sampled;
        if (ss_may_stop((double)found, count->unreached, count->share, 0.95)) {
            return responders - found;
        }
    }
    count->share = 1;
    return 0;
}

static void check_coverage(size_t shards, unsigned trials) {
    unsigned covered = 0;
    uint64_t all_missed = 0;
    uint64_t all_bounds = 0;
    for (unsigned trial = 0; trial < trials; trial++) {
        ss_control_count counts[64];
        uint64_t missed = 0;
        for (size_t i = 0; i < shards; i++) {
            counts[i].share = 0.1 + 0.3 * ss_uniform(3, i);
            missed += run_shard(ss_hash(trial, i), 400 + ss_hash(4, i) % 1200, &counts[i]);
        }
        uint64_t bound = ss_merged_missing_bound(counts, shards);
        covered += missed <= bound;
        all_missed += missed;
        all_bounds += bound;
    }
    print_message("%zu shards: covered in %u of %u scans\n", shards, covered, trials);
    // Two standard errors below 95%.
    assert_true(covered >= trials * 0.935);
    assert_true(all_bounds < 2 * all_missed);
}

TEST(the_bound_covers_8_and_64_shards) {
    check_coverage(8, 2000);
    check_coverage(64, 800);
}

RUN_TESTS(T(equal_shares_add_up_to_one_negative_binomial), T(the_extremes_are_bounded_at_once),
          T(the_bound_covers_8_and_64_shards))
