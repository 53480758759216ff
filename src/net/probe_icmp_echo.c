#include "bytes.h"
#include "payload.h"
#include "probe_module.h"
#include "text.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

enum { AT_TYPE = 0, AT_CODE = 1, AT_CHECKSUM = 2, AT_IDENTIFIER = 4, AT_SEQUENCE = 6, AT_DATA = 8 };
enum { DEFAULT_PAYLOAD_SIZE = 20 };

static bool write_blank(GByteArray *segment, const char *args, uint16_t port G_GNUC_UNUSED,
                        GError **error) {
    static const uint8_t REQUEST[AT_DATA + DEFAULT_PAYLOAD_SIZE] = {[AT_TYPE] = ICMP_ECHO};
    g_byte_array_append(segment, REQUEST, args ? AT_DATA : sizeof REQUEST);
    return !args || ss_payload_append(segment, args, error);
}

// The identifier and the sequence number hold the cookie between them.
static void fill(uint8_t *segment, ss_probe probe G_GNUC_UNUSED, ss_cookie cookie, uint64_t sum,
                 uint64_t pseudo_sum G_GNUC_UNUSED) {
    ss_put32(segment + AT_IDENTIFIER, cookie.sequence);
    ss_put16(segment + AT_CHECKSUM, ss_checksum(sum + cookie.sequence));
}

static bool write_blank6(GByteArray *segment, const char *args, uint16_t port, GError **error) {
    bool written = write_blank(segment, args, port, error);
    segment->data[AT_TYPE] = ICMP6_ECHO_REQUEST;
    return written;
}

// Unlike ICMP's, this checksum covers a pseudo-header.
static void fill6(uint8_t *segment, ss_probe probe, ss_cookie cookie, uint64_t sum,
                  uint64_t pseudo_sum) {
    fill(segment, probe, cookie, sum + pseudo_sum, 0);
}

static bool carries_cookie(const ss_cookie_jar *jar, const uint8_t *segment, uint32_t target) {
    return ss_get32(segment + AT_IDENTIFIER) ==
           ss_cookie_of(jar, (ss_probe){target, 0}, 0).sequence;
}

static bool read_reply(const ss_cookie_jar *jar, const uint8_t *segment, size_t size,
                       ss_reply *reply) {
    if (size < AT_DATA ||
        segment[AT_TYPE] != (reply->is_ipv6 ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY) ||
        !carries_cookie(jar, segment, reply->target)) {
        return false;
    }
    reply->kind = SS_REPLY_ECHO;
    reply->success = true;
    reply->icmp_type = segment[AT_TYPE];
    reply->icmp_code = segment[AT_CODE];
    reply->icmp_rest = ss_get32(segment + AT_IDENTIFIER);
    reply->data = segment + AT_IDENTIFIER;
    reply->data_size = (uint16_t)(size - AT_IDENTIFIER);
    return true;
}

static bool read_quote(const ss_cookie_jar *jar, const uint8_t *quote, ss_reply *reply) {
    return quote[AT_TYPE] == (reply->is_ipv6 ? ICMP6_ECHO_REQUEST : ICMP_ECHO) &&
           carries_cookie(jar, quote, reply->target);
}

static char *describe(char *out, const uint8_t *segment) {
    out = ss_put_decimal(out, "icmp { type: ", segment[AT_TYPE]);
    out = ss_put_decimal(out, " | code: ", segment[AT_CODE]);
    out = ss_put_checksum(out, ss_get16(segment + AT_CHECKSUM));
    out = ss_put_decimal(out, " | id: ", ss_get16(segment + AT_IDENTIFIER));
    return ss_put_decimal(out, " | seq: ", ss_get16(segment + AT_SEQUENCE));
}

static const ss_probe_module ICMP6_ECHO_MODULE = {
    .protocol = IPPROTO_ICMPV6,
    .capture_filters[SS_V6] = "icmp6",
    .write_blank = write_blank6,
    .fill = fill6,
    .read_reply = read_reply,
    .read_quote = read_quote,
    .describe = describe,
};

const ss_probe_module ss_icmp_echo_module = {
    .protocol = IPPROTO_ICMP,
    .for_ipv6 = &ICMP6_ECHO_MODULE,
    .capture_filters[SS_V4] = "icmp",
    .snap_length = 160,
    .write_blank = write_blank,
    .fill = fill,
    .read_reply = read_reply,
    .read_quote = read_quote,
    .describe = describe,
};
