// Events as the lines of `bgpdump -m`.
#include "records.h"
#include "smartscan/base/address.h"

enum {
    FLUSH_SIZE = 1 << 16,
    // No byte of the attributes takes more than four characters.
    LINE_LIMIT = 4 * ATTRIBUTES_LIMIT + 1024,
};

// Text that is in the buffer, and can be repeated for the next prefix of the same list.
typedef struct {
    const char *start;
    size_t size;
} phrase;

// The digits of a number below 2^16, so that they are written with one copy.
typedef struct {
    char text[7];
    uint8_t size;
} numeral;

typedef struct {
    ss_output_file *out;
    char *end;
    phrase head, tail; // before and after the prefix; `head.start` is NULL after a flush
    numeral numerals[UINT16_MAX + 1];
    char buffer[FLUSH_SIZE + LINE_LIMIT];
} line_writer;

static inline char *put_text(char *out, const char *text) {
    return mempcpy(out, text, strlen(text));
}

static inline char *put_number(const line_writer *writer, char *out, uint32_t number, char after) {
    if (number <= UINT16_MAX) {
        const numeral *digits = &writer->numerals[number];
        memcpy(out, digits, sizeof *digits);
        out += digits->size;
    } else {
        out = ss_decimal_format(out, number);
    }
    *out = after;
    return out + 1;
}

// Unlike RFC 5952, bgpdump also shortens a single group of zeros.
static char *put_ipv6(char *out, ss_ipv6 address) {
    char *end = ss_ipv6_format(out, address);
    if (strstr(out, "::")) {
        return end;
    }
    char *zero = strstr(out, ":0:");
    if (out[0] == '0') {
        out[0] = ':';
    } else if (zero) {
        memmove(zero + 1, zero + 2, (size_t)(end-- - zero) - 2);
    } else if (g_str_has_suffix(out, ":0")) {
        end[-1] = ':';
    }
    return end;
}

static inline char *put_ipv4(const line_writer *writer, char *out, uint32_t address, char after) {
    out = put_number(writer, out, address >> 24, '.');
    out = put_number(writer, out, address >> 16 & 255, '.');
    out = put_number(writer, out, address >> 8 & 255, '.');
    return put_number(writer, out, address & 255, after);
}

static inline char *put_address(const line_writer *writer, char *out, const ss_bgp_prefix *address,
                                char after) {
    if (!address->is_ipv6) {
        return put_ipv4(writer, out, (uint32_t)address->address, after);
    }
    out = put_ipv6(out, address->address);
    *out = after;
    return out + 1;
}

static char *put_path(const line_writer *writer, char *out, const ss_as_path *path) {
    static const struct {
        char open, between, close;
    } MARKS[] = {[SS_AS_SET] = {'{', ',', '}'},
                 [SS_AS_SEQUENCE] = {0, ' ', 0},
                 [SS_CONFED_SEQUENCE] = {'(', ' ', ')'},
                 [SS_CONFED_SET] = {'[', ',', ']'}};
    for (uint32_t i = 0; i < path->count; i++) {
        ss_path_segment segment = path->segments[i];
        if (MARKS[segment.kind].open) {
            *out++ = MARKS[segment.kind].open;
        }
        for (uint32_t j = 0; j < segment.count; j++) {
            out = put_number(writer, out, segment.numbers[j], MARKS[segment.kind].between);
        }
        if (MARKS[segment.kind].close) {
            out[-1] = MARKS[segment.kind].close;
            *out++ = ' ';
        }
    }
    return out - (path->count != 0);
}

static char *put_communities(const line_writer *writer, char *out, cursor communities) {
    static const char *const WELL_KNOWN[] = {"no-export ", "no-advertise ", "local-AS "};
    const uint32_t first_well_known = 0xffffff01;
    bool any = bytes_left(&communities);
    while (bytes_left(&communities)) {
        uint32_t community = take_number(&communities, 4);
        if (community - first_well_known < G_N_ELEMENTS(WELL_KNOWN)) {
            out = put_text(out, WELL_KNOWN[community - first_well_known]);
        } else {
            out = put_number(writer, out, community >> 16, ':');
            out = put_number(writer, out, community & UINT16_MAX, ' ');
        }
    }
    return out - any;
}

