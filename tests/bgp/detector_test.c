#include "smartscan/base/random.h"
#include "smartscan/bgp/detector_rule.h"
#include "support.h"

#include <math.h>

enum { COLUMNS = 4 };

// Feeds windows of noise around 100, the first `shifted` columns raised. Counts the alarms.
static unsigned feed(ss_rule *rule, unsigned windows, size_t shifted, double shift) {
    static uint64_t draws;
    unsigned alarms = 0;
    while (windows--) {
        double values[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++) {
            values[i] = 100 + ss_uniform(1, draws++) + (i < shifted ? shift : 0);
        }
        ss_detection found = ss_rule_step(rule, values);
        for (size_t i = 0; i < COLUMNS; i++) {
            assert_int_equal(found.moved[i], found.alarm && i < shifted);
            assert_true(isfinite(found.deviations[i]));
        }
        alarms += found.alarm;
    }
    return alarms;
}

TEST(nothing_alarms_during_the_warm_up) {
    g_autoptr(ss_rule) rule = ss_rule_new(COLUMNS, SS_DEFAULT_RULE);
    assert_int_equal(feed(rule, 50, COLUMNS, NAN), 0);
    assert_int_equal(feed(rule, SS_WARM_UP_WINDOWS - 1, 0, 0), 0);
    assert_false(ss_rule_is_warm(rule));
    assert_int_equal(feed(rule, 1, COLUMNS, 1000), 0);
    assert_int_equal(feed(rule, 1, COLUMNS, 1000), 1);
}

TEST(an_event_needs_a_quorum_and_alarms_while_it_lasts) {
    g_autoptr(ss_rule) rule = ss_rule_new(COLUMNS, SS_DEFAULT_RULE);
    assert_int_equal(feed(rule, 1000, 0, 0), 0);
    assert_int_equal(feed(rule, 5, 2, 10), 0);
    assert_int_equal(feed(rule, 130, 3, -10), 130);
    assert_int_equal(feed(rule, 100, 0, 0), 0);
    assert_int_equal(feed(rule, 3, COLUMNS, NAN), 3);
}

TEST(a_lasting_change_becomes_the_baseline) {
    g_autoptr(ss_rule) rule = ss_rule_new(COLUMNS, SS_DEFAULT_RULE);
    feed(rule, 20, 0, 0);
    assert_int_equal(feed(rule, 400, COLUMNS, 10), SS_LONGEST_ALARM);
    assert_int_equal(feed(rule, 1, COLUMNS, 0), 1);
}

TEST(a_flat_series_is_not_hair_triggered) {
    static const struct {
        double level, next;
        bool alarm;
    } CASES[] = {{7, 8, false}, {7, 12, true}, {0.25, 0.25001, false}, {0.25, 0.26, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(ss_rule) rule = ss_rule_new(1, SS_DEFAULT_RULE);
        for (int window = 0; window < 30; window++) {
            ss_rule_step(rule, &CASES[i].level);
        }
        assert_int_equal(ss_rule_step(rule, &CASES[i].next).alarm, CASES[i].alarm);
    }
}

// Shuffled or not, a day of the numbers 0 to 287 has median 144 and deciles 29 and 258.
TEST(the_baseline_is_the_last_day) {
    g_autoptr(ss_rule) rule = ss_rule_new(1, (ss_rule_settings){INFINITY, 1, 0});
    ss_permutation order = ss_permutation_make(SS_BASELINE_WINDOWS, 7);
    for (uint64_t i = 0; i < 500; i++) {
        ss_rule_step(rule, &(double){600 * ss_uniform(2, i) - 200});
    }
    for (uint64_t i = 0; i < SS_BASELINE_WINDOWS; i++) {
        ss_rule_step(rule, &(double){(double)ss_permutation_at(&order, i)});
    }
    assert_float_equal(ss_rule_step(rule, &(double){144 + 229}).deviations[0], 2.563, 1e-6);
}

RUN_TESTS(T(nothing_alarms_during_the_warm_up),
          T(an_event_needs_a_quorum_and_alarms_while_it_lasts),
          T(a_lasting_change_becomes_the_baseline), T(a_flat_series_is_not_hair_triggered),
          T(the_baseline_is_the_last_day))
