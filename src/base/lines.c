#include "smartscan/base/input.h"

#include <string.h>

// Four times the rows of a spreadsheet, which may all be saved.
enum { BLANK_LINE_LIMIT = 1 << 22 };

typedef struct {
    ss_line_handler *handler;
    void *context;
    GString *pending;
    uint64_t number, blank_run;
    bool after_return;
} line_splitter;

static bool end_line(line_splitter *splitter, GError **error) {
    char *line = splitter->pending->str;
    bool marked = *line & 0x80; // spares most lines the comparisons
    if (marked && (g_str_has_prefix(line, "\xff\xfe") || g_str_has_prefix(line, "\xfe\xff"))) {
        return ss_fail(error, "the file is UTF-16; save it as UTF-8");
    }
    if (strlen(line) != splitter->pending->len) {
        return ss_fail(error, SS_NOT_TEXT);
    }
    // Files joined with cat have a mark at each joint.
    line += marked && g_str_has_prefix(line, SS_UTF8_MARK) ? sizeof SS_UTF8_MARK - 1 : 0;
    bool is_blank = (uint8_t)*line <= ' ' && !line[strspn(line, " \t")];
    splitter->blank_run = is_blank ? splitter->blank_run + 1 : 0;
    if (splitter->blank_run > BLANK_LINE_LIMIT) {
        return ss_fail(error, "more than %d blank lines in a row", BLANK_LINE_LIMIT);
    }
    if (!splitter->handler(splitter->context, line, splitter->number, error)) {
        return false;
    }
    splitter->number++;
    g_string_truncate(splitter->pending, 0);
    return true;
}

static const char *find_byte(const char *at, const char *end, char byte) {
    const char *found = memchr(at, byte, (size_t)(end - at));
    return found ? found : end;
}

// Lines end with LF, CRLF or CR.
static bool split_lines(line_splitter *splitter, const char *at, const char *end, GError **error) {
    const char *next_feed = find_byte(at, end, '\n');
    while (at < end) {
        at += splitter->after_return && *at == '\n';
        next_feed = next_feed < at ? find_byte(at, end, '\n') : next_feed;
        const char *stop = find_byte(at, next_feed, '\r');
        g_string_append_len(splitter->pending, at, stop - at);
        if (splitter->pending->len > SS_LINE_LIMIT) {
            return ss_fail(error, "the line is longer than %d MiB", SS_LINE_LIMIT >> 20);
        }
        splitter->after_return = stop < end && *stop == '\r';
        if (stop == end) {
            break;
        }
        if (!end_line(splitter, error)) {
            return false;
        }
        at = stop + 1;
    }
    return true;
}

bool ss_read_lines(const char *path, ss_line_handler *handler, void *context, ss_digest *digest,
                   GError **error) {
    g_autoptr(ss_input) input = ss_input_open(path, digest, error);
    if (!input) {
        return false;
    }
    line_splitter splitter = {handler, context, g_string_new(NULL), .number = 1};
    const void *bytes;
    size_t size;
    bool ok;
    do {
        ok = ss_input_read(input, &bytes, &size, error) &&
             split_lines(&splitter, bytes, (const char *)bytes + size, error);
    } while (ok && size);
    ok = ok && (!splitter.pending->len || end_line(&splitter, error));
    if (!ok) {
        g_prefix_error(error, "%s:%" G_GUINT64_FORMAT ": ", path, splitter.number);
    }
    g_string_free(splitter.pending, TRUE);
    return ok;
}
