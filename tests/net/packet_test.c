#include "bytes.h"
#include "capture.h"
#include "fixtures.h"

#include <pcap/dlt.h>

enum { IP = 14, TCP = 34, SYN_ACK = 0x12, RST_ACK = 0x14 };
static const uint32_t SCANNER = 0xc6130002;
static const ss_probe PROBE = {LAB_NETWORK + 7, 443};

static const ss_hop HOP = {
    .source = 0xc6130002, .source_mac = {{2, 0, 0, 0, 0, 1}}, .next_mac = {{2, 0, 0, 0, 0, 2}}};

typedef ss_packet_format owned_format;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_format, ss_packet_format_clear)

static ss_packet_format format_for(ss_wire_options options) {
    static ss_space *space; // lenient formats keep it
    space = space ? space : make_space("198.18.0.0/24", "443,53,123");
    ss_packet_format format = settings_of(options, space).format;
    g_array_append_vals(format.families[SS_V4].hop_sources, &(ss_ipv6){SCANNER}, 1);
    return format;
}

static ss_packet_format make_format(void) {
    return format_for((ss_wire_options){0});
}

// RFC 1071, a word and a carry at a time.
static unsigned plain_sum(unsigned sum, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i += 2) {
        sum += bytes[i] * 256U + (i + 1 < size ? bytes[i + 1] : 0);
        sum -= sum > 0xffff ? 0xffff : 0;
    }
    return sum;
}

// The probe turned round, with its own options.
static ss_frame answer(const ss_packet_format *format, uint8_t flags, uint32_t advance) {
    ss_frame probe;
    ss_packet_build(format, &HOP, PROBE, 0, &probe);
    ss_frame reply = probe;
    ss_put32(reply.bytes + IP + 12, PROBE.address);
    ss_put32(reply.bytes + IP + 16, SCANNER);
    ss_put16(reply.bytes + TCP, PROBE.port);
    ss_put16(reply.bytes + TCP + 2, ss_get16(probe.bytes + TCP));
    ss_put32(reply.bytes + TCP + 4, 1234);
    ss_put32(reply.bytes + TCP + 8, ss_get32(probe.bytes + TCP + 4) + advance);
    reply.bytes[TCP + 13] = flags;
    return reply;
}

// A router's "administratively prohibited" of 70 bytes, quoting the least that it may.
static ss_frame icmp_error(const ss_packet_format *format) {
    ss_frame probe;
    ss_packet_build(format, &HOP, PROBE, 0, &probe);
    ss_frame reply = answer(format, 0, 0);
    ss_put16(reply.bytes + IP + 2, 56);
    reply.bytes[IP + 9] = IPPROTO_ICMP;
    ss_put32(reply.bytes + IP + 12, SCANNER - 1);
    ss_put16(reply.bytes + TCP, 3 << 8 | 13);
    memcpy(reply.bytes + TCP + 8, probe.bytes + IP, 28);
    return reply;
}

// From an exact copy on the heap, so that a sanitizer sees any over-read.
static bool reads(const ss_packet_format *format, ss_frame frame, size_t size, ss_reply *reply) {
    g_autofree uint8_t *bytes = g_memdup2(frame.bytes, size);
    ss_captured packet = ss_capture_unwrap(DLT_EN10MB, bytes, size);
    return packet.type == ETH_P_IP && ss_packet_read(format, packet.bytes, packet.size, reply);
}

static void syn_has_zmaps_layout(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    ss_frame frame;
    ss_packet_build(&format, &HOP, PROBE, 0, &frame);
    assert_int_equal(frame.size, 66);
    assert_memory_equal(frame.bytes, "\2\0\0\0\0\2\2\0\0\0\0\1\x08\0", 14);
    assert_memory_equal(frame.bytes + IP, "\x45\0\0\x34\xd4\x31\0\0\x40\x06", 10);
    assert_memory_equal(frame.bytes + IP + 12, "\xc6\x13\0\2\xc6\x12\0\7", 8);
    assert_int_equal(ss_get16(frame.bytes + TCP + 2), 443);
    assert_memory_equal(frame.bytes + TCP + 8, "\0\0\0\0\x80\x02\xff\xff", 8);
    assert_memory_equal(frame.bytes + TCP + 20, "\2\4\5\xb4\1\3\3\x08\1\1\4\2", 12);
}

static void a_million_checksums_hold(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    for (uint64_t i = 0; i < 1000000; i++) {
        uint64_t bits = i ? ss_hash(1, i) : UINT64_MAX;
        ss_frame frame;
        ss_packet_build(&format, &HOP, (ss_probe){(uint32_t)bits, (uint16_t)(bits >> 32)}, 0,
                        &frame);
        assert_int_equal(plain_sum(0, frame.bytes + IP, 20), 0xffff);
        assert_int_equal(plain_sum(IPPROTO_TCP + 32, frame.bytes + IP + 12, 8 + 32), 0xffff);
        assert_in_range(ss_get16(frame.bytes + TCP), 32768, 61000);
    }
}

