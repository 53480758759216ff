// CSV files whose header names the columns, in any order and letter case.
#pragma once

#include "smartscan/base/input.h"

typedef struct {
    GPtrArray *names; // in lower case
    GPtrArray *cells; // of the current row: as many
} sheet;

// The cells of one line, without their quotes and the spaces around them.
GPtrArray *sheet_split(const char *line, char delimiter);

typedef bool sheet_handler(void *context, const sheet *row, GError **error);

// The header is the first line with one of the `keys`, which end with NULL. `example` is a header
// to suggest. A file without rows is an error.
bool sheet_read(const char *path, const char *const *keys, const char *example,
                sheet_handler *handler, void *context, ss_digest *digest, GError **error);

// NULL when there is no such column.
const char *sheet_cell(const sheet *row, const char *name);
const char *sheet_needed_cell(const sheet *row, const char *name, GError **error);

// A finite number.
bool sheet_number(const sheet *row, const char *name, double *value, GError **error);
bool sheet_as_number(const sheet *row, const char *name, uint32_t *asn, GError **error);
