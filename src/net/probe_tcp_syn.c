#include "bytes.h"
#include "probe_module.h"
#include "text.h"

#include <netinet/tcp.h>

enum {
    AT_SOURCE_PORT = 0,
    AT_DESTINATION_PORT = 2,
    AT_SEQUENCE = 4,
    AT_ACKNOWLEDGEMENT = 8,
    AT_HEADER_WORDS = 12,
    AT_FLAGS = 13,
    AT_WINDOW = 14,
    AT_CHECKSUM = 16,
    AT_OPTIONS = 20,
};

#define MSS TCPOPT_MAXSEG, TCPOLEN_MAXSEG, 1460 >> 8, 1460 & 0xff
#define SCALE(shift) TCPOPT_NOP, TCPOPT_WINDOW, TCPOLEN_WINDOW, shift
#define SACK TCPOPT_SACK_PERMITTED, TCPOLEN_SACK_PERMITTED
#define TIMESTAMP TCPOPT_TIMESTAMP, TCPOLEN_TIMESTAMP, 0, 0, 0, 1, 0, 0, 0, 0

// ZMap's sets of options, the default first. Some hosts and middleboxes ignore a SYN with none.
static const struct {
    const char *name;
    guint size;
    uint8_t options[24];
} LAYOUTS[] = {
    {"windows", 12, {MSS, SCALE(8), TCPOPT_NOP, TCPOPT_NOP, SACK}},
    {"smallest-probes", 4, {MSS}},
    {"linux", 20, {MSS, SACK, TIMESTAMP, SCALE(7)}},
    {"bsd", 24, {MSS, SCALE(6), TCPOPT_NOP, TCPOPT_NOP, TIMESTAMP, SACK}},
};

static bool write_blank(GByteArray *segment, const char *args, uint16_t port G_GNUC_UNUSED,
                        GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(LAYOUTS); i++) {
        if (!args || g_str_equal(args, LAYOUTS[i].name)) {
            uint8_t header[AT_OPTIONS] = {[AT_FLAGS] = TH_SYN, [AT_WINDOW] = 0xff, 0xff};
            header[AT_HEADER_WORDS] = (uint8_t)((AT_OPTIONS + LAYOUTS[i].size) / 4 << 4);
            g_byte_array_append(segment, header, sizeof header);
            g_byte_array_append(segment, LAYOUTS[i].options, LAYOUTS[i].size);
            return true;
        }
    }
    return ss_fail(error,
                   "for tcp_synscan, --probe-args takes windows, smallest-probes, linux or bsd");
}

static void fill(uint8_t *segment, ss_probe probe, ss_cookie cookie, uint64_t sum,
                 uint64_t pseudo_sum) {
    ss_put16(segment + AT_SOURCE_PORT, cookie.source_port);
    ss_put16(segment + AT_DESTINATION_PORT, probe.port);
    ss_put32(segment + AT_SEQUENCE, cookie.sequence);
    ss_put16(segment + AT_CHECKSUM,
             ss_checksum(sum + pseudo_sum + cookie.source_port + probe.port + cookie.sequence));
}

static void read_option(const uint8_t *option, ss_reply *reply) {
    uint8_t kind = option[0];
    uint8_t size = option[1];
    if (kind == TCPOPT_MAXSEG && size == TCPOLEN_MAXSEG) {
        reply->mss = ss_get16(option + 2);
    } else if (kind == TCPOPT_WINDOW && size == TCPOLEN_WINDOW) {
        reply->window_scale = 1 << MIN(option[2], TCP_MAX_WINSHIFT);
    } else if (kind == TCPOPT_SACK_PERMITTED && size == TCPOLEN_SACK_PERMITTED) {
        reply->sack_permitted = 1;
    } else if (kind == TCPOPT_TIMESTAMP && size == TCPOLEN_TIMESTAMP) {
        reply->timestamp_value = ss_get32(option + 2);
        reply->timestamp_echo = ss_get32(option + 6);
    }
}

// A malformed option ends the list, but the reply still counts.
static void read_options(const uint8_t *segment, size_t header_size, ss_reply *reply) {
    size_t at = AT_OPTIONS;
    while (at + 2 <= header_size && segment[at] != TCPOPT_EOL) {
        if (segment[at] == TCPOPT_NOP) {
            at++;
            continue;
        }
        size_t size = segment[at + 1];
        if (size < 2 || at + size > header_size) {
            return;
        }
        read_option(segment + at, reply);
        at += size;
    }
}

static bool read_reply(const ss_cookie_jar *jar, const uint8_t *segment, size_t size,
                       ss_reply *reply) {
    if (size < AT_OPTIONS) {
        return false;
    }
    bool reset = segment[AT_FLAGS] & TH_RST;
    if (!reset && (segment[AT_FLAGS] & (TH_SYN | TH_ACK)) != (TH_SYN | TH_ACK)) {
        return false;
    }
    reply->source_port = ss_get16(segment + AT_SOURCE_PORT);
    reply->destination_port = ss_get16(segment + AT_DESTINATION_PORT);
    reply->acknowledgement = ss_get32(segment + AT_ACKNOWLEDGEMENT);
    ss_probe probe = {reply->target, reply->source_port};
    // Some stacks reset without counting the SYN.
    ss_echo echo = {reply->destination_port, reply->acknowledgement - !reset, .slack = reset};
    if (!ss_cookie_trace(jar, &probe, echo)) {
        return false;
    }
    reply->target_port = probe.port;
    reply->kind = reset ? SS_REPLY_RST : SS_REPLY_SYNACK;
    reply->success = !reset;
    reply->sequence = ss_get32(segment + AT_SEQUENCE);
    reply->window = ss_get16(segment + AT_WINDOW);
    read_options(segment, MIN(size, (size_t)(segment[AT_HEADER_WORDS] >> 4) * 4), reply);
    return true;
}

static bool read_quote(const ss_cookie_jar *jar, const uint8_t *quote, ss_reply *reply) {
    reply->target_port = ss_get16(quote + AT_DESTINATION_PORT);
    ss_echo echo = {ss_get16(quote + AT_SOURCE_PORT), ss_get32(quote + AT_SEQUENCE), .slack = 0};
    return ss_cookie_matches(jar, (ss_probe){reply->target, reply->target_port}, echo);
}

static char *describe(char *out, const uint8_t *segment) {
    out = ss_put_decimal(out, "tcp { source: ", ss_get16(segment + AT_SOURCE_PORT));
    out = ss_put_decimal(out, " | dest: ", ss_get16(segment + AT_DESTINATION_PORT));
    out = ss_put_decimal(out, " | seq: ", ss_get32(segment + AT_SEQUENCE));
    return ss_put_checksum(out, ss_get16(segment + AT_CHECKSUM));
}

const ss_probe_module ss_tcp_syn_module = {
    .protocol = IPPROTO_TCP,
    // libpcap's tcp[] reaches only into IPv4.
    .capture_filters = {"tcp[tcpflags] & tcp-rst != 0 or "
                        "tcp[tcpflags] & (tcp-syn|tcp-ack) == (tcp-syn|tcp-ack)",
                        "tcp and (ip6[53] & tcp-rst != 0 or "
                        "ip6[53] & (tcp-syn|tcp-ack) == (tcp-syn|tcp-ack))"},
    .snap_length = 160, // Ethernet, a VLAN tag, and the longest IP and TCP headers
    .write_blank = write_blank,
    .fill = fill,
    .read_reply = read_reply,
    .read_quote = read_quote,
    .describe = describe,
};