static void checksums_take_odd_sizes_and_repeated_carries(void **state G_GNUC_UNUSED) {
    const uint8_t bytes[] = {0xff, 0xff, 0xff, 0xff, 0x00, 0x01, 0x9c};
    for (size_t size = 0; size <= sizeof bytes; size++) {
        assert_int_equal(ss_checksum(ss_sum(bytes, size)), 0xffff - plain_sum(0, bytes, size));
    }
}

static void synack_is_read_with_its_fields(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    ss_frame frame = answer(&format, SYN_ACK, 1);
    ss_reply reply = {0};
    assert_true(reads(&format, frame, 66, &reply));
    assert_true(reply.success && reply.kind == SS_REPLY_SYNACK);
    assert_true(reply.target == PROBE.address && reply.target_port == PROBE.port);
    assert_true(reply.ttl == 64 && reply.ip_id == 54321 && reply.sequence == 1234);
    assert_true(reply.mss == 1460 && reply.window_scale == 256 && reply.sack_permitted == 1);
    assert_int_equal(reply.timestamp_value, SS_ABSENT);

    const uint8_t timestamps[] = {1, 1, 8, 10, 255, 255, 255, 255, 0, 0, 0, 9};
    memcpy(frame.bytes + TCP + 20, timestamps, sizeof timestamps);
    assert_true(reads(&format, frame, 66, &reply));
    assert_true(reply.timestamp_value == UINT32_MAX && reply.timestamp_echo == 9);
    assert_int_equal(reply.mss, SS_ABSENT);
}

static void only_true_answers_pass(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    g_auto(owned_format) other_run = make_format();
    ss_reply reply = {0};
    for (uint32_t advance = 0; advance < 2; advance++) {
        assert_true(reads(&format, answer(&format, RST_ACK, advance), 66, &reply));
        assert_true(reply.kind == SS_REPLY_RST && !reply.success);
    }
    assert_false(reads(&format, answer(&format, RST_ACK, 2), 66, &reply));
    assert_false(reads(&format, answer(&format, SYN_ACK, 0), 66, &reply));
    assert_false(reads(&format, answer(&format, 0x10, 1), 66, &reply));
    assert_false(reads(&format, answer(&other_run, SYN_ACK, 1), 66, &reply));
    // The fragment offset, the protocol, both addresses, both ports and the acknowledgement.
    const size_t guarded[] = {IP + 7, IP + 9, IP + 15, IP + 19, TCP + 1, TCP + 3, TCP + 8};
    for (size_t i = 0; i < G_N_ELEMENTS(guarded); i++) {
        ss_frame frame = answer(&format, SYN_ACK, 1);
        frame.bytes[guarded[i]] ^= 1;
        assert_false(reads(&format, frame, 66, &reply));
    }
}

static void malformed_options_spare_the_reply(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    const uint8_t sizes[] = {0, 1, 200};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        ss_frame frame = answer(&format, SYN_ACK, 1);
        frame.bytes[TCP + 26] = sizes[i];
        ss_reply reply = {0};
        assert_true(reads(&format, frame, 66, &reply));
        assert_true(reply.mss == 1460 && reply.window_scale == SS_ABSENT);
    }
}

static void vlan_tags_are_skipped(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    ss_frame frame = answer(&format, SYN_ACK, 1);
    memmove(frame.bytes + 16, frame.bytes + 12, 54);
    ss_put32(frame.bytes + 12, 0x81000005);
    ss_reply reply = {0};
    assert_true(reads(&format, frame, 70, &reply));
    assert_int_equal(reply.target, PROBE.address);
}

static void icmp_errors_are_checked_against_their_quote(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    ss_frame frame = icmp_error(&format);
    ss_reply reply = {0};
    assert_true(reads(&format, frame, 70, &reply));
    assert_true(reply.kind == SS_REPLY_ICMP && !reply.success);
    assert_true(reply.target == PROBE.address && reply.target_port == PROBE.port);
    assert_true(reply.source == SCANNER - 1 && reply.icmp_type == 3 && reply.icmp_code == 13);
    assert_false(reads(&format, frame, 69, &reply));
    frame.bytes[69] ^= 1;
    assert_false(reads(&format, frame, 70, &reply));
}

static void damaged_frames_never_name_another_pair(void **state G_GNUC_UNUSED) {
    g_auto(owned_format) format = make_format();
    const ss_frame seeds[] = {answer(&format, SYN_ACK, 1), icmp_error(&format)};
    unsigned accepted = 0;
    for (uint64_t i = 0; i < 300000; i++) {
        ss_frame frame = seeds[i % 2];
        for (uint64_t j = 0; j < 3; j++) {
            frame.bytes[ss_hash(i, j) % 70] = (uint8_t)ss_hash(i, j + 3);
        }
        ss_reply reply = {0};
        if (reads(&format, frame, ss_hash(i, 6) % 90, &reply)) {
            assert_true(reply.target == PROBE.address && reply.target_port == PROBE.port);
            accepted++;
        }
    }
    assert_in_range(accepted, 1000, 100000);
}

