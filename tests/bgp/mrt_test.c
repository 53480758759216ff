#include "mrt/records.h"
#include "smartscan/base/random.h"
#include "smartscan/bgp/routed.h"
#include "support.h"

// Records are spelled in hex. What is inside [], {} or <> follows its length in 1, 2 or 4 bytes;
// () is a BGP message's length, which counts the marker and itself too.
#define RECORD(type, body) "00000064" type "<" body ">"
#define MESSAGE(body) "ffffffffffffffffffffffffffffffff (" body ")"
#define SESSION2 "0007 0008 0000 0001 0a000001 0a000002"
#define SESSION4 "00000007 00000008 0000 0001 0a000001 0a000002"
#define UPDATE(withdrawn, attributes, prefixes)                                                    \
    MESSAGE("02 {" withdrawn "} {" attributes "}" prefixes)
#define UPDATE2(...) RECORD("0010 0001", SESSION2 UPDATE(__VA_ARGS__))
#define UPDATE4(...) RECORD("0010 0004", SESSION4 UPDATE(__VA_ARGS__))
#define PATH(segments) "4001[00] 4003[0a000009] 4002[" segments "]"
#define PATH4 PATH("0202 00000007 00010000")
#define AS4_PATH(segments) "c011[" segments "]"
#define HOP6 "20010db8000000010002000300040005"
#define PEERS                                                                                      \
    RECORD("000d 0001",                                                                            \
           "00000000 {6162} 0002 00 00000000 0a000001 0007 03 00000000" HOP6 "00010000")
#define ENTRY(peer, attributes) peer "00000000 {" attributes "}"
#define RIB(prefix, count, entries) RECORD("000d 0002", "00000000" prefix count entries)
#define FROM(as) ENTRY("0000", PATH("0201 000000" as))

#define HEAD(format, kind) format "|100|" kind "|10.0.0.1|7|"
#define TAIL "|IGP|10.0.0.9|0|0||NAG||\n"
#define ANNOUNCED(path) HEAD("BGP4MP", "A") "1.2.3.0/24|" path TAIL
#define WITHDRAWN HEAD("BGP4MP", "W") "1.2.3.0/24\n"
#define WITH_PATH2(attributes) UPDATE2("", attributes, "18010203")
#define WITH_PATH4(attributes) UPDATE4("", attributes, "18010203")
#define WITHDRAWAL UPDATE2("18010203", "", "")
#define RIB6(reach)                                                                                \
    PEERS RECORD("000d 0004", "00000000 2020010db8 0001" ENTRY("0001", "4001[00]" reach))
#define ROUTE6(hop)                                                                                \
    "TABLE_DUMP2|100|B|2001:db8::1:2:3:4:5|65536|2001:db8::/32||IGP|" hop "|0|0||NAG||\n"

