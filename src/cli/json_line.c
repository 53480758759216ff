#include "json_line.h"

#include <string.h>

bool write_json_line(ss_output_file *file, json_object *record, GError **error) {
    const char *text = json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE);
    ss_output_file_write(file, text, strlen(text));
    ss_output_file_write(file, "\n", 1);
    return ss_output_file_flush(file, error);
}
