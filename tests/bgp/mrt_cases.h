// Made-up MRT records, and the lines that they must give.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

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
    {"an entry that names its peer first", RECORD("0010 0002", SESSION2 "0000 0001 00000000 0001 01 [0a000009] 0801 {" PATH("0201 0007") "}"), HEAD("BGP4MP", "B") "1.0.0.0/8|7" TAIL, NULL},
    {"microseconds past a second", RECORD("0011 0004", "000f4241" SESSION4 UPDATE("18010203", "", "")), "BGP4MP_ET|101.000001|W|10.0.0.1|7|1.2.3.0/24\n", NULL},
    {"an old update", RECORD("0005 0001", "0007 0a000001 0008 0a000002 {} {" PATH("0201 0009") "} 0801"), HEAD("BGP", "A") "1.0.0.0/8|9" TAIL, NULL},
    {"an old change of state", RECORD("0009 0003", "0007" HOP6 "0006 0001"), "BGP|100|STATE|2001:db8::1:2:3:4:5|7|6|1\n", NULL},
    {"records without routes", RECORD("0001 0000", "") RECORD("0005 0007", "00") RECORD("0006 0000", "00") PEERS RECORD("000d 0007", "00") WITHDRAWAL, WITHDRAWN, NULL},
    {"no origin", WITH_PATH4("4003[0a000009] 4002[]"), WITHDRAWN, NULL},
    {"no next hop", WITH_PATH4("4001[00] 4002[]"), WITHDRAWN, NULL},
    {"wrong flags", WITH_PATH4(PATH4 "4008[00010002]"), WITHDRAWN, NULL},
    {"no communities in the list", WITH_PATH4(PATH4 "c008[]"), WITHDRAWN, NULL},
    {"a short extended community", WITH_PATH4(PATH4 "c010[00010002]"), WITHDRAWN, NULL},
    {"a short external preference", WITH_PATH4(PATH4 "4005[01]"), ANNOUNCED("7 65536"), NULL},
    {"a short internal preference", RECORD("0010 0001", "0007 0007 0000 0001 0a000001 0a000002" UPDATE("", PATH("") "4005[01]", "18010203")), WITHDRAWN, NULL},
    {"an aggregator too wide", WITH_PATH2(PATH("") "c007[00000009 01010101]"), ANNOUNCED(""), NULL},
    {"a narrow aggregator in a table", PEERS RIB("0801", "0001", ENTRY("0000", PATH("") "c007[0009 01010101]")), HEAD("TABLE_DUMP2", "B") "1.0.0.0/8||IGP|10.0.0.9|0|0||NAG|9 1.1.1.1|\n", NULL},
    {"a short next hop", UPDATE4("", PATH4 "800e[0002 01 [0a000009] 00 102001]", ""), "", "a broken list"},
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
static inline const char *assemble(const char *text, GByteArray *bytes) {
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

static inline GByteArray *bytes_of(const char *records) {
    GByteArray *bytes = g_byte_array_new();
    assemble(records, bytes);
    return bytes;
}

// 1,017 withdrawals, of which the collector kept 1,014 and a part.
static inline GByteArray *clipped_record(void) {
    GByteArray *bytes = bytes_of("00000064 0010 0001 00001000" SESSION2
                                 "ffffffffffffffffffffffffffffffff 0ffb 02 0fe4");
    for (int i = 0; i < 1017; i++) {
        assemble("18010203", bytes);
    }
    return g_byte_array_set_size(bytes, 12 + 4096);
}
