#include "fixtures.h"
#include "round_trip.h"

static const int64_t COOLDOWN = 8 * SS_SECOND;
static const int64_t LATER = 1000 * SS_SECOND;

static void measure(ss_round_trips *trips, uint32_t count, int64_t milliseconds) {
    for (uint32_t i = 0; i < count; i++) {
        ss_probe probe = {LAB_NETWORK + i, 80};
        ss_round_trips_start(trips, probe, SS_SECOND);
        ss_round_trips_stop(trips, probe, SS_SECOND + milliseconds * SS_MILLISECOND);
    }
}

static int64_t wait_ms(const ss_round_trips *trips, int64_t sent_at) {
    return (ss_round_trips_deadline(trips, sent_at) - sent_at) / SS_MILLISECOND;
}

static void the_wait_is_long_until_measured(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_round_trips) trips = ss_round_trips_new(COOLDOWN);
    assert_int_equal(wait_ms(trips, LATER), 1000);
    measure(trips, 10, 0);
    assert_int_equal(wait_ms(trips, LATER), 1000);
    measure(trips, 100, 0);
    assert_in_range(wait_ms(trips, LATER), 50, 55);
    assert_int_equal(wait_ms(trips, SS_SECOND + 200 * SS_MILLISECOND), 800);
}

static void the_wait_covers_a_slow_minority_and_forgets_it(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_round_trips) trips = ss_round_trips_new(COOLDOWN);
    measure(trips, 1000, 10);
    measure(trips, 2, 3000);
    assert_in_range(wait_ms(trips, LATER), 65, 70);
    measure(trips, 30, 300);
    assert_in_range(wait_ms(trips, LATER), 500, 590);
    measure(trips, 20000, 10);
    assert_in_range(wait_ms(trips, LATER), 65, 70);
}

static void the_cooldown_caps_the_wait(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_round_trips) none = ss_round_trips_new(0);
    assert_int_equal(wait_ms(none, LATER), 0);
    g_autoptr(ss_round_trips) trips = ss_round_trips_new(COOLDOWN);
    measure(trips, 100, 7000);
    assert_int_equal(wait_ms(trips, LATER), 8000);
}

static void repeats_are_not_measured(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_round_trips) trips = ss_round_trips_new(COOLDOWN);
    measure(trips, 100, 0);
    for (uint32_t i = 0; i < 100; i++) {
        ss_round_trips_stop(trips, (ss_probe){LAB_NETWORK + i, 80}, 4 * SS_SECOND);
    }
    assert_in_range(wait_ms(trips, LATER), 50, 55);
}

static void later_probes_do_not_evict_slow_ones(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_round_trips) trips = ss_round_trips_new(COOLDOWN);
    for (uint32_t i = 0; i < 1000000; i++) {
        ss_round_trips_start(trips, (ss_probe){i, 80}, SS_SECOND);
    }
    for (uint32_t i = 0; i < 100; i++) {
        ss_round_trips_stop(trips, (ss_probe){i, 80}, 3 * SS_SECOND);
    }
    assert_in_range(wait_ms(trips, LATER), 3000, 3700);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wait_is_long_until_measured),
        cmocka_unit_test(the_wait_covers_a_slow_minority_and_forgets_it),
        cmocka_unit_test(the_cooldown_caps_the_wait),
        cmocka_unit_test(repeats_are_not_measured),
        cmocka_unit_test(later_probes_do_not_evict_slow_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
