#include "fixtures.h"
#include "pacer.h"

// Sends all that is allowed, waking up to 200 µs late, and records each packet's time.
static void run(ss_pacer *pacer, int64_t from, int64_t until, GArray *times) {
    for (int64_t now = from; now < until;) {
        size_t count = ss_pacer_allowance(pacer, now);
        ss_pacer_spend(pacer, count);
        for (size_t i = 0; i < count; i++) {
            g_array_append_val(times, now);
        }
        int64_t ready_at = ss_pacer_ready_at(pacer);
        assert_true(count || ready_at > now);
        if (ready_at > now) {
            now = ready_at + (int64_t)(ss_hash(1, (uint64_t)now) % 200000);
        }
    }
}

static guint count_sent(ss_pacer *pacer, int64_t from, int64_t until) {
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    run(pacer, from, until, times);
    return times->len;
}

static void rates_hold_evenly_and_through_a_stall(void **state G_GNUC_UNUSED) {
    const uint64_t rates[] = {1, 2, 150, 1000, 10000, 100000, 500000};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        uint64_t rate = rates[i];
        g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(int64_t));
        ss_pacer pacer = ss_pacer_make(rate, 0);
        run(&pacer, 0, 2 * SS_SECOND, times);
        run(&pacer, 5 * SS_SECOND, 7 * SS_SECOND, times);
        assert_in_range(times->len, 4 * rate * 98 / 100, 4 * rate * 101 / 100);
        assert_in_range(busiest(times, SS_SECOND), 1, rate * 101 / 100);
        assert_in_range(busiest(times, 10 * SS_MILLISECOND), 1, rate * 15 / 1000 + 1);
    }
}

static void unlimited_always_allows_a_batch(void **state G_GNUC_UNUSED) {
    ss_pacer pacer = ss_pacer_make(0, 0);
    for (int64_t now = 0; now < SS_MILLISECOND; now += SS_MICROSECOND) {
        assert_int_equal(ss_pacer_allowance(&pacer, now), SS_BATCH_LIMIT);
        ss_pacer_spend(&pacer, SS_BATCH_LIMIT);
    }
}

static void loss_halves_the_rate_once_then_it_recovers(void **state G_GNUC_UNUSED) {
    ss_pacer pacer = ss_pacer_make(10000, 0);
    count_sent(&pacer, 0, SS_SECOND);
    ss_pacer_slow_down(&pacer, SS_SECOND);
    ss_pacer_slow_down(&pacer, SS_SECOND + 1);
    assert_in_range(count_sent(&pacer, SS_SECOND + 1, 2 * SS_SECOND), 4900, 5100);
    count_sent(&pacer, 2 * SS_SECOND, 7 * SS_SECOND);
    assert_in_range(count_sent(&pacer, 7 * SS_SECOND, 8 * SS_SECOND), 9900, 10100);
}

static void unlimited_slows_to_half_of_what_it_achieved(void **state G_GNUC_UNUSED) {
    ss_pacer pacer = ss_pacer_make(0, 0);
    for (int64_t now = 0; now < SS_SECOND; now += 400 * SS_MICROSECOND) {
        ss_pacer_spend(&pacer, ss_pacer_allowance(&pacer, now));
    }
    ss_pacer_slow_down(&pacer, SS_SECOND);
    assert_in_range(count_sent(&pacer, SS_SECOND, 2 * SS_SECOND), 315000, 325000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_hold_evenly_and_through_a_stall),
        cmocka_unit_test(unlimited_always_allows_a_batch),
        cmocka_unit_test(loss_halves_the_rate_once_then_it_recovers),
        cmocka_unit_test(unlimited_slows_to_half_of_what_it_achieved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
