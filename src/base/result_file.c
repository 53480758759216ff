#include "smartscan/base/result_file.h"

#include "results/format.h"

#include <string.h>

#define EXPECTED "expected address,port, a header with saddr, or masscan, nmap or Censys output"

enum { TITLE_LIMIT = 20 };

static const result_format *const FORMATS[] = {&JSON_RESULTS, &XML_RESULTS, &LIST_RESULTS,
                                               &GREPABLE_RESULTS, &CSV_RESULTS};

typedef struct {
    row_sink sink;
    const result_format *format;
    void *reader;
    unsigned title_lines;
} result_file;

static bool choose_format(result_file *file, const char *line) {
    for (size_t i = 0; !file->format && i < G_N_ELEMENTS(FORMATS); i++) {
        if (FORMATS[i]->begins(line)) {
            file->format = FORMATS[i];
            file->reader = FORMATS[i]->open ? FORMATS[i]->open(&file->sink) : &file->sink;
        }
    }
    return file->format;
}

static bool read_line(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    result_file *file = context;
    if (!file->format) {
        if (strchr("#", line[strspn(line, " \t,;|\"")])) {
            return true;
        }
        if (!choose_format(file, line)) {
            return ++file->title_lines <= TITLE_LIMIT || ss_fail(error, EXPECTED);
        }
    }
    return file->format->read_line(file->reader, line, error);
}

static bool finish(const result_file *file, GError **error) {
    if (!file->format) {
        return !file->title_lines || ss_fail(error, "no rows; " EXPECTED);
    }
    if (file->format->finish && !file->format->finish(file->reader, error)) {
        return false;
    }
    return file->sink.has_rows || !*file->sink.other_protocol ||
           ss_fail(error, "its open rows are for %s, and none is for %s", file->sink.other_protocol,
                   file->sink.protocol);
}

const char *ss_results_path(const char *source) {
    size_t digits = strspn(source, "0123456789");
    return digits && source[digits] == '=' ? source + digits + 1 : source;
}

const char *ss_results_protocol(const char *probe_module) {
    return g_strcmp0(probe_module, "udp") == 0             ? "udp"
           : g_strcmp0(probe_module, "icmp_echoscan") == 0 ? "icmp"
                                                           : "tcp";
}

bool ss_results_visit(const char *source, const char *protocol, ss_result_visitor *visit,
                      void *context, ss_digest *digest, GError **error) {
    return ss_results_visit_both(source, protocol, visit, NULL, context, digest, error);
}

bool ss_results_visit_both(const char *source, const char *protocol, ss_result_visitor *visit,
                           ss_result_visitor6 *visit6, void *context, ss_digest *digest,
                           GError **error) {
    const char *path = ss_results_path(source);
    uint64_t port = path == source ? SS_BARE_ADDRESS : g_ascii_strtoull(source, NULL, 10);
    if (path != source && port >= SS_PORT_LIMIT) {
        return ss_fail(error, "%s does not begin with a port from 0 to 65535", source);
    }
    result_file file = {.sink = {protocol, (uint32_t)port, visit, visit6, .context = context}};
    bool ok = ss_read_lines(path, read_line, &file, digest, error);
    if (ok && !(ok = finish(&file, error))) {
        g_prefix_error(error, "%s: ", path);
    }
    if (file.format && file.format->close) {
        file.format->close(file.reader);
    }
    return ok;
}
