#include "payload.h"

#include <stdio.h>
#include <string.h>

// RFC 1035: the root's address in class CHAOS, without recursion. No server has one to give.
static const uint8_t DNS_QUERY[] = {0xd4, 0x31, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 3};
// RFC 5905: a version 4 client's request. Some servers ignore one with no transmit time.
static const uint8_t NTP_REQUEST[48] = {0x23, [40] = 0xd4, 0x31};
// RFC 9000, sections 6 and 15: a reserved version, in the least size that a server answers.
static const uint8_t QUIC_GREETING[1200] = "\xc0\x1a\x2a\x3a\x4a\x09smartscan";

static const struct {
    const char *name;
    uint16_t port;
    const uint8_t *bytes;
    guint size;
} BUILT_IN[] = {
    {"dns", 53, DNS_QUERY, sizeof DNS_QUERY},
    {"ntp", 123, NTP_REQUEST, sizeof NTP_REQUEST},
    {"quic", SS_QUIC_PORT, QUIC_GREETING, sizeof QUIC_GREETING},
};

const char *ss_payload_for_port(uint16_t port) {
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_IN); i++) {
        if (BUILT_IN[i].port == port) {
            return BUILT_IN[i].name;
        }
    }
    return NULL;
}

static bool append_hex(GByteArray *segment, const char *digits, GError **error) {
    for (; *digits; digits += 2) {
        if (!g_ascii_isxdigit(digits[0]) || !g_ascii_isxdigit(digits[1])) {
            return ss_fail(error, "--probe-args=hex: takes pairs of hex digits, and nothing else");
        }
        uint8_t byte =
            (uint8_t)(g_ascii_xdigit_value(digits[0]) * 16 + g_ascii_xdigit_value(digits[1]));
        g_byte_array_append(segment, &byte, 1);
    }
    return true;
}

// A pipe is refused: it could be read only once, and then an empty payload would be sent.
static bool append_file(GByteArray *segment, const char *path, GError **error) {
    g_autofree char *shown = ss_printable(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return ss_fail(error, "the payload %s is not a regular file", shown);
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return ss_fail_errno(error, "cannot read the payload %s", shown);
    }
    uint8_t bytes[SS_PAYLOAD_LIMIT + 1];
    g_byte_array_append(segment, bytes, (guint)fread(bytes, 1, sizeof bytes, file));
    bool read = !ferror(file) || ss_fail_errno(error, "cannot read the payload %s", shown);
    fclose(file);
    return read;
}

static bool append_any_size(GByteArray *segment, const char *args, GError **error) {
    if (g_str_has_prefix(args, "text:")) {
        const char *text = args + strlen("text:");
        g_byte_array_append(segment, (const uint8_t *)text, (guint)strlen(text));
        return true;
    }
    if (g_str_has_prefix(args, "hex:")) {
        return append_hex(segment, args + strlen("hex:"), error);
    }
    if (g_str_has_prefix(args, "file:")) {
        return append_file(segment, args + strlen("file:"), error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_IN); i++) {
        if (g_str_equal(args, BUILT_IN[i].name)) {
            g_byte_array_append(segment, BUILT_IN[i].bytes, BUILT_IN[i].size);
            return true;
        }
    }
    if (g_str_has_prefix(args, "template")) {
        return ss_fail(error, "there are no payload templates; use --probe-args=file:FILE");
    }
    g_autofree char *shown = ss_printable(args);
    return ss_fail(error,
                   "'%s' is no payload; --probe-args takes text:TEXT, hex:DIGITS, file:FILE, "
                   "dns, ntp or quic",
                   shown);
}

bool ss_payload_append(GByteArray *segment, const char *args, GError **error) {
    guint before = segment->len;
    return append_any_size(segment, args, error) &&
           (segment->len - before <= SS_PAYLOAD_LIMIT ||
            ss_fail(error, "the payload is over %d bytes; shorten --probe-args", SS_PAYLOAD_LIMIT));
}