static const struct {
    const char *trap, *records, *lines, *damage;
} CASES[] = {
    // clang-format off
    {"microseconds", RECORD("0011 0004", "0000002a" SESSION4 UPDATE("18010203", "", "")), "BGP4MP_ET|100.000042|W|10.0.0.1|7|1.2.3.0/24\n", NULL},
    {"wide numbers", WITH_PATH4(PATH4), ANNOUNCED("7 65536"), NULL},
    {"an empty path", WITH_PATH2(PATH("")), ANNOUNCED(""), NULL},
    {"segments", WITH_PATH2(PATH("0302 0001 0002 0402 0003 0004 0202 0005 0005 0102 0006 0007")), ANNOUNCED("(1 2) [3,4] 5 5 {6,7}"), NULL},
    {"AS4_PATH as long", WITH_PATH2(PATH("0202 0007 5ba0") AS4_PATH("0202 00000007 00010000")), ANNOUNCED("7 65536"), NULL},
    {"AS4_PATH first", WITH_PATH2(AS4_PATH("0201 00010000") PATH("0202 0007 5ba0")), ANNOUNCED("7 65536"), NULL},
    {"AS4_PATH longer", WITH_PATH2(PATH("0201 5ba0") AS4_PATH("0202 00000007 00010000")), ANNOUNCED("23456"), NULL},
    {"AS4_PATH in other segments", WITH_PATH2(PATH("0301 0001 0201 0007 0202 0008 5ba0 0102 0002 5ba0") AS4_PATH("0301 00000009 0201 00010000 0103 00000002 00010001 00010002")), ANNOUNCED("(1) 7 8 65536 {2,65537,65538}"), NULL},
    {"AS4_PATH malformed", WITH_PATH2(PATH("0201 5ba0") AS4_PATH("0202 00010000")), ANNOUNCED("23456"), NULL},
    {"AS4_PATH from a new speaker", WITH_PATH4(PATH4 AS4_PATH("0201 00000009")), ANNOUNCED("7 65536"), NULL},
    {"an old aggregator", WITH_PATH2(PATH("0201 5ba0") AS4_PATH("0201 00010000") "c007[0009 01010101] c012[00010000 02020202]"), HEAD("BGP4MP", "A") "1.2.3.0/24|23456|IGP|10.0.0.9|0|0||NAG|9 1.1.1.1|\n", NULL},
    {"a new aggregator", WITH_PATH2(PATH("0201 5ba0") AS4_PATH("0201 00010000") "c007[5ba0 01010101] c012[00010000 02020202]"), HEAD("BGP4MP", "A") "1.2.3.0/24|65536|IGP|10.0.0.9|0|0||NAG|65536 2.2.2.2|\n", NULL},
    {"other attributes", WITH_PATH4(PATH4 "8004[00000005] 4005[00000006] 4006[] d008{00010002 ffffff01 ffffff02 ffffff03} c0ff[00]"), HEAD("BGP4MP", "A") "1.2.3.0/24|7 65536|IGP|10.0.0.9|6|5|1:2 no-export no-advertise local-AS|AG||\n", NULL},
    {"a repeated path", WITH_PATH4(PATH4 "4002[0201 00000009]"), ANNOUNCED("7 65536"), NULL},
    {"a short segment", WITH_PATH4(PATH("0202 00000007")), WITHDRAWN, NULL},
    {"an empty segment", WITH_PATH4(PATH("0200")), WITHDRAWN, NULL},
    {"an unknown segment", WITH_PATH4(PATH("0501 00000007")), WITHDRAWN, NULL},
    {"no path", WITH_PATH4("4001[00]"), WITHDRAWN, NULL},
    {"a short attribute", WITH_PATH4(PATH4 "c008 08 00"), WITHDRAWN, NULL},
    {"host bits", UPDATE2("17010203", "", ""), HEAD("BGP4MP", "W") "1.2.2.0/23\n", NULL},
    {"Quagga's states", RECORD("0010 0005", SESSION4 "0006 0007"), HEAD("BGP4MP", "STATE") "6|7\n", NULL},
    {"path identifiers", RECORD("0010 0009", SESSION4 UPDATE("00000004 0801", PATH4, "00000005 0802")), HEAD("BGP4MP_AP", "W") "1.0.0.0/8|4\n" HEAD("BGP4MP_AP", "A") "2.0.0.0/8|5|7 65536" TAIL, NULL},
    {"undeclared identifiers", UPDATE4("", PATH4, "00000001 18010100"), HEAD("BGP4MP_AP", "A") "1.1.0.0/24|1|7 65536" TAIL, NULL},
    {"one default route", UPDATE2("00 18010203", "", ""), HEAD("BGP4MP", "W") "0.0.0.0/0\n" WITHDRAWN, NULL},
    {"IPv6", UPDATE4("", PATH4 "800e[0002 01 [" HOP6 HOP6 "] 00 102001] 800f[0002 01 102002]", ""), HEAD("BGP4MP", "W") "2002::/16\n" HEAD("BGP4MP", "A") "2001::/16|7 65536|IGP|2001:db8::1:2:3:4:5|0|0||NAG||\n", NULL},
    {"VPN routes", UPDATE4("", PATH4 "800e[0001 80 [00] 00 ff]", ""), "", NULL},
    {"a keepalive", RECORD("0010 0001", SESSION2 MESSAGE("04")), "", NULL},
    {"TABLE_DUMP", RECORD("000c 0001", "00000000 01020300 18 01 00000000 0a000001 0007 {" PATH("0201 0009") "}"), HEAD("TABLE_DUMP", "B") "1.2.3.0/24|9" TAIL, NULL},
    {"BGP4MP_ENTRY", RECORD("0010 0002", "0008 0007 0000 0001 0a000002 0a000001 0000 0001 00000000 0001 01 [0a000009] 0801 {" PATH("0201 0009") "}"), HEAD("BGP4MP", "B") "1.0.0.0/8|9" TAIL, NULL},
    {"a short MP_REACH", RIB6("800e[[" HOP6 "]]"), ROUTE6("2001:db8::1:2:3:4:5"), NULL},
    {"a full MP_REACH", RIB6("800e[0002 01 [" HOP6 "] 00 2020010db8]"), ROUTE6("2001:db8::1:2:3:4:5"), NULL},
    {"no MP_REACH", RIB6(""), ROUTE6("255.255.255.255"), NULL},
    {"identifiers in a table", PEERS RECORD("000d 0008", "00000000 0801 0001 0000 00000000 00000003 {" PATH4 "}"), HEAD("TABLE_DUMP2_AP", "B") "1.0.0.0/8|3|7 65536" TAIL, NULL},
    {"generic, as written", PEERS RECORD("000d 000c", "00000000 0001 01 0801 0001 0000 00000000 00000003 {" PATH4 "}"), HEAD("TABLE_DUMP2_AP", "B") "1.0.0.0/8|3|7 65536" TAIL, NULL},
    {"generic, as specified", PEERS RECORD("000d 000c", "00000000 0001 01 00000003 0801 0001" ENTRY("0000", PATH4)), HEAD("TABLE_DUMP2_AP", "B") "1.0.0.0/8|3|7 65536" TAIL, NULL},
    {"a repeated MP_UNREACH", UPDATE4("", "800f[000201] 800f[000201]", "") WITHDRAWAL, WITHDRAWN, "offset 0: an UPDATE repeats"},
    {"a long prefix", WITHDRAWAL UPDATE2("0801 210102030405", "", "") WITHDRAWAL, WITHDRAWN WITHDRAWN, "offset 55: an UPDATE has a broken list"},
    {"an unknown peer", PEERS RIB("0801", "0002", FROM("09") ENTRY("0002", "")), "", "names a peer"},
    {"a cut header", WITHDRAWAL "000000", WITHDRAWN, "offset 55: the file is cut"},
    {"a cut body", WITHDRAWAL "00000064 0010 0001 00000030 00", WITHDRAWN, "offset 55: the file is cut"},
    {"zeros", WITHDRAWAL "000000000000000000000000", WITHDRAWN, "offset 55: the data is damaged"},
    {"a huge record", "00000064 0010 0001 7fffffff", "", "more than 16 MiB"},
    {"text", "3c68746d6c3e3c686561643e0a", "", "not an MRT file"},
    // clang-format on
};

