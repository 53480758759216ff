#include "fixtures.h"
#include "smartscan/net/wire.h"

#include <stdlib.h>

static void packets_print_as_in_zmap(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK + 5, 32, 1);
    g_autoptr(ss_round) round = round_of(space, 0, 1);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    ss_wire_options options = {.gateway_mac = "02:00:00:00:00:99"};
    ss_transport *transport = ss_dryrun_open(&options, space, out, NULL);
    transport->submit(transport, round);
    assert_true(transport->poll(transport, 0, NULL));
    assert_int_equal(round->state, SS_ROUND_SETTLED);
    transport->close(transport);
    fclose(out);
    assert_true(g_regex_match_simple(
        "^tcp { source: \\d+ \\| dest: 80 \\| seq: \\d+ \\| checksum: 0X[0-9A-F]{4} }\n"
        "ip { saddr: 0.0.0.0 \\| daddr: 198.18.0.5 \\| checksum: 0X[0-9A-F]{4} }\n"
        "eth { shost: 00:00:00:00:00:00 \\| dhost: 02:00:00:00:00:99 }\n-{54}\n$",
        text, 0, 0));
    free(text);
}

static void a_large_round_is_counted_and_can_be_halted(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 16, 2);
    g_autoptr(ss_round) whole = round_of(space, 0, 256);
    g_autoptr(ss_round) cut = round_of(space, 0, 256);
    ss_transport *transport = ss_dryrun_open(&(ss_wire_options){0}, space, NULL, NULL);
    transport->submit(transport, whole);
    while (whole->state != SS_ROUND_SETTLED) {
        assert_true(transport->poll(transport, 0, NULL));
    }
    assert_int_equal(transport->traffic.packets, 131072);
    assert_int_equal(transport->traffic.port_packets[1], 65536);
    transport->submit(transport, cut);
    assert_true(transport->poll(transport, 0, NULL));
    transport->halt(transport);
    assert_true(transport->poll(transport, 0, NULL));
    assert_int_equal(cut->state, SS_ROUND_HALTED);
    assert_in_range(transport->traffic.packets, 131073, 262143);
    transport->close(transport);
}

static void a_full_disk_is_an_error(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 32, 1);
    g_autoptr(ss_round) round = round_of(space, 0, 1);
    FILE *out = fopen("/dev/full", "w");
    ss_transport *transport = ss_dryrun_open(&(ss_wire_options){0}, space, out, NULL);
    transport->submit(transport, round);
    GError *error = NULL;
    assert_false(transport->poll(transport, 0, &error));
    assert_error_has(&error, "No space left");
    transport->close(transport);
    fclose(out);
}

static void bandwidth_sets_the_rate(void **state G_GNUC_UNUSED) {
    assert_int_equal(ss_wire_rate(&(ss_wire_options){.rate = 7}), 7);
    assert_int_equal(ss_wire_rate(&(ss_wire_options){.rate = 7, .bandwidth = 1000000000}), 1388888);
    assert_int_equal(ss_wire_rate(&(ss_wire_options){.bandwidth = 1}), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_print_as_in_zmap),
        cmocka_unit_test(a_large_round_is_counted_and_can_be_halted),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(bandwidth_sets_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
