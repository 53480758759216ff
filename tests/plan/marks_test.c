#include "adaptive/marks.h"
#include "smartscan/base/random.h"
#include "support.h"

static int count_between(const ss_mask *mask, int first, int last) {
    int count = 0;
    for (int row = MAX(0, first); row <= MIN(MARK_ROWS - 1, last); row++) {
        count += ss_mask_has(mask, (unsigned)row);
    }
    return count;
}

static int steps_to_mark(const ss_mask *mask, int row, int step) {
    for (int at = row; at >= 0 && at < MARK_ROWS; at += step) {
        if (ss_mask_has(mask, (unsigned)at)) {
            return ABS(at - row);
        }
    }
    return 255;
}

static void check(ss_mask mask) {
    marks marked;
    marks_init(&marked, mask);
    distances apart;
    find_distances(marked.bits.rows, &apart);
    uint8_t aligned[3][MARK_ROWS];
    aligned_counts(&marked, aligned[0], aligned[1], aligned[2]);
    uint8_t windows[MARK_ROWS];
    window_counts(&marked, 32, windows);
    for (int row = 0; row < MARK_ROWS; row++) {
        assert_int_equal(apart.below[row], steps_to_mark(&mask, row, -1));
        assert_int_equal(apart.above[row], steps_to_mark(&mask, row, 1));
        assert_int_equal(apart.nearest[row], MIN(apart.below[row], apart.above[row]));
        assert_int_equal(windows[row], count_between(&mask, row - 32, row - 1) +
                                           count_between(&mask, row + 1, row + 32));
        for (int level = 0; level < 3; level++) {
            int low_bits = (4 << level) - 1;
            assert_int_equal(aligned[level][row],
                             count_between(&mask, row & ~low_bits, row | low_bits));
        }
        assert_int_equal(run_count(&marked, 128, row / 128),
                         count_between(&mask, row & ~127, row | 127));
    }
}

TEST(counts_and_distances_agree_with_plain_loops) {
    check(SS_MASK_EMPTY);
    check(SS_MASK_FULL);
    check(ss_mask_of(0));
    check(ss_mask_of(255));
    for (uint32_t trial = 0; trial < 100; trial++) {
        check(ss_sample_block(1, trial, trial * trial / 1e4));
    }
}

RUN_TESTS(T(counts_and_distances_agree_with_plain_loops))
