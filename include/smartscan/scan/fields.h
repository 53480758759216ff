// The output fields: what can be said about a row.
#pragma once

#include "smartscan/scan/scan.h"

typedef enum { SS_INTEGER, SS_BOOLEAN, SS_STRING, SS_BINARY } ss_field_type;

enum { SS_VALUE_TEXT = 48 };

// Texts are our own, and never need quoting or escaping.
typedef struct {
    bool null;
    uint64_t number;
    char text[SS_VALUE_TEXT];
    const uint8_t *bytes; // with their count in `number`
} ss_value;

typedef struct {
    const char *name;
    ss_field_type type;
    const char *description;
    int id;
    bool late; // known only when the scan is over; not among ZMap's fields, nor in "*"
} ss_field;

// A probe module's fields in ZMap's order, then the late ones. Ends with a NULL name.
const ss_field *ss_fields_of(const char *probe_module);

// Takes ZMap 2's hyphens for underscores.
const ss_field *ss_field_named(const ss_field *fields, const char *name, GError **error);

void ss_field_read(const ss_field *field, const ss_row *row, ss_value *value);