// Returns what follows the closing bracket.
static const char *assemble(const char *text, GByteArray *bytes) {
    static const char OPENERS[] = "[{<(";
    static const guint WIDTHS[] = {1, 2, 4, 2};
    while (*text && !strchr("]}>)", *text)) {
        const char *opener = strchr(OPENERS, *text);
        if (opener) {
            guint width = WIDTHS[opener - OPENERS];
            guint start = g_byte_array_set_size(bytes, bytes->len + width)->len;
            text = assemble(text + 1, bytes);
            guint size = bytes->len - start + (*opener == '(' ? 18 : 0);
            for (guint i = 1; i <= width; i++, size >>= 8) {
                bytes->data[start - i] = (uint8_t)size;
            }
        } else if (*text == ' ') {
            text++;
        } else {
            uint8_t byte =
                (uint8_t)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
            g_byte_array_append(bytes, &byte, 1);
            text += 2;
        }
    }
    return text + (*text != '\0');
}

static GByteArray *bytes_of(const char *records) {
    GByteArray *bytes = g_byte_array_new();
    assemble(records, bytes);
    return bytes;
}

static char **file_of(const GByteArray *bytes) {
    static char *paths[2];
    paths[0] = (char *)scratch_path("records.mrt");
    remove(paths[0]); // GLib 2.74 does not truncate it
    assert_true(g_file_set_contents_full(paths[0], (const char *)bytes->data, bytes->len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return paths;
}

static char *dump(const GByteArray *bytes, GError **error) {
    char *text;
    size_t size;
    ss_output_file out = {.name = "memory", .stream = open_memstream(&text, &size)};
    ss_mrt_dump(file_of(bytes), &(ss_mrt_options){0}, &out, error);
    fclose(out.stream);
    return text;
}

TEST(each_trap_gives_its_lines) {
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GByteArray) bytes = bytes_of(CASES[i].records);
        g_autoptr(GError) error = NULL;
        g_autofree char *lines = dump(bytes, &error);
        if (!g_str_equal(lines, CASES[i].lines) || !error != !CASES[i].damage) {
            fail_msg("%s: got\n%s%s", CASES[i].trap, lines, error ? error->message : "no error");
        }
        if (CASES[i].damage) {
            assert_error_has(&error, CASES[i].damage);
        }
    }
}

