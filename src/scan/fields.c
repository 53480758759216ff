#include "smartscan/scan/fields.h"

#include "smartscan/base/address.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <stdio.h>
#include <time.h>

enum {
    SADDR,
    SADDR_RAW,
    DADDR,
    DADDR_RAW,
    IPID,
    TTL,
    SPORT,
    DPORT,
    SEQNUM,
    ACKNUM,
    WINDOW,
    MSS,
    WSCALE,
    SACK,
    TS_VAL,
    TS_ECR,
    CLASSIFICATION,
    SUCCESS,
    ICMP_RESPONDER,
    ICMP_TYPE,
    ICMP_CODE,
    UNREACH_REASON,
    UDP_CLASSIFICATION,
    UDP_SIZE,
    UDP_DATA,
    SENDER,
    ECHO_TYPE,
    ECHO_CODE,
    ECHO_ID,
    ECHO_SEQUENCE,
    ECHO_CLASSIFICATION,
    ECHO_DATA,
    REPEAT,
    COOLDOWN,
    TIME_TEXT,
    TIME_SECONDS,
    TIME_MICROS,
    CONTROL,
    ANSWERS_ALL,
};

// clang-format off
#define IP_FIELDS \
    {"saddr_raw", SS_INTEGER, "the reply's source as a native integer", SADDR_RAW, false}, \
    {"daddr", SS_STRING, "the scanner's address", DADDR, false}, \
    {"daddr_raw", SS_INTEGER, "the scanner's address as a native integer", DADDR_RAW, false}, \
    {"ipid", SS_INTEGER, "the reply's IP identifier", IPID, false}, \
    {"ttl", SS_INTEGER, "the reply's remaining time to live", TTL, false}
#define PORT_FIELDS \
    {"sport", SS_INTEGER, "the port that was probed", SPORT, false}, \
    {"dport", SS_INTEGER, "the scanner's port", DPORT, false}
#define ICMP_ERROR_FIELDS \
    {"icmp_responder", SS_STRING, "who sent the ICMP error", ICMP_RESPONDER, false}, \
    {"icmp_type", SS_INTEGER, "type of the ICMP error", ICMP_TYPE, false}, \
    {"icmp_code", SS_INTEGER, "code of the ICMP error", ICMP_CODE, false}, \
    {"icmp_unreach_str", SS_STRING, "why the target is unreachable", UNREACH_REASON, false}
#define LAST_FIELDS \
    {"repeat", SS_BOOLEAN, "whether the pair had already answered", REPEAT, false}, \
    {"cooldown", SS_BOOLEAN, "whether it came after sending had ended", COOLDOWN, false}, \
    {"timestamp_str", SS_STRING, "when it came, in local time", TIME_TEXT, false}, \
    {"timestamp_ts", SS_INTEGER, "when it came, in seconds since 1970", TIME_SECONDS, false}, \
    {"timestamp_us", SS_INTEGER, "the microseconds past that second", TIME_MICROS, false}, \
    {"control", SS_BOOLEAN, "whether the pair is in the uniform control sample", CONTROL, true}, \
    {"answers_all", SS_BOOLEAN, "whether its /24 or host answers for everything", ANSWERS_ALL, true}
// clang-format on

static const ss_field TCP_FIELDS[] = {
    {"saddr", SS_STRING, "the address that was probed", SADDR, false},
    IP_FIELDS,
    PORT_FIELDS,
    {"seqnum", SS_INTEGER, "TCP sequence number", SEQNUM, false},
    {"acknum", SS_INTEGER, "TCP acknowledgement number", ACKNUM, false},
    {"window", SS_INTEGER, "TCP window", WINDOW, false},
    {"tcpopt_mss", SS_INTEGER, "maximum segment size", MSS, false},
    {"tcpopt_wscale", SS_INTEGER, "window scale, as a multiplier", WSCALE, false},
    {"tcpopt_sack_perm", SS_INTEGER, "1 if selective acknowledgements are allowed", SACK, false},
    {"tcpopt_ts_val", SS_INTEGER, "TCP timestamp", TS_VAL, false},
    {"tcpopt_ts_ecr", SS_INTEGER, "TCP timestamp echo", TS_ECR, false},
    {"classification", SS_STRING, "the kind of reply", CLASSIFICATION, false},
    {"success", SS_BOOLEAN, "whether the reply shows a responder", SUCCESS, false},
    ICMP_ERROR_FIELDS,
    LAST_FIELDS,
    {0},
};

static const ss_field UDP_FIELDS[] = {
    {"saddr", SS_STRING, "the address that was probed", SADDR, false},
    IP_FIELDS,
    {"classification", SS_STRING, "the kind of reply", UDP_CLASSIFICATION, false},
    {"success", SS_BOOLEAN, "whether the reply shows a responder", SUCCESS, false},
    PORT_FIELDS,
    {"udp_pkt_size", SS_INTEGER, "size of the UDP header and payload", UDP_SIZE, false},
    {"data", SS_BINARY, "the payload", UDP_DATA, false},
    ICMP_ERROR_FIELDS,
    LAST_FIELDS,
    {0},
};

