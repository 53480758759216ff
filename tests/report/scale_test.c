#include "scale.h"
#include "support.h"

#include <math.h>

static ss_scale fitted(const ss_axis *axis, ss_fit fit, double a, double b) {
    ss_scale scale = {.axis = axis};
    ss_scale_include(&scale, a);
    ss_scale_include(&scale, b);
    ss_scale_fit(&scale, fit);
    return scale;
}

static void assert_ticks(ss_axis axis, ss_fit fit, double a, double b, const char *expected) {
    ss_scale scale = fitted(&axis, fit, a, b);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < scale.ticks->len; i++) {
        g_string_append_printf(labels, "%s ", g_array_index(scale.ticks, ss_tick, i).label);
    }
    assert_string_equal(g_strchomp(labels->str), expected);
    ss_scale_clear(&scale);
}

TEST(ticks_are_round) {
    ss_axis plain = {0};
    ss_axis logarithmic = {.logarithmic = true};
    assert_ticks(plain, SS_FIT_PADDED, -0.3, 0.31, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3");
    assert_ticks(plain, SS_FIT_PADDED, 2017, 2020, "2017 2018 2019 2020");
    assert_ticks(plain, SS_FIT_FROM_ZERO, 5e4, 6e4, "0 10,000 20,000 30,000 40,000 50,000 60,000");
    assert_ticks((ss_axis){.percent = true, .most = 1}, SS_FIT_PADDED, 0.4, 0.5,
                 "0% 20% 40% 60% 80% 100%");
    assert_ticks(logarithmic, SS_FIT_PADDED, 1, 50, "1 2 5 10 20 50");
    assert_ticks(logarithmic, SS_FIT_PADDED, 1e-6, 1e-2, "10⁻⁶ 10⁻⁵ 10⁻⁴ 10⁻³ 10⁻²");
    assert_ticks((ss_axis){.names = (const char *[]){"a", "b", NULL}}, SS_FIT_PADDED, 0, 9, "a b");
}

TEST(one_value_or_none_gets_a_range) {
    assert_ticks((ss_axis){0}, SS_FIT_PADDED, 3, 3, "2 3 4");
    assert_ticks((ss_axis){.least = 3, .most = 3}, SS_FIT_PADDED, 3, NAN, "2 3 4");
    assert_ticks((ss_axis){0}, SS_FIT_PADDED, NAN, INFINITY, "0 0.2 0.4 0.6 0.8 1");
}

static double any_value(GRand *random) {
    static const double odd[] = {0, 1, -1, NAN, INFINITY, 1e308, 5e-324};
    return g_rand_boolean(random)
               ? odd[g_rand_int_range(random, 0, G_N_ELEMENTS(odd))]
               : g_rand_double_range(random, -1, 3) * pow(10, g_rand_int_range(random, -40, 40));
}

TEST(any_data_is_shown_between_distinct_ticks) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        ss_axis axis = {.logarithmic = g_rand_boolean(random), .percent = g_rand_boolean(random)};
        double a = any_value(random);
        double b = round % 2 ? any_value(random) : a * (1 + pow(10, -(round % 19)));
        ss_scale scale = fitted(&axis, (ss_fit)(round % 3), a, b);
        assert_int_equal(ss_scale_shows(&scale, a), ss_scale_accepts(&scale, a));
        assert_int_equal(ss_scale_shows(&scale, b), ss_scale_accepts(&scale, b));
        assert_in_range(scale.ticks->len, 2, 12);
        for (guint i = 1; i < scale.ticks->len; i++) {
            const ss_tick *tick = &g_array_index(scale.ticks, ss_tick, i);
            assert_true(tick[-1].value < tick->value);
            assert_string_not_equal(tick[-1].label, tick->label);
        }
        ss_scale_clear(&scale);
    }
}

RUN_TESTS(T(ticks_are_round), T(one_value_or_none_gets_a_range),
          T(any_data_is_shown_between_distinct_ticks))
