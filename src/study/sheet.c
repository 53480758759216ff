#include "sheet.h"

#include "smartscan/base/address.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#define DELIMITERS ",;\t|"

enum { MOST_CELLS = 256 };

typedef struct {
    const char *const *keys;
    sheet_handler *handler;
    void *context;
    char *header;
    char delimiter;
    GPtrArray *names;
    bool has_rows;
} reader;

static void take_cell(void *text, size_t size G_GNUC_UNUSED, void *context) {
    GPtrArray *cells = context;
    if (cells->len <= MOST_CELLS) {
        g_ptr_array_add(cells, g_strstrip(g_strdup(text)));
    }
}

GPtrArray *sheet_split(const char *line, char delimiter) {
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_parse(&parser, line, strlen(line), take_cell, NULL, cells);
    csv_fini(&parser, take_cell, NULL, cells);
    csv_free(&parser);
    return cells;
}

static bool try_header(reader *file, const char *line, GError **error) {
    g_autofree char *lower = g_ascii_strdown(line, -1);
    file->delimiter = line[strcspn(line, DELIMITERS)];
    g_autoptr(GPtrArray) names = sheet_split(lower, file->delimiter);
    bool found = false;
    for (guint i = 0; i < names->len; i++) {
        found |= g_strv_contains(file->keys, names->pdata[i]);
    }
    if (!found || !file->delimiter) {
        return true;
    }
    for (guint i = 0, first = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_ptr_array_find_with_equal_func(names, name, g_str_equal, &first);
        if (*name && first != i) {
            return ss_fail(error, "two columns are called \"%.40s\"", name);
        }
    }
    file->header = g_strdup(line);
    file->names = g_steal_pointer(&names);
    return file->names->len <= MOST_CELLS || ss_fail(error, "more than %d columns", MOST_CELLS);
}

// The header may come again, in files joined with cat.
static bool read_line(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    reader *file = context;
    if (strchr("#", line[strspn(line, DELIMITERS " \"")]) || g_strcmp0(line, file->header) == 0) {
        return true;
    }
    if (!file->header) {
        return try_header(file, line, error);
    }
    g_autoptr(GPtrArray) cells = sheet_split(line, file->delimiter);
    if (cells->len != file->names->len) {
        return ss_fail(error, "%u cells, where the header has %u", cells->len, file->names->len);
    }
    file->has_rows = true;
    return file->handler(file->context, &(sheet){file->names, cells}, error);
}

bool sheet_read(const char *path, const char *const *keys, const char *example,
                sheet_handler *handler, void *context, ss_digest *digest, GError **error) {
    reader file = {.keys = keys, .handler = handler, .context = context};
    bool ok = ss_read_lines(path, read_line, &file, digest, error) &&
              (file.has_rows ||
               ss_fail(error, "%s has no rows under a header such as %s", path, example));
    g_free(file.header);
    g_clear_pointer(&file.names, g_ptr_array_unref);
    return ok;
}

const char *sheet_cell(const sheet *row, const char *name) {
    guint index;
    return g_ptr_array_find_with_equal_func(row->names, name, g_str_equal, &index)
               ? row->cells->pdata[index]
               : NULL;
}

const char *sheet_needed_cell(const sheet *row, const char *name, GError **error) {
    const char *text = sheet_cell(row, name);
    if (!text || !*text) {
        ss_fail(error, text ? "\"%s\" is empty" : "the header has no column \"%s\"", name);
        return NULL;
    }
    return text;
}

bool sheet_number(const sheet *row, const char *name, double *value, GError **error) {
    const char *text = sheet_needed_cell(row, name, error);
    if (!text) {
        return false;
    }
    char *end;
    *value = g_ascii_strtod(text, &end);
    return (!*end && isfinite(*value)) ||
           ss_fail(error, "%s is \"%.40s\", not a number such as 12 or 0.5", name, text);
}

bool sheet_as_number(const sheet *row, const char *name, uint32_t *asn, GError **error) {
    const char *text = sheet_needed_cell(row, name, error);
    return text &&
           (ss_as_number_parse(text, asn) || ss_fail(error, "\"%.40s\" is not an AS number", text));
}
