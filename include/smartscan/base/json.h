// json-c, with ownership and type checks.
#pragma once

#include "smartscan/base/error.h"

#include <json-c/json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

// One whole JSON document, strictly. The caller adds the file's name to an error.
json_object *ss_json_parse(const char *text, size_t size, GError **error);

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
