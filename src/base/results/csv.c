// ZMap's csv, and rows without a header: `address`, `address,port` and ZGrab2's `address,,,port`.
#include "format.h"

#include "smartscan/base/address_text.h"

#include <csv.h>
#include <string.h>

#define DELIMITERS ",;\t|"
#define PADDING DELIMITERS " \"'"

// The verdicts' columns come first.
enum { ADDRESS = VERDICT_COUNT, PORT, PROTOCOL, COLUMN_KINDS, CELL_LIMIT = 64 };
enum { COLUMN_LIMIT = 1 << 14 };

// Of two names for one column, the earlier wins.
static const struct {
    const char *name;
    int kind;
} NAMES[] = {{"saddr", ADDRESS}, {"ip", ADDRESS},     {"address", ADDRESS},  {"sport", PORT},
             {"port", PORT},     {"proto", PROTOCOL}, {"protocol", PROTOCOL}};

typedef struct {
    unsigned char delimiter;
    int columns[COLUMN_KINDS]; // -1 where there is none
    int width;
} csv_layout;

typedef struct {
    row_sink *sink;
    struct csv_parser parser;
    csv_layout layout;
    bool plain;   // each row is just an address, and perhaps a port
    bool started; // a row or the header has said whether there is a port
    int column;
    char cells[COLUMN_KINDS][CELL_LIMIT];
} csv_reader;

static void take_name(void *name, size_t size G_GNUC_UNUSED, void *context) {
    GPtrArray *names = context;
    if (names->len <= COLUMN_LIMIT) {
        g_ptr_array_add(names, g_ascii_strdown(name, -1));
    }
}

static void find_column(csv_layout *layout, GPtrArray *names, const char *name, int kind) {
    guint index;
    if (layout->columns[kind] < 0 &&
        g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index)) {
        layout->columns[kind] = (int)index;
    }
}

static bool parse_header(const char *line, csv_layout *layout) {
    const char *delimiter = strpbrk(line, DELIMITERS);
    layout->delimiter = delimiter ? (unsigned char)*delimiter : strchr(line, ' ') ? ' ' : ',';
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, layout->delimiter);
    csv_parse(&parser, line, strlen(line), take_name, NULL, names);
    csv_fini(&parser, take_name, NULL, names);
    csv_free(&parser);

    layout->width = (int)names->len;
    memset(layout->columns, -1, sizeof layout->columns);
    for (int kind = 0; kind < VERDICT_COUNT; kind++) {
        find_column(layout, names, ROW_VERDICTS[kind].field, kind);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        find_column(layout, names, NAMES[i].name, NAMES[i].kind);
    }
    // Words of a title, such as "IP addresses seen", are no header.
    return layout->columns[ADDRESS] >= 0 && layout->width <= COLUMN_LIMIT &&
           (layout->delimiter != ' ' || (layout->width == 2 && layout->columns[PORT] >= 0));
}

static bool begins(const char *line) {
    const char *first = line + strspn(line, PADDING);
    g_autofree char *cell = g_strndup(first, strcspn(first, PADDING));
    return ss_resembles_address(cell) || ss_is_ipv6(cell) || parse_header(line, &(csv_layout){0});
}

static bool take_header(csv_reader *reader, const char *line) {
    csv_layout layout;
    if (!parse_header(line, &layout)) {
        return false;
    }
    reader->layout = layout;
    reader->started = true;
    reader->plain = layout.columns[ADDRESS] == 0 && layout.width == 1 + (layout.columns[PORT] == 1);
    csv_set_delim(&reader->parser, layout.delimiter);
    return true;
}

static bool is_padding(char character) {
    return (character < '.' || character == ';' || character == '|') &&
           (!character || character == ',' || strchr(PADDING, character));
}

// Ends the cell at `*at` and moves to the next that is not empty.
static char *cut_cell(char **at) {
    char *cell = *at;
    char *end = cell;
    while (!is_padding(*end)) {
        end++;
    }
    for (*at = end; **at && is_padding(**at); ++*at) {
        **at = '\0';
    }
    return cell;
}

// Such files run to hundreds of millions of rows, and no cell can hold a delimiter.
static bool read_plain_row(csv_reader *reader, char *line, GError **error) {
    if (is_padding(*line)) {
        cut_cell(&line);
    }
    const char *address = cut_cell(&line);
    const char *port = *line ? cut_cell(&line) : NULL;
    if (*line) {
        return ss_fail(error, "more cells than an address and a port; %s",
                       reader->layout.width
                           ? "the header names no others"
                           : "add a header that names each, such as saddr,sport,success");
    }
    if (!reader->started) {
        reader->started = true;
        reader->layout.columns[PORT] = port ? 1 : -1;
    }
    if (!sink_row(reader->sink, address, reader->layout.columns[PORT] < 0 || port ? port : "", NULL,
                  error)) {
        return false;
    }
    return !port || reader->layout.columns[PORT] >= 0 ||
           ss_fail(error, "this row has a port, and the first line has none");
}

// g_strlcpy and g_strstrip would measure the cell again, which took a quarter of a row's time.
static void copy_trimmed(char *cell, const char *text, size_t size) {
    for (; size && g_ascii_isspace(*text); size--) {
        text++;
    }
    while (size && g_ascii_isspace(text[size - 1])) {
        size--;
    }
    *(char *)mempcpy(cell, text, MIN(size, CELL_LIMIT - 1)) = '\0';
}

static void take_cell(void *text, size_t size, void *context) {
    csv_reader *reader = context;
    for (int kind = 0; kind < COLUMN_KINDS; kind++) {
        if (reader->layout.columns[kind] == reader->column) {
            copy_trimmed(reader->cells[kind], text, size);
        }
    }
    reader->column++;
}

static const char *cell_of(const csv_reader *reader, int kind) {
    return reader->layout.columns[kind] < 0 ? NULL : reader->cells[kind];
}

static bool read_row(csv_reader *reader, const char *line, GError **error) {
    reader->column = 0;
    memset(reader->cells, 0, sizeof reader->cells);
    csv_parse(&reader->parser, line, strlen(line), take_cell, NULL, reader);
    csv_fini(&reader->parser, take_cell, NULL, reader);
    if (!g_ascii_isdigit(*reader->cells[ADDRESS]) && take_header(reader, line)) {
        return true;
    }
    bool open = true;
    for (int kind = 0; open && kind < VERDICT_COUNT; kind++) {
        if (cell_of(reader, kind) && !ROW_VERDICTS[kind].read(reader->cells[kind], &open, error)) {
            return false;
        }
    }
    return !open || sink_row(reader->sink, reader->cells[ADDRESS], cell_of(reader, PORT),
                             *reader->cells[PROTOCOL] ? reader->cells[PROTOCOL] : NULL, error);
}

// A header may come again, in files joined with cat.
static bool read_line(void *context, char *line, GError **error) {
    csv_reader *reader = context;
    bool numeric = g_ascii_isdigit(*line);
    if (!numeric && strchr("#", line[strspn(line, PADDING)])) {
        return true;
    }
    if (!reader->plain) {
        return read_row(reader, line, error);
    }
    return (!numeric && take_header(reader, line)) || read_plain_row(reader, line, error);
}

static void *open_reader(row_sink *sink) {
    csv_reader *reader = g_new0(csv_reader, 1);
    reader->sink = sink;
    reader->plain = true;
    csv_init(&reader->parser, CSV_APPEND_NULL);
    return reader;
}

static void close_reader(void *reader) {
    csv_free(&((csv_reader *)reader)->parser);
    g_free(reader);
}

const result_format CSV_RESULTS = {begins, open_reader, read_line, .close = close_reader};