TEST(records_may_straddle_reads_and_lines_may_straddle_writes) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 5000; i++) {
        assemble(UPDATE4("18010203", PATH4, "18010203 18010203"), bytes);
        g_string_append(expected, WITHDRAWN ANNOUNCED("7 65536") ANNOUNCED("7 65536"));
    }
    g_autofree char *lines = dump(bytes, NULL);
    assert_true(g_str_equal(lines, expected->str));
}

TEST(a_message_clipped_by_the_collector_gives_its_whole_prefixes) {
    g_autoptr(GByteArray) bytes = bytes_of("00000064 0010 0001 00001000" SESSION2
                                           "ffffffffffffffffffffffffffffffff 0ffb 02 0fe4");
    for (int i = 0; i < 1017; i++) {
        assemble("18010203", bytes);
    }
    g_byte_array_set_size(bytes, 12 + 4096);
    g_autoptr(GError) error = NULL;
    g_autofree char *lines = dump(bytes, &error);
    assert_null(error);
    assert_int_equal(strlen(lines), 1014 * strlen(WITHDRAWN));
}

static bool refuse(void *calls, const ss_mrt_event *event G_GNUC_UNUSED, GError **error) {
    ++*(int *)calls;
    return ss_fail(error, "enough");
}

TEST(a_visitor_stops_the_reading_and_never_sees_what_the_collector_sent) {
    g_autoptr(GByteArray) sent = bytes_of(RECORD("0010 0006", SESSION2 UPDATE("0801", "", "")));
    g_autoptr(GByteArray) received = bytes_of(UPDATE2("0801 0802", "", "") WITHDRAWAL);
    GError *error = NULL;
    int calls = 0;
    assert_true(ss_mrt_read(file_of(sent), refuse, &calls, &error));
    assert_false(ss_mrt_read(file_of(received), refuse, &calls, &error));
    assert_int_equal(calls, 1);
    assert_error_has(&error, "enough");
}

static bool check_event(void *count, const ss_mrt_event *event, GError **error G_GNUC_UNUSED) {
    ++*(uint64_t *)count;
    char text[SS_BGP_PREFIX_TEXT];
    ss_bgp_prefix parsed;
    ss_bgp_prefix_format(text, &event->prefix);
    assert_true(ss_bgp_prefix_parse(text, &parsed) && parsed.address == event->prefix.address);
    for (uint32_t i = 0; event->path && i < event->path->count; i++) {
        assert_in_range(event->path->segments[i].kind, SS_AS_SET, SS_CONFED_SET);
        assert_in_range(event->path->segments[i].count, 1, 255);
    }
    return true;
}

