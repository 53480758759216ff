// json-c, with ownership and type checks.
#pragma once

#include "smartscan/base/error.h"

#include <json-c/json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

// json-c takes 60 bytes for "0," and 800 for "{},", so these are counted before it gets them.
enum { SS_JSON_VALUE_LIMIT = 1 << 21, SS_JSON_BRACKET_LIMIT = 1 << 17 };
typedef struct {
    size_t most_values, values, brackets;
    bool in_string, escaped, lenient;
} ss_json_budget;

// Counts a piece of a document, and fails past either limit. Text in strings, which a scanned host
// may have chosen, is free.
bool ss_json_spend(ss_json_budget *budget, const char *text, size_t size, GError **error);

// One whole JSON document, strictly. The caller adds the file's name to an error.
json_object *ss_json_parse(const char *text, size_t size, GError **error);
json_object *ss_json_parse_up_to(const char *text, size_t size, size_t most_values, GError **error);

// A file of at most 32 bytes for each of `most_values`. An error in its JSON begins with the path
// and `complaint`.
json_object *ss_json_load(const char *path, size_t most_values, const char *complaint,
                          GError **error);

// Fails, naming `path`, when the document's "version" is past `newest`.
bool ss_json_check_version(json_object *document, const char *path, int newest, GError **error);

// The member at a JSON pointer such as "/a/b", or NULL when it is absent or of another type.
json_object *ss_json_get(json_object *object, const char *pointer, json_type type);

// The same for a string, with "" in place of NULL.
const char *ss_json_get_text(json_object *object, const char *pointer);

// Outside text, made valid UTF-8.
json_object *ss_json_text(const char *text);

// The shortest decimal that reads back within 1e-12 of the value.
json_object *ss_json_number(double value);

// These take a NULL text to mean "leave the key out".
void ss_json_put_text(json_object *object, const char *key, const char *text);
void ss_json_put_count(json_object *object, const char *key, uint64_t count);
void ss_json_put_number(json_object *object, const char *key, double value);

// Adds `member` and returns it.
json_object *ss_json_put(json_object *object, const char *key, json_object *member);
