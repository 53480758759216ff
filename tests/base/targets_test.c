#include "smartscan/base/ports.h"
#include "smartscan/base/targets.h"
#include "support.h"

static ss_targets *resolve(ss_target_options options, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    return ss_targets_resolve(&options, sources, error);
}

static char **one(const char *text) {
    static char *lists[4][2];
    static unsigned next;
    char **list = lists[next++ % 4];
    list[0] = (char *)text;
    return list;
}

static uint64_t count(ss_target_options options) {
    g_autoptr(ss_targets) targets = resolve(options, NULL);
    return targets ? ss_ranges_count(targets->ranges) : 0;
}

static ss_target_options blocking(const char *text) {
    return (ss_target_options){one("10.0.0.0/16"), .blocklists = one(scratch_file("block", text))};
}

TEST(a_blocklist_blocks_all_that_a_line_says) {
    static const struct {
        const char *text;
        uint64_t blocked;
    } CASES[] = {
        {"10.0.0.7", 1},
        {"10.0.1.9/24 # host bits", 256},
        {"\xef\xbb\xbf"
         "10.0.0.0/24\r\n\r\n  10.0.1.0/24 opted out\r\n",
         512},
        {"10.0.0.0/24\r10.0.1.0/24", 512},
        {"10.0.0.0/24,10.0.1.0/24 10.0.2.0/24;10.0.3.1", 769},
        {"10.0.0.0-10.0.0.9", 10},
        {"10.0.0.0 - 10.0.0.9", 10},
        {"10.0.0.0\xe2\x80\x93"
         "10.0.0.9",
         10},
        {"10.0.0.0\xc2\xa0to 10.0.0.9", 10},
        {"\"10.0.0.0/24\",\"Example, Inc.\"", 256},
        {"10.0.0.0/24 ; ticket 7 and 10.0.1.0/24", 512},
        {"10.0.0.1\n2001:db8::/32\n; comment\n// comment\n10.0.0.2", 2},
        {"IP Address;Comment\n10.0.0.1;lab", 1},
        {"", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        assert_int_equal(65536 - count(blocking(CASES[i].text)), CASES[i].blocked);
    }
}

TEST(a_doubtful_line_stops_with_its_place_and_cause) {
    static const char *const CASES[][2] = {
        {"\n010.0.0.1", "block:2: '010.0.0.1' is not an address"},
        {"Opt-outs for May\n10.0.0.1", "block:1: is 'Opt-outs' a title"},
        {"ip from,ip to\n10.0.0.1,10.0.0.9", "a title or a host"},
        {"10.1", "is not an address"},
        {"10.0.0.1-50", "is not an address"},
        {"10.0.0.0/33", "prefix length"},
        {"10.0.0.9-10.0.0.1", "reversed"},
        {"10.0.0.0 255.255.255.0", "A/N"},
        {"10.0.0.0 /24", "A/N"},
        {"- 10.0.0.0/24", "commented out"},
        {"10.0.0.0/24 10.0.1.300", "is not an address"},
        {"\xff\xfe"
         "1",
         "UTF-16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        GError *error = NULL;
        assert_null(resolve(blocking(CASES[i][0]), &error));
        assert_error_has(&error, CASES[i][1]);
    }
}

TEST(reserved_ranges_are_scanned_only_when_named_on_their_own) {
    assert_int_equal(count((ss_target_options){.arguments = one("192.168.1.0/24")}), 256);
    assert_int_equal(count((ss_target_options){.arguments = one("10.0.0.0/7")}), 1 << 24);
    assert_int_equal(count((ss_target_options){.arguments = one("10.0.0.0/7,10.0.0.0/30")}),
                     (1 << 24) + 4);
    assert_int_equal(count((ss_target_options){.arguments = one("224.0.0.1")}), 0);
    assert_int_equal(count((ss_target_options){.arguments = one("169.254.0.0/24")}), 0);
    g_autoptr(ss_targets) internet = resolve((ss_target_options){0}, NULL);
    assert_true(internet->whole_internet);
    assert_int_equal(ss_ranges_count(internet->ranges), 3702258432);
}

TEST(an_empty_list_never_means_the_internet) {
    const char *empty = scratch_file("empty", "# nothing\n");
    ss_target_options cases[] = {
        {.allowlists = one(empty)}, {.address_list = empty}, {.arguments = one("")}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(resolve(cases[i], &error));
        assert_error_has(&error, "names no address");
    }
}

TEST(an_address_list_is_intersected_and_blocking_wins) {
    ss_target_options options = blocking("10.0.0.2");
    options.address_list = scratch_file("list", "10.0.0.1\n10.0.0.2\n10.0.0.1\n10.9.0.1\n");
    g_autoptr(ss_targets) targets = resolve(options, NULL);
    assert_int_equal(ss_ranges_count(targets->ranges), 1);
    assert_int_equal(targets->blocked, 1);
    assert_int_equal(targets->not_allowed, 1);
}

TEST(an_address_in_a_remark_is_not_taken_as_a_target) {
    GError *error = NULL;
    assert_null(resolve((ss_target_options){.allowlists = one(scratch_file(
                                                "allow", "10.0.0.0/24 not 10.1.0.0/16"))},
                        &error));
    assert_error_has(&error, "allow:1: is '10.1.0.0/16' a target?");
}

TEST(ports_are_merged_and_checked) {
    g_autoptr(GArray) ports = ss_ports_parse("443, 80,79-81", NULL);
    assert_int_equal(ports->len, 4);
    assert_memory_equal(ports->data, ((uint16_t[]){443, 80, 79, 81}), 8);
    g_autoptr(GArray) all = ss_ports_parse("*", NULL);
    assert_int_equal(all->len, 65536);
    for (const char *const *bad = (const char *[]){"http", "65536", "9-8", "80,", "", "-1", NULL};
         *bad; bad++) {
        GError *error = NULL;
        assert_null(ss_ports_parse(*bad, &error));
        assert_error_has(&error, "port");
    }
}

RUN_TESTS(T(a_blocklist_blocks_all_that_a_line_says),
          T(a_doubtful_line_stops_with_its_place_and_cause),
          T(reserved_ranges_are_scanned_only_when_named_on_their_own),
          T(an_empty_list_never_means_the_internet),
          T(an_address_list_is_intersected_and_blocking_wins),
          T(an_address_in_a_remark_is_not_taken_as_a_target), T(ports_are_merged_and_checked))
