#include "smartscan/base/json.h"

#include "smartscan/base/input.h"

#include <string.h>

enum { BYTES_PER_VALUE = 32 };

static void count_syntax(ss_json_budget *budget, char letter) {
    budget->values += letter == ',';
    budget->brackets += letter == '{' || letter == '[';
    // json-c also takes comments and 'strings', in which a quote would hide what follows from us.
    budget->lenient |= letter == '/' || letter == '\'';
    budget->in_string = letter == '"' && !budget->lenient;
}

bool ss_json_spend(ss_json_budget *budget, const char *text, size_t size, GError **error) {
    for (size_t i = 0; i < size; i++) {
        if (budget->in_string) {
            budget->in_string = budget->escaped || text[i] != '"';
            budget->escaped = !budget->escaped && text[i] == '\\';
        } else {
            count_syntax(budget, text[i]);
        }
    }
    if (budget->values > budget->most_values) {
        return ss_fail(error, "past the limit of %zu JSON values", budget->most_values);
    }
    return budget->brackets <= SS_JSON_BRACKET_LIMIT ||
           ss_fail(error, "past the limit of %d JSON objects and arrays", SS_JSON_BRACKET_LIMIT);
}

json_object *ss_json_parse_up_to(const char *text, size_t size, size_t most_values,
                                 GError **error) {
    if (size >= INT_MAX) {
        ss_fail(error, "larger than the 2 GiB limit for JSON");
        return NULL;
    }
    if (size > SS_JSON_BRACKET_LIMIT &&
        !ss_json_spend(&(ss_json_budget){.most_values = most_values}, text, size, error)) {
        return NULL;
    }
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *document = json_tokener_parse_ex(tokener, text, (int)size);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    if (!document) {
        ss_fail(error, "not valid JSON (%s at byte %zu)",
                status == json_tokener_continue  ? "it ends early"
                : status == json_tokener_success ? "null"
                                                 : json_tokener_error_desc(status),
                json_tokener_get_parse_end(tokener));
    }
    json_tokener_free(tokener);
    return document;
}

json_object *ss_json_parse(const char *text, size_t size, GError **error) {
    return ss_json_parse_up_to(text, size, SS_JSON_VALUE_LIMIT, error);
}

// Not by lines: the metadata of a scan on every port is one longer than they may be.
static bool read_text(ss_input *input, size_t limit, GString *text, GError **error) {
    const void *bytes;
    size_t size;
    do {
        if (!ss_input_read(input, &bytes, &size, error)) {
            return false;
        }
        if (text->len + size >= limit) {
            return ss_fail(error, "past the limit of %zu MiB for this file", limit >> 20);
        }
        if (memchr(bytes, 0, size)) {
            return ss_fail(error, SS_NOT_TEXT);
        }
        g_string_append_len(text, bytes, (gssize)size);
    } while (size);
    g_string_erase(text, 0,
                   g_str_has_prefix(text->str, SS_UTF8_MARK) ? sizeof SS_UTF8_MARK - 1 : 0);
    return true;
}

json_object *ss_json_load(const char *path, size_t most_values, const char *complaint,
                          GError **error) {
    g_autoptr(ss_input) input = ss_input_open(path, NULL, error);
    if (!input) {
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(input, BYTES_PER_VALUE * most_values, text, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    json_object *document = ss_json_parse_up_to(text->str, text->len, most_values, error);
    if (!document) {
        g_prefix_error(error, "%s %s: ", path, complaint);
    }
    return document;
}

bool ss_json_check_version(json_object *document, const char *path, int newest, GError **error) {
    int version = json_object_get_int(ss_json_get(document, "/version", json_type_int));
    return version <= newest ||
           ss_fail(error, "%s has format version %d, and this smartscan reads up to %d; upgrade",
                   path, version, newest);
}

json_object *ss_json_get(json_object *object, const char *pointer, json_type type) {
    json_object *member = NULL;
    if (!object || json_pointer_get(object, pointer, &member) != 0) {
        return NULL;
    }
    return json_object_is_type(member, type) ? member : NULL;
}

const char *ss_json_get_text(json_object *object, const char *pointer) {
    json_object *text = ss_json_get(object, pointer, json_type_string);
    return text ? json_object_get_string(text) : "";
}

json_object *ss_json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *ss_json_number(double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(value, g_ascii_formatd(text, sizeof text, "%.12g", value));
}

json_object *ss_json_put(json_object *object, const char *key, json_object *member) {
    json_object_object_add(object, key, member);
    return member;
}

void ss_json_put_text(json_object *object, const char *key, const char *text) {
    if (text) {
        ss_json_put(object, key, ss_json_text(text));
    }
}

void ss_json_put_count(json_object *object, const char *key, uint64_t count) {
    ss_json_put(object, key, json_object_new_uint64(count));
}

void ss_json_put_number(json_object *object, const char *key, double value) {
    ss_json_put(object, key, ss_json_number(value));
}
