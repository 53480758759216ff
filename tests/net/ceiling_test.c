#include "ceiling.h"
#include "fixtures.h"

// Offers probes to the first block at random gaps, and returns the times at which they left.
static GArray *leaving_times(const ss_space *space, uint64_t rate, uint32_t count, uint64_t gap) {
    g_autoptr(ss_ceiling) ceiling = ss_ceiling_new(space, rate);
    GArray *times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t offer_at = SS_SECOND;
    for (uint32_t offered = 0; times->len < count;) {
        int64_t now = MIN(offered < count ? offer_at : SS_NEVER, ss_ceiling_release_at(ceiling));
        ss_pending pending = {.probe = {LAB_NETWORK, (uint16_t)offered}};
        if (!ss_ceiling_release(ceiling, now, &pending, 1)) {
            offer_at += (int64_t)(ss_hash(gap, offered++) % gap);
            if (!ss_ceiling_admit(ceiling, pending, now)) {
                continue;
            }
        }
        assert_int_equal(pending.probe.port, (uint16_t)times->len);
        g_array_append_val(times, now);
    }
    assert_int_equal(ss_ceiling_held(ceiling), 0);
    return times;
}

static void no_second_exceeds_the_limit(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 16, 1);
    const uint64_t limits[][2] = {{1000, 100}, {10000, 156}, {100000, 1562}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        uint64_t limit = limits[i][1];
        for (uint64_t gap = 1; gap < 2 * SS_SECOND / limit; gap = gap * 3 + 1) {
            g_autoptr(GArray) times = leaving_times(space, limits[i][0], 5000, gap);
            assert_in_range(busiest(times, SS_SECOND), limit * 90 / 100, limit);
        }
    }
}

static void a_partial_block_has_a_smaller_share(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_ranges) ranges = ss_ranges_new();
    ss_ranges_add(ranges, (ss_range){LAB_NETWORK, LAB_NETWORK + 15});
    ss_ranges_add(ranges, (ss_range){LAB_NETWORK + 256, LAB_NETWORK + 256 + 1583});
    g_autoptr(ss_space) space = ss_space_new(ranges, &(uint16_t){80}, 1);
    g_autoptr(GArray) times = leaving_times(space, 10000, 2000, 1);
    assert_in_range(busiest(times, SS_SECOND), 360, 400);
}

// Quadratic work would run into the test's time limit.
static void a_huge_backlog_keeps_its_order(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 16, 1);
    g_autoptr(GArray) times = leaving_times(space, 1000, 2000000, 1);
    assert_in_range(busiest(times, SS_SECOND), 90, 100);
}

static void blocks_do_not_wait_for_each_other(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 16, 1);
    g_autoptr(ss_ceiling) ceiling = ss_ceiling_new(space, 1000);
    for (uint32_t i = 0; i < 65536; i++) {
        ss_pending pending = {.probe = {LAB_NETWORK + i, 80}};
        assert_int_equal(ss_ceiling_admit(ceiling, pending, SS_SECOND), i % 256 < 3);
    }
    ss_pending released[1024];
    int64_t due = ss_ceiling_release_at(ceiling);
    assert_int_equal(ss_ceiling_release(ceiling, due - 1, released, 1024), 0);
    assert_int_equal(ss_ceiling_release(ceiling, due, released, 1024), 256);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_second_exceeds_the_limit),
        cmocka_unit_test(a_partial_block_has_a_smaller_share),
        cmocka_unit_test(a_huge_backlog_keeps_its_order),
        cmocka_unit_test(blocks_do_not_wait_for_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
