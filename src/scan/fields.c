#include "smartscan/scan/fields.h"

#include "smartscan/base/address.h"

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
    ICMP_UNREACH,
    REPEAT,
    COOLDOWN,
    TIME_TEXT,
    TIME_SECONDS,
    TIME_MICROS,
    CONTROL,
    ANSWERS_ALL,
};

static const ss_field FIELDS[] = {
    {"saddr", SS_STRING, "the address that was probed", SADDR, false},
    {"saddr_raw", SS_INTEGER, "the reply's source, its bytes read as a native integer", SADDR_RAW,
     false},
    {"daddr", SS_STRING, "the scanner's address", DADDR, false},
    {"daddr_raw", SS_INTEGER, "the scanner's address as a native integer", DADDR_RAW, false},
    {"ipid", SS_INTEGER, "the reply's IP identifier", IPID, false},
    {"ttl", SS_INTEGER, "the reply's remaining time to live", TTL, false},
    {"sport", SS_INTEGER, "the port that was probed", SPORT, false},
    {"dport", SS_INTEGER, "the scanner's port", DPORT, false},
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
    {"icmp_responder", SS_STRING, "who sent the ICMP error", ICMP_RESPONDER, false},
    {"icmp_type", SS_INTEGER, "type of the ICMP error", ICMP_TYPE, false},
    {"icmp_code", SS_INTEGER, "code of the ICMP error", ICMP_CODE, false},
    {"icmp_unreach_str", SS_STRING, "why the target is unreachable", ICMP_UNREACH, false},
    {"repeat", SS_BOOLEAN, "whether the pair had already answered", REPEAT, false},
    {"cooldown", SS_BOOLEAN, "whether it came after sending had ended", COOLDOWN, false},
    {"timestamp_str", SS_STRING, "when it came, in local time", TIME_TEXT, false},
    {"timestamp_ts", SS_INTEGER, "when it came, in seconds since 1970", TIME_SECONDS, false},
    {"timestamp_us", SS_INTEGER, "the microseconds past that second", TIME_MICROS, false},
    {"control", SS_BOOLEAN, "whether the pair is in the uniform control sample", CONTROL, true},
    {"answers_all", SS_BOOLEAN, "whether its /24 or host answers for everything", ANSWERS_ALL,
     true},
    {0},
};

const ss_field *ss_fields_of(const char *probe_module G_GNUC_UNUSED) {
    return FIELDS;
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

static void set_address(ss_value *value, bool known, uint32_t address) {
    value->null = !known;
    ss_address_format(value->text, address);
}

static void set_text(ss_value *value, bool known, const char *text) {
    value->null = !known;
    g_strlcpy(value->text, text, SS_VALUE_TEXT);
}

void ss_field_read(const ss_field *field, const ss_row *row, ss_value *value) {
    static const char *const KINDS[] = {
        [SS_REPLY_SYNACK] = "synack", [SS_REPLY_RST] = "rst", [SS_REPLY_ICMP] = "icmp"};
    const ss_reply *reply = &row->reply;
    bool packet = reply->time_us != 0; // a replay has none
    bool icmp = reply->kind == SS_REPLY_ICMP;
    bool tcp = packet && !icmp;
    switch (field->id) {
    case SADDR:
        set_address(value, true, reply->target);
        break;
    case SADDR_RAW:
        set_number(value, true, g_htonl(reply->source));
        break;
    case DADDR:
        set_address(value, packet, reply->destination);
        break;
    case DADDR_RAW:
        set_number(value, packet, g_htonl(reply->destination));
        break;
    case IPID:
        set_number(value, packet, reply->ip_id);
        break;
    case TTL:
        set_number(value, packet, reply->ttl);
        break;
    case SPORT:
        set_number(value, !icmp, reply->target_port);
        break;
    case DPORT:
        set_number(value, tcp, reply->destination_port);
        break;
    case SEQNUM:
        set_number(value, tcp, reply->sequence);
        break;
    case ACKNUM:
        set_number(value, tcp, reply->acknowledgement);
        break;
    case WINDOW:
        set_number(value, tcp, reply->window);
        break;
    case MSS:
        set_number(value, tcp, reply->mss);
        break;
    case WSCALE:
        set_number(value, tcp, reply->window_scale);
        break;
    case SACK:
        set_number(value, tcp, reply->sack_permitted);
        break;
    case TS_VAL:
        set_number(value, tcp, reply->timestamp_value);
        break;
    case TS_ECR:
        set_number(value, tcp, reply->timestamp_echo);
        break;
    case CLASSIFICATION:
        set_text(value, true, KINDS[reply->kind]);
        break;
    case SUCCESS:
        set_number(value, true, reply->success);
        break;
    case ICMP_RESPONDER:
        set_address(value, icmp, reply->source);
        break;
    case ICMP_TYPE:
        set_number(value, icmp, reply->icmp_type);
        break;
    case ICMP_CODE:
        set_number(value, icmp, reply->icmp_code);
        break;
    case ICMP_UNREACH:
        set_text(value, icmp && reply->icmp_type == 3, unreachable_reason(reply->icmp_code));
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
