#include "smartscan/base/result_file.h"

#include "smartscan/base/address.h"
#include "smartscan/base/ports.h"

#include <csv.h>
#include <string.h>

enum { ADDRESS, PORT, SUCCESS, COLUMN_KINDS, CELL_LIMIT = 64, TITLE_LIMIT = 20 };

static const char *const COLUMN_NAMES[COLUMN_KINDS] = {"saddr", "sport", "success"};

typedef struct {
    ss_pairset *pairs;
    struct csv_parser parser;
    bool in_rows;
    int columns[COLUMN_KINDS];
    int column;
    char cells[COLUMN_KINDS][CELL_LIMIT];
    unsigned title_lines;
} csv_reader;

static void take_cell(void *text, size_t size G_GNUC_UNUSED, void *context) {
    csv_reader *reader = context;
    for (int kind = 0; kind < COLUMN_KINDS; kind++) {
        if (!reader->in_rows && g_ascii_strcasecmp(text, COLUMN_NAMES[kind]) == 0) {
            reader->columns[kind] = reader->column;
        }
        if (reader->columns[kind] == reader->column) {
            g_strlcpy(reader->cells[kind], text, CELL_LIMIT);
        }
    }
    reader->column++;
}

static void split_cells(csv_reader *reader, const char *line) {
    reader->column = 0;
    for (int kind = 0; kind < COLUMN_KINDS; kind++) {
        reader->cells[kind][0] = '\0';
    }
    csv_parse(&reader->parser, line, strlen(line), take_cell, NULL, reader);
    csv_fini(&reader->parser, take_cell, NULL, reader);
}

static bool add_row(csv_reader *reader, GError **error) {
    const ss_space *space = reader->pairs->space;
    const char *success = reader->cells[SUCCESS];
    if (g_str_equal(success, "0") || g_ascii_strcasecmp(success, "false") == 0) {
        return true;
    }
    uint32_t address;
    uint16_t port = space->ports[0];
    if (!ss_address_parse(reader->cells[ADDRESS], &address)) {
        return ss_fail(error, "'%s' is not an IPv4 address", reader->cells[ADDRESS]);
    }
    if (reader->columns[PORT] < 0 && space->port_count > 1) {
        return ss_fail(error, "the file has no port column, and several ports are scanned");
    }
    if (reader->columns[PORT] >= 0 && !ss_port_parse(reader->cells[PORT], &port)) {
        return ss_fail(error, "'%s' is not a port", reader->cells[PORT]);
    }
    uint32_t block = ss_space_block(space, address);
    if (block != SS_NONE && space->port_indexes[port] != SS_NONE) {
        ss_pairset_add(reader->pairs, block, space->port_indexes[port], ss_mask_of(address & 255));
    }
    return true;
}

// The first line with a `saddr` cell is the header; one that starts with an address is a row.
static bool find_layout(csv_reader *reader, const char *line, GError **error) {
    const char *separator = strpbrk(line, ",;\t|");
    csv_set_delim(&reader->parser, separator ? (unsigned char)*separator : ',');
    memset(reader->columns, -1, sizeof reader->columns);
    split_cells(reader, line);
    reader->in_rows = reader->columns[ADDRESS] >= 0;
    if (reader->in_rows) {
        return true;
    }
    reader->columns[ADDRESS] = 0;
    reader->columns[PORT] = separator ? 1 : -1;
    split_cells(reader, line);
    uint32_t address;
    reader->in_rows = ss_address_parse(reader->cells[ADDRESS], &address);
    if (reader->in_rows) {
        return add_row(reader, error);
    }
    return ++reader->title_lines <= TITLE_LIMIT ||
           ss_fail(error, "expected rows of address,port or a header with saddr and sport");
}

static bool read_line(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    csv_reader *reader = context;
    char first = line[strspn(line, " \t,;|\"")];
    if (!first || first == '#') {
        return true;
    }
    if (!reader->in_rows) {
        return find_layout(reader, line, error);
    }
    split_cells(reader, line);
    return add_row(reader, error);
}

const char *ss_results_path(const char *source) {
    size_t digits = strspn(source, "0123456789");
    return digits && source[digits] == '=' ? source + digits + 1 : source;
}

bool ss_results_add(ss_pairset *pairs, const char *source, ss_digest *digest, GError **error) {
    const char *path = ss_results_path(source);
    csv_reader reader = {.pairs = pairs};
    csv_init(&reader.parser, CSV_APPEND_NULL);
    bool ok = ss_read_lines(path, read_line, &reader, digest, error);
    csv_free(&reader.parser);
    return ok && (!reader.title_lines || reader.in_rows ||
                  ss_fail(error, "%s has no rows of address,port and no header with saddr", path));
}

ss_pairset *ss_results_load(const char *path, const ss_space *space, ss_digest *digest,
                            GError **error) {
    g_autoptr(ss_pairset) pairs = ss_pairset_new(space);
    return ss_results_add(pairs, path, digest, error) ? g_steal_pointer(&pairs) : NULL;
}
