#include "bytes.h"
#include "payload.h"
#include "probe_module.h"
#include "text.h"

enum { AT_SOURCE_PORT = 0, AT_DESTINATION_PORT = 2, AT_LENGTH = 4, AT_CHECKSUM = 6, AT_DATA = 8 };

static bool write_blank(GByteArray *segment, const char *args, uint16_t port, GError **error) {
    const char *payload = args ? args : ss_payload_for_port(port);
    if (!payload) {
        return ss_fail(error,
                       "UDP port %u has no built-in payload; give --probe-args=text:TEXT, "
                       "hex:DIGITS or file:FILE",
                       port);
    }
    g_byte_array_append(segment, (uint8_t[AT_DATA]){0}, AT_DATA);
    if (!ss_payload_append(segment, payload, error)) {
        return false;
    }
    ss_put16(segment->data + AT_LENGTH, (uint16_t)segment->len);
    return true;
}

static void fill(uint8_t *segment, ss_probe probe, ss_cookie cookie, uint64_t sum,
                 uint64_t pseudo_sum) {
    ss_put16(segment + AT_SOURCE_PORT, cookie.source_port);
    ss_put16(segment + AT_DESTINATION_PORT, probe.port);
    uint16_t checksum = ss_checksum(sum + pseudo_sum + cookie.source_port + probe.port);
    ss_put16(segment + AT_CHECKSUM, checksum ? checksum : UINT16_MAX); // 0 means "none"
}

static bool read_reply(const ss_cookie_jar *jar, const uint8_t *segment, size_t size,
                       ss_reply *reply) {
    if (size < AT_DATA || ss_get16(segment + AT_LENGTH) < AT_DATA) {
        return false;
    }
    reply->source_port = ss_get16(segment + AT_SOURCE_PORT);
    reply->destination_port = ss_get16(segment + AT_DESTINATION_PORT);
    ss_probe probe = {reply->target, reply->source_port};
    if (!ss_cookie_trace(jar, &probe, (ss_echo){reply->destination_port, .slack = UINT32_MAX})) {
        return false;
    }
    reply->target_port = probe.port;
    reply->kind = SS_REPLY_UDP;
    reply->success = true;
    reply->udp_size = ss_get16(segment + AT_LENGTH);
    reply->data = segment + AT_DATA;
    reply->data_size = (uint16_t)(MIN(size, reply->udp_size) - AT_DATA);
    return true;
}

static bool read_quote(const ss_cookie_jar *jar, const uint8_t *quote, ss_reply *reply) {
    reply->target_port = ss_get16(quote + AT_DESTINATION_PORT);
    return ss_cookie_matches(jar, (ss_probe){reply->target, reply->target_port},
                             (ss_echo){ss_get16(quote + AT_SOURCE_PORT), .slack = UINT32_MAX});
}

static char *describe(char *out, const uint8_t *segment) {
    out = ss_put_decimal(out, "udp { source: ", ss_get16(segment + AT_SOURCE_PORT));
    out = ss_put_decimal(out, " | dest: ", ss_get16(segment + AT_DESTINATION_PORT));
    return ss_put_checksum(out, ss_get16(segment + AT_CHECKSUM));
}

const ss_probe_module ss_udp_module = {
    .protocol = IPPROTO_UDP,
    .capture_filters = {"udp", "udp"},
    .snap_length = 1522, // a whole frame, with two VLAN tags
    .lenient = true,
    .differs_by_port = true,
    .write_blank = write_blank,
    .fill = fill,
    .read_reply = read_reply,
    .read_quote = read_quote,
    .describe = describe,
};
