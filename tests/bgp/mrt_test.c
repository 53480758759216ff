#include "mrt/records.h"
#include "mrt_cases.h"
#include "smartscan/base/random.h"
#include "smartscan/bgp/routed.h"
#include "support.h"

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
    g_autoptr(GByteArray) bytes = clipped_record();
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
    assert_true(ss_mrt_read(file_of(sent), &(ss_mrt_options){0}, refuse, &calls, &error));
    assert_false(ss_mrt_read(file_of(received), &(ss_mrt_options){0}, refuse, &calls, &error));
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