static const ss_field ECHO_FIELDS[] = {
    {"saddr", SS_STRING, "who answered: the target, or on an error its sender", SENDER, false},
    IP_FIELDS,
    {"type", SS_INTEGER, "ICMP type", ECHO_TYPE, false},
    {"code", SS_INTEGER, "ICMP code", ECHO_CODE, false},
    {"icmp_id", SS_INTEGER, "ICMP identifier", ECHO_ID, false},
    {"seq", SS_INTEGER, "ICMP sequence number", ECHO_SEQUENCE, false},
    {"classification", SS_STRING, "the kind of reply", ECHO_CLASSIFICATION, false},
    {"success", SS_BOOLEAN, "whether the reply shows a responder", SUCCESS, false},
    {"data", SS_BINARY, "the ICMP message from its identifier on", ECHO_DATA, false},
    LAST_FIELDS,
    {0},
};

const ss_field *ss_fields_of(const char *probe_module) {
    if (g_strcmp0(probe_module, "udp") == 0) {
        return UDP_FIELDS;
    }
    return g_strcmp0(probe_module, "icmp_echoscan") == 0 ? ECHO_FIELDS : TCP_FIELDS;
}

const ss_field *ss_field_named(const ss_field *fields, const char *name, GError **error) {
    g_autofree char *spelling = g_strdelimit(g_strdup(name), "-", '_');
    for (const ss_field *field = fields; field->name; field++) {
        if (g_str_equal(field->name, spelling)) {
            return field;
        }
    }
    ss_fail(error, "there is no output field '%s'; see --list-output-fields", name);
    return NULL;
}

// RFC 792 and RFC 1812, section 5.2.7.1.
static const char *unreachable_reason(uint8_t code) {
    static const char *const REASONS[] = {
        "network unreachable",       "host unreachable",
        "protocol unreachable",      "port unreachable",
        "fragments required",        "source route failed",
        "network unknown",           "host unknown",
        "source host isolated",      "network admin. prohibited",
        "host admin. prohibited",    "network unreachable TOS",
        "host unreachable TOS",      "communication admin. prohibited",
        "host precedence violation", "precedence cutoff"};
    return code < G_N_ELEMENTS(REASONS) ? REASONS[code] : "unknown";
}

// RFC 4443, section 3.1.
static const char *unreachable_reason6(uint8_t code) {
    static const char *const REASONS[] = {"no route to destination",
                                          "communication admin. prohibited",
                                          "beyond scope of source address",
                                          "address unreachable",
                                          "port unreachable",
                                          "source address failed policy",
                                          "reject route"};
    return code < G_N_ELEMENTS(REASONS) ? REASONS[code] : "unknown";
}

static const char *echo_classification6(uint8_t type) {
    switch (type) {
    case ICMP6_DST_UNREACH:
        return "unreach";
    case ICMP6_PACKET_TOO_BIG:
        return "toobig";
    case ICMP6_TIME_EXCEEDED:
        return "timxceed";
    case ICMP6_PARAM_PROB:
        return "paramprob";
    default:
        return "echoreply";
    }
}

static const char *echo_classification(uint8_t type) {
    switch (type) {
    case ICMP_ECHOREPLY:
        return "echoreply";
    case ICMP_DEST_UNREACH:
        return "unreach";
    case ICMP_SOURCE_QUENCH:
        return "sourcequench";
    case ICMP_REDIRECT:
        return "redirect";
    default:
        return "timxceed"; // the wire accepts no other error
    }
}

static void format_time(int64_t time_us, char *text) {
    time_t seconds = (time_t)(time_us / G_USEC_PER_SEC);
    struct tm local;
    localtime_r(&seconds, &local);
    size_t length = strftime(text, SS_VALUE_TEXT, "%Y-%m-%dT%H:%M:%S.", &local);
    length += (size_t)g_snprintf(text + length, 4, "%03d", (int)(time_us / 1000 % 1000));
    text[length + strftime(text + length, SS_VALUE_TEXT - length, "%z", &local)] = '\0';
}

static void set_number(ss_value *value, bool known, int64_t number) {
    value->null = !known || number == SS_ABSENT;
    value->number = value->null ? 0 : (uint64_t)number;
}

static void set_address(ss_value *value, bool known, bool ipv6, uint32_t address,
                        ss_ipv6 address6) {
    value->null = !known;
    if (ipv6) {
        ss_ipv6_format(value->text, address6);
    } else {
        ss_address_format(value->text, address);
    }
}