static char *put_attributes(const line_writer *writer, char *out, const ss_mrt_event *event) {
    const route_attributes *attributes = &event->details->attributes;
    out = put_path(writer, out, event->path);
    out = attributes->origin == 0   ? put_text(out, "|IGP|")
          : attributes->origin == 1 ? put_text(out, "|EGP|")
                                    : put_text(out, "|INCOMPLETE|");
    out = put_address(writer, out, &event->details->next_hop, '|');
    out = put_number(writer, out, attributes->local_preference, '|');
    out = put_number(writer, out, attributes->metric, '|');
    out = put_communities(writer, out, attributes->communities);
    out = attributes->atomic_aggregate ? put_text(out, "|AG|") : put_text(out, "|NAG|");
    if (attributes->has_aggregator) {
        out = put_number(writer, out, attributes->aggregator_as, ' ');
        return put_ipv4(writer, out, attributes->aggregator_address, '|');
    }
    return put_text(out, "|");
}

static char *put_head(const line_writer *writer, char *out, const ss_mrt_event *event) {
    const struct ss_mrt_details *details = event->details;
    out = details->type == BGP4MP       ? put_text(out, "BGP4MP")
          : details->type == BGP4MP_ET  ? put_text(out, "BGP4MP_ET")
          : details->type < TABLE_DUMP  ? put_text(out, "BGP")
          : details->type == TABLE_DUMP ? put_text(out, "TABLE_DUMP")
                                        : put_text(out, "TABLE_DUMP2");
    out = details->is_sent ? put_text(out, "_LOCAL") : out;
    out = details->has_path_id ? put_text(out, "_AP|") : put_text(out, "|");
    out = ss_decimal_format(out, event->time);
    if (details->type == BGP4MP_ET) {
        // The leading 1 keeps the zeros, and makes way for the point.
        char *point = out;
        out = ss_decimal_format(out, 1000000 + details->microseconds);
        *point = '.';
    }
    out = event->kind == SS_MRT_STATE   ? put_text(out, "|STATE|")
          : !event->path                ? put_text(out, "|W|")
          : event->kind == SS_MRT_ROUTE ? put_text(out, "|B|")
                                        : put_text(out, "|A|");
    out = put_address(writer, out, &event->peer, '|');
    return put_number(writer, out, event->peer_as, '|');
}

static bool flush(line_writer *writer, GError **error) {
    ss_output_file_write(writer->out, writer->buffer, (size_t)(writer->end - writer->buffer));
    writer->end = writer->buffer;
    writer->head.start = NULL;
    return ss_output_file_flush(writer->out, error);
}

static char *put_phrase(const line_writer *writer, char *out, const ss_mrt_event *event,
                        char *put(const line_writer *, char *, const ss_mrt_event *), phrase *text,
                        bool repeats) {
    if (repeats) {
        return mempcpy(out, text->start, text->size);
    }
    *text = (phrase){out, (size_t)(put(writer, out, event) - out)};
    return out + text->size;
}

static bool write_line(void *context, const ss_mrt_event *event, GError **error) {
    line_writer *writer = context;
    bool repeats = event->same_path && writer->head.start;
    char *out = put_phrase(writer, writer->end, event, put_head, &writer->head, repeats);
    if (event->kind == SS_MRT_STATE) {
        out = put_number(writer, out, event->old_state, '|');
        out = put_number(writer, out, event->new_state, '|');
    } else {
        out = put_address(writer, out, &event->prefix, '/');
        out = put_number(writer, out, event->prefix.length, '|');
        out = event->details->has_path_id ? put_number(writer, out, event->path_id, '|') : out;
    }
    if (event->path) {
        out = put_phrase(writer, out, event, put_attributes, &writer->tail, repeats);
        out++;
    }
    out[-1] = '\n';
    writer->end = out;
    return out < writer->buffer + FLUSH_SIZE || flush(writer, error);
}

bool ss_mrt_dump(char **paths, const ss_mrt_options *options, ss_output_file *out, GError **error) {
    g_autofree line_writer *writer = g_new0(line_writer, 1);
    writer->out = out;
    writer->end = writer->buffer;
    for (uint32_t number = 0; number <= UINT16_MAX; number++) {
        numeral *digits = &writer->numerals[number];
        digits->size = (uint8_t)(ss_decimal_format(digits->text, number) - digits->text);
    }
    bool ok = ss_mrt_read(paths, options, write_line, writer, error);
    return flush(writer, ok ? error : NULL) && ok;
}