static void every_kind_of_probe_has_its_size_and_checksums(void **state G_GNUC_UNUSED) {
    const struct {
        const char *module, *args;
        uint16_t port, size;
    } kinds[] = {
        {NULL, "smallest-probes", 80, 58},
        {NULL, "linux", 80, 74},
        {NULL, "bsd", 80, 78},
        {"udp", "text:odd", 53, 45},
        {"udp", NULL, 53, 59},
        {"udp", NULL, 123, 90},
        {"udp", NULL, 443, 1242},
        {"icmp_echoscan", NULL, 0, 62},
        {"icmp_echoscan", "hex:fF", 0, 43},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        g_auto(owned_format) format =
            format_for((ss_wire_options){.probe_module = kinds[k].module,
                                         .probe_args = kinds[k].args,
                                         .source_addresses = "255.255.255.0-255.255.255.255",
                                         .ttl = 9});
        for (uint64_t i = 0; i < 10000; i++) {
            ss_frame frame;
            ss_packet_build(&format, &HOP, (ss_probe){(uint32_t)ss_hash(k, i), kinds[k].port}, 0,
                            &frame);
            assert_true(frame.size == kinds[k].size && frame.bytes[IP + 8] == 9);
            unsigned protocol = frame.bytes[IP + 9], size = (unsigned)frame.size - TCP;
            unsigned pseudo =
                protocol == IPPROTO_ICMP ? 0 : plain_sum(protocol + size, frame.bytes + IP + 12, 8);
            assert_int_equal(plain_sum(0, frame.bytes + IP, 20), 0xffff);
            assert_int_equal(plain_sum(pseudo, frame.bytes + TCP, size), 0xffff);
        }
    }
}

static void any_copy_may_be_answered_though_its_port_wraps(void **state G_GNUC_UNUSED) {
    for (int run = 0; run < 100; run++) {
        g_auto(owned_format) format =
            format_for((ss_wire_options){.source_ports = "40002-40005", .probes = 3});
        for (unsigned copy = 0; copy < 4; copy++) {
            ss_frame frame = answer(&format, SYN_ACK, 1);
            ss_put16(frame.bytes + TCP + 2, ss_cookie_of(&format.jar, PROBE, copy).source_port);
            assert_in_range(ss_get16(frame.bytes + TCP + 2), 40002, 40005);
            assert_int_equal(reads(&format, frame, 66, &(ss_reply){0}), copy < 3);
        }
    }
}

static void a_reply_from_another_port_passes_only_when_allowed(void **state G_GNUC_UNUSED) {
    for (int lenient = 0; lenient < 2; lenient++) {
        g_auto(owned_format) format =
            format_for((ss_wire_options){.validate_source_port = lenient ? "disable" : "enable"});
        ss_frame frame = answer(&format, SYN_ACK, 1);
        ss_put16(frame.bytes + TCP, 9999);
        ss_reply reply = {0};
        assert_int_equal(reads(&format, frame, 66, &reply), lenient);
        assert_true(!lenient || reply.target_port == PROBE.port);
    }
}

static void macs_parse_strictly(void **state G_GNUC_UNUSED) {
    ss_mac mac;
    char text[SS_MAC_TEXT];
    assert_true(ss_mac_parse("0:1A:2b:3:ff:00", &mac));
    ss_mac_format(text, mac);
    assert_string_equal(text, "00:1a:2b:03:ff:00");
    const char *bad[] = {
        "",          "1:2:3:4:5", "1:2:3:4:5:6:7", "1:2:3:4:5:666", "1:2:3:4:5:g", "1-2-3-4-5-6",
        "1:2:3:4:5:"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_false(ss_mac_parse(bad[i], &mac));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syn_has_zmaps_layout),
        cmocka_unit_test(a_million_checksums_hold),
        cmocka_unit_test(checksums_take_odd_sizes_and_repeated_carries),
        cmocka_unit_test(synack_is_read_with_its_fields),
        cmocka_unit_test(only_true_answers_pass),
        cmocka_unit_test(malformed_options_spare_the_reply),
        cmocka_unit_test(vlan_tags_are_skipped),
        cmocka_unit_test(icmp_errors_are_checked_against_their_quote),
        cmocka_unit_test(damaged_frames_never_name_another_pair),
        cmocka_unit_test(every_kind_of_probe_has_its_size_and_checksums),
        cmocka_unit_test(any_copy_may_be_answered_though_its_port_wraps),
        cmocka_unit_test(a_reply_from_another_port_passes_only_when_allowed),
        cmocka_unit_test(macs_parse_strictly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
