#include "smartscan/scan/filter.h"
#include "smartscan/scan/replay.h"
#include "support.h"

// Appends a random filter over `sport`, and returns what C makes of it for port 5.
static bool write_filter(GString *text, GRand *random, int depth) {
    static const char *const OPERATORS[] = {"=", "!=", "<", ">", "<=", ">="};
    if (!depth) {
        int kind = g_rand_int_range(random, 0, 6);
        int n = g_rand_int_range(random, 4, 7);
        g_string_append_printf(text, "sport %s%d", OPERATORS[kind], n);
        return (bool[]){5 == n, 5 != n, 5 < n, 5 > n, 5 <= n, 5 >= n}[kind];
    }
    g_string_append(text, "(");
    bool a = write_filter(text, random, depth - 1);
    g_string_append(text, " || ");
    bool b = write_filter(text, random, 0);
    g_string_append(text, "&&");
    bool c = write_filter(text, random, depth - 1);
    g_string_append(text, ")");
    return a || (b && c);
}

TEST(filters_agree_with_c) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    ss_row row = {.reply = ss_reply_on_record(1, 5)};
    for (int trial = 0; trial < 500; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        bool expected = write_filter(text, random, trial % 4);
        g_autoptr(ss_filter) filter = ss_filter_parse(text->str, ss_fields_of(NULL), NULL);
        assert_int_equal(ss_filter_passes(filter, &row), expected);
    }
}

TEST(deep_nesting_is_refused) {
    g_autofree char *text = g_strnfill(100000, '(');
    GError *error = NULL;
    assert_null(ss_filter_parse(text, ss_fields_of(NULL), &error));
    assert_error_has(&error, "64 levels");
}

RUN_TESTS(T(filters_agree_with_c), T(deep_nesting_is_refused))
