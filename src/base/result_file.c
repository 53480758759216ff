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

// Rows come in random order, so they join the set in batches.
typedef struct {
    ss_pairset *pairs;
    size_t count;
    ss_pick picks[SS_PREFETCH_PICKS];
} pair_batch;

static void add_batch(pair_batch *batch) {
    ss_pairset_prefetch(batch->pairs, batch->picks, batch->count);
    for (const ss_pick *pick = batch->picks; batch->count; batch->count--, pick++) {
        ss_pairset_add(batch->pairs, pick->block, pick->port, pick->mask);
    }
}

static bool add_target(pair_batch *batch, uint32_t address, uint32_t port, GError **error) {
    const ss_space *space = batch->pairs->space;
    if (port == SS_BARE_ADDRESS && space->port_count > 1) {
        return ss_fail(error, "the file has no port column, and several ports are scanned; "
                              "name its port as PORT=FILE");
    }
    uint32_t index = port == SS_BARE_ADDRESS ? 0 : space->port_indexes[port];
    uint32_t block = index == SS_NONE ? SS_NONE : ss_space_block(space, address);
    if (block != SS_NONE) {
        batch->picks[batch->count++] = (ss_pick){block, index, ss_mask_of(address & 255)};
    }
    if (batch->count == SS_PREFETCH_PICKS) {
        add_batch(batch);
    }
    return true;
}

static bool add_pair(void *context, uint32_t address, uint32_t port, GError **error) {
    return ss_space_is_ipv6(((pair_batch *)context)->pairs->space, address) ||
           add_target(context, address, port, error);
}

static bool add_ipv6_pair(void *context, ss_ipv6 address, uint32_t port, GError **error) {
    const ss_stand_ins *map = ((pair_batch *)context)->pairs->space->stand_ins;
    uint32_t stand_in = map ? ss_stand_in_of(map, address) : 0;
    return !stand_in || add_target(context, stand_in, port, error);
}

bool ss_results_add_for(ss_pairset *pairs, const char *protocol, const char *source,
                        ss_digest *digest, GError **error) {
    pair_batch batch = {.pairs = pairs};
    bool ok =
        ss_results_visit_both(source, protocol, add_pair, add_ipv6_pair, &batch, digest, error);
    add_batch(&batch);
    return ok;
}

bool ss_results_add(ss_pairset *pairs, const char *source, ss_digest *digest, GError **error) {
    return ss_results_add_for(pairs, "tcp", source, digest, error);
}

ss_pairset *ss_results_load(const char *source, const ss_space *space, ss_digest *digest,
                            GError **error) {
    g_autoptr(ss_pairset) pairs = ss_pairset_new(space);
    return ss_results_add(pairs, source, digest, error) ? g_steal_pointer(&pairs) : NULL;
}
