#include "support.h"

#include "aliases.h"

// Answers the tests, and returns how many came after the first.
static uint64_t answer_tests(alias_watch *watch, ss_ipv6 subnet, bool aliased) {
    uint64_t count = 0;
    for (ss_ipv6 address; alias_next_test(watch, &address); count++) {
        assert_true(alias_note_answer(watch, address, aliased && address >> 64 == subnet >> 64));
    }
    return count - 1;
}

TEST(the_tests_to_come_are_known_while_a_prefix_is_suspected) {
    g_autoptr(ss_ranges6) scope = ss_ranges6_new();
    ss_ranges6_add(scope, ss_range6_of_prefix(0, 0));
    for (int aliased = 0; aliased < 2; aliased++) {
        g_autoptr(ss_ranges6) found = ss_ranges6_new();
        alias_watch *watch = alias_watch_new(scope, 1, found);
        ss_ipv6 subnet = SS_IPV6(UINT64_C(0x20010db800010020), 0);
        for (unsigned host = 1; host <= 4; host++) {
            assert_int_equal(alias_tests_to_come(watch), 0);
            assert_true(alias_admit(watch, subnet + host));
            alias_note_answer(watch, subnet + host, true);
        }
        uint64_t reserved = alias_tests_to_come(watch);
        assert_true(reserved > 0);
        assert_int_equal(answer_tests(watch, subnet, aliased), aliased ? reserved : 0);
        assert_int_equal(alias_tests_to_come(watch), 0);
        assert_int_equal(alias_covers(watch, subnet), aliased);
        alias_watch_free(watch);
    }
}

RUN_TESTS(T(the_tests_to_come_are_known_while_a_prefix_is_suspected))
