// What the reader of one result format provides, and where it puts its rows.
#pragma once

#include "smartscan/base/result_file.h"

typedef struct {
    const char *protocol;
    uint32_t named_port; // from PORT=, or SS_BARE_ADDRESS
    ss_result_visitor *visit;
    ss_result_visitor6 *visit6;
    void *context;
    bool has_rows;
    char other_protocol[8]; // of an open row that was passed over
} row_sink;

// Takes an open row. `port` and `protocol` are NULL where the row has none.
bool sink_row(row_sink *sink, const char *address, const char *port, const char *protocol,
              GError **error);

// Reads the value of a field that tells open from closed, and clears `*open` for all but open.
typedef bool verdict_reader(const char *value, bool *open, GError **error);

enum { VERDICT_COUNT = 4 };
extern const struct verdict {
    const char *field;
    verdict_reader *read;
} ROW_VERDICTS[VERDICT_COUNT];

bool is_open_state(const char *state);

typedef struct {
    // Whether this can be the first line, titles and comments aside.
    bool (*begins)(const char *line);
    // `open`, `finish` and `close` may be NULL; the reader is then the sink.
    void *(*open)(row_sink *sink);
    bool (*read_line)(void *reader, char *line, GError **error);
    bool (*finish)(void *reader, GError **error);
    void (*close)(void *reader);
} result_format;

extern const result_format CSV_RESULTS, JSON_RESULTS, XML_RESULTS, LIST_RESULTS, GREPABLE_RESULTS;