static void set_text(ss_value *value, bool known, const char *text) {
    value->null = !known;
    g_strlcpy(value->text, text, SS_VALUE_TEXT);
}

static void set_data(ss_value *value, bool known, const ss_reply *reply) {
    set_number(value, known, reply->data_size);
    value->bytes = reply->data;
}

void ss_field_read(const ss_field *field, const ss_row *row, ss_value *value) {
    static const char *const KINDS[] = {[SS_REPLY_SYNACK] = "synack",
                                        [SS_REPLY_RST] = "rst",
                                        [SS_REPLY_ICMP] = "icmp",
                                        [SS_REPLY_UDP] = "udp",
                                        [SS_REPLY_ECHO] = "echoreply"};
    const ss_reply *reply = &row->reply;
    bool packet = reply->time_us != 0; // a replay has none
    bool icmp = reply->kind == SS_REPLY_ICMP;
    bool ipv6 = reply->is_ipv6;
    bool direct = packet && !icmp;
    switch (field->id) {
    case SADDR:
        set_address(value, true, ipv6, reply->target, reply->target6);
        break;
    case SADDR_RAW:
        set_number(value, !ipv6, g_htonl(reply->source));
        break;
    case DADDR:
        set_address(value, packet, ipv6, reply->destination, reply->destination6);
        break;
    case DADDR_RAW:
        set_number(value, packet && !ipv6, g_htonl(reply->destination));
        break;
    case IPID:
        set_number(value, packet && !ipv6, reply->ip_id);
        break;
    case TTL:
        set_number(value, packet, reply->ttl);
        break;
    case SPORT:
        set_number(value, !icmp, reply->target_port);
        break;
    case DPORT:
        set_number(value, direct, reply->destination_port);
        break;
    case SEQNUM:
        set_number(value, direct, reply->sequence);
        break;
    case ACKNUM:
        set_number(value, direct, reply->acknowledgement);
        break;
    case WINDOW:
        set_number(value, direct, reply->window);
        break;
    case MSS:
        set_number(value, direct, reply->mss);
        break;
    case WSCALE:
        set_number(value, direct, reply->window_scale);
        break;
    case SACK:
        set_number(value, direct, reply->sack_permitted);
        break;
    case TS_VAL:
        set_number(value, direct, reply->timestamp_value);
        break;
    case TS_ECR:
        set_number(value, direct, reply->timestamp_echo);
        break;
    case CLASSIFICATION:
        set_text(value, true, KINDS[reply->kind]);
        break;
    case SUCCESS:
        set_number(value, true, reply->success);
        break;
    case ICMP_RESPONDER:
        set_address(value, icmp, ipv6, reply->source, reply->source6);
        break;
    case ICMP_TYPE:
        set_number(value, icmp, reply->icmp_type);
        break;
    case ICMP_CODE:
        set_number(value, icmp, reply->icmp_code);
        break;
    case UNREACH_REASON:
        set_text(value, icmp && reply->icmp_type == (ipv6 ? ICMP6_DST_UNREACH : ICMP_DEST_UNREACH),
                 (ipv6 ? unreachable_reason6 : unreachable_reason)(reply->icmp_code));
        break;
    case UDP_CLASSIFICATION:
        set_text(value, true, icmp ? "icmp" : "udp");
        break;
    case UDP_SIZE:
        set_number(value, direct, reply->udp_size);
        break;
    case UDP_DATA:
        set_data(value, direct, reply);
        break;
    case SENDER:
        set_address(value, true, ipv6, icmp ? reply->source : reply->target,
                    icmp ? reply->source6 : reply->target6);
        break;
    case ECHO_TYPE:
        set_number(value, packet, reply->icmp_type);
        break;
    case ECHO_CODE:
        set_number(value, packet, reply->icmp_code);
        break;
    case ECHO_ID:
        set_number(value, packet, reply->icmp_rest >> 16);
        break;
    case ECHO_SEQUENCE:
        set_number(value, packet, reply->icmp_rest & UINT16_MAX);
        break;
    case ECHO_CLASSIFICATION:
        set_text(value, true,
                 (ipv6 ? echo_classification6 : echo_classification)(reply->icmp_type));
        break;
    case ECHO_DATA:
        set_data(value, packet, reply);
        break;
    case REPEAT:
        set_number(value, true, row->repeat);
        break;
    case COOLDOWN:
        set_number(value, true, row->cooldown);
        break;
    case TIME_TEXT:
        value->null = !packet;
        format_time(reply->time_us, value->text);
        break;
    case TIME_SECONDS:
        set_number(value, packet, reply->time_us / G_USEC_PER_SEC);
        break;
    case TIME_MICROS:
        set_number(value, packet, reply->time_us % G_USEC_PER_SEC);
        break;
    case CONTROL:
        set_number(value, true, row->control);
        break;
    default:
        set_number(value, true, row->answers_all);
        break;
    }
}
