#include "values.h"

#include <string.h>

bool check_count(cli_count count, const char *option, unsigned least, unsigned most,
                 GError **error) {
    return !count.given || (count.value >= least && count.value <= most) ||
           ss_fail(error, "%s takes a number from %u to %u", option, least, most);
}

bool check_tpr(double tpr, GError **error) {
    return (tpr > 0 && tpr <= 1) ||
           ss_fail(error, "--tpr is a share above 0 and at most 1, such as 0.99");
}

char *format_duration(double seconds) {
    return seconds < 120      ? g_strdup_printf("%.0f s", seconds)
           : seconds < 7200   ? g_strdup_printf("%.0f min", seconds / 60)
           : seconds < 172800 ? g_strdup_printf("%.1f h", seconds / 3600)
                              : g_strdup_printf("%.1f days", seconds / 86400);
}

bool write_json_line(ss_output_file *file, json_object *record, GError **error) {
    const char *text = json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE);
    ss_output_file_write(file, text, strlen(text));
    ss_output_file_write(file, "\n", 1);
    return ss_output_file_flush(file, error);
}
