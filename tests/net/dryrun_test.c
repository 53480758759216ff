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
    assert_int_equal(ss_wire_rate(&(ss_wire_options){.rate = 7}, &(ss_space){0}), 7);
    assert_int_equal(
        ss_wire_rate(&(ss_wire_options){.rate = 7, .bandwidth = 1000000000}, &(ss_space){0}),
        1388888);
    assert_int_equal(ss_wire_rate(&(ss_wire_options){.bandwidth = 1}, &(ss_space){0}), 1);
}

static void bad_options_name_their_remedy(void **state G_GNUC_UNUSED) {
    g_autofree char *filler = g_strnfill(1473, 'x');
    g_autofree char *too_long = g_strconcat("file:", scratch_file("long", filler), NULL);
    const struct {
        ss_wire_options options;
        const char *text;
    } cases[] = {
        {{.probe_module = "dns"}, "-M udp"},
        {{.probe_module = "ipip"}, "use ZMap"},
        {{.probe_args = "text:x"}, "smallest-probes"},
        {{.probe_module = "udp"}, "port 80 has no built-in"},
        {{.probe_module = "udp", .probe_args = "template:x"}, "file:"},
        {{.probe_module = "udp", .probe_args = "hex:abc"}, "pairs of hex"},
        {{.probe_module = "udp", .probe_args = "file:/absent"}, "No such file"},
        {{.probe_module = "udp", .probe_args = too_long}, "over 1472"},
        {{.source_ports = "9-8"}, "write -s"},
        {{.source_ports = "8-9", .probes = 3}, "widen -s"},
        {{.source_addresses = "10.0.0.0-10.0.0.255,10.0.1.0"}, "256 at most"},
        {{.source_addresses = ""}, "write -S"},
        {{.source_mac = "2"}, "write --source-mac"},
        {{.validate_source_port = "yes"}, "enable or disable"},
    };
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 32, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(ss_dryrun_open(&cases[i].options, space, NULL, &error));
        assert_error_has(&error, cases[i].text);
    }
}

static void the_digest_follows_the_bytes(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 32, 1);
    const char *args[] = {"text:A", "hex:41", "hex:42"};
    ss_digest digests[3];
    for (size_t i = 0; i < 3; i++) {
        ss_wire_options options = {.probe_module = "udp", .probe_args = args[i]};
        assert_true(ss_probe_digest(&options, space, &digests[i], NULL));
    }
    assert_string_equal(digests[0].hex, digests[1].hex);
    assert_string_not_equal(digests[1].hex, digests[2].hex);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_print_as_in_zmap),
        cmocka_unit_test(a_large_round_is_counted_and_can_be_halted),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(bad_options_name_their_remedy),
        cmocka_unit_test(the_digest_follows_the_bytes),
        cmocka_unit_test(bandwidth_sets_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