static GByteArray *mutant(uint64_t key) {
    GByteArray *bytes = bytes_of(CASES[ss_hash(key, 0) % G_N_ELEMENTS(CASES)].records);
    for (uint64_t change = 1; change <= 1 + key % 3; change++) {
        uint64_t random = ss_hash(key, change);
        uint8_t *byte = &bytes->data[(random >> 16) % bytes->len];
        *byte = (uint8_t)(random & 256 ? random : *byte + random % 5 - 2);
    }
    return bytes;
}

// Each body is a heap block of its own, so that the sanitizer sees any read past it.
TEST(mutated_records_give_only_sound_events) {
    uint64_t events = 0;
    uint64_t damaged = 0;
    g_autoptr(record_decoder) decoder = ss_record_decoder_new(check_event, &events, true, NULL);
    for (uint64_t key = 0; key < 40000; key++) {
        g_autoptr(GByteArray) bytes = mutant(key);
        for (cursor rest = {bytes->data, bytes->data + bytes->len, false}; bytes_left(&rest);) {
            mrt_record record = {.time = take_number(&rest, 4)};
            record.type = take_number(&rest, 2);
            record.subtype = take_number(&rest, 2);
            cursor body = take_counted(&rest, 4);
            g_autofree uint8_t *copy = g_memdup2(body.at, bytes_left(&body));
            if (copy) {
                record.body = (cursor){copy, copy + bytes_left(&body), false};
                ss_record_decode(decoder, &record);
                damaged += decoder->damage != NULL;
            }
        }
    }
    assert_true(events > 10000 && damaged > 1000);
}

TEST(mutated_files_give_whole_lines) {
    for (uint64_t key = 0; key < 300; key++) {
        g_autoptr(GByteArray) bytes = mutant(key);
        g_autoptr(GError) error = NULL;
        g_autofree char *lines = dump(bytes, &error);
        assert_true(!*lines || g_str_has_suffix(lines, "\n"));
        assert_true(!error || strstr(error->message, "offset "));
    }
}

TEST(the_routed_space_has_the_likeliest_origins_and_nothing_default_or_reserved) {
    // clang-format off
    g_autoptr(GByteArray) bytes = bytes_of(PEERS
        RIB("00", "0001", FROM("01"))
        RIB("0180", "0001", FROM("01"))
        RIB("080b", "0002", FROM("06") FROM("05"))
        RIB("080a", "0001", FROM("02"))
        RIB("100b01", "0001", ENTRY("0000", PATH("0102 00000001 00000002")))
        RIB("17c00002", "0001", ENTRY("0000", PATH("")))
        RIB("080c", "0002", FROM("04") FROM("03"))
        RIB("080b", "0001", FROM("06"))
        RECORD("000d 0003", "00000000 080d 0001" FROM("01")));
    // clang-format on
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) routed =
        ss_routed_load(file_of(bytes), false, &(ss_mrt_options){0}, sources, NULL);
    static const uint32_t ORIGINS[] = {2, 6, 0, 3, 7};
    assert_int_equal(routed->len, G_N_ELEMENTS(ORIGINS));
    for (guint i = 0; i < routed->len; i++) {
        assert_int_equal(g_array_index(routed, ss_routed_prefix, i).origin, ORIGINS[i]);
    }
    assert_string_equal(g_array_index(sources, ss_source, 0).digest.hex,
                        ss_digest_of(bytes->data, bytes->len).hex);

    g_autoptr(GPtrArray) files = ss_output_files_new();
    assert_true(ss_routed_write(
        routed, ss_output_file_open(scratch_path("space"), NULL, files, NULL), NULL));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(scratch_path("space"), &text, NULL, NULL));
    assert_string_equal(text, "11.0.0.0/8\n12.0.0.0/8\n192.0.3.0/24\n");
}

RUN_TESTS(T(each_trap_gives_its_lines), T(records_may_straddle_reads_and_lines_may_straddle_writes),
          T(a_message_clipped_by_the_collector_gives_its_whole_prefixes),
          T(a_visitor_stops_the_reading_and_never_sees_what_the_collector_sent),
          T(mutated_records_give_only_sound_events), T(mutated_files_give_whole_lines),
          T(the_routed_space_has_the_likeliest_origins_and_nothing_default_or_reserved))
