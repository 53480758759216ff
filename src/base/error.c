#include "smartscan/base/error.h"

#include <errno.h>

static void set_error(GError **error, const char *cause, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_set_error(error, g_quark_from_static_string("smartscan"), 0, "%s%s%s", text,
                cause ? ": " : "", cause ? cause : "");
}

bool ss_fail(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool ss_fail_errno(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, g_strerror(errno), format, arguments);
    va_end(arguments);
    return false;
}

char *ss_printable(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(clean, g_unichar_isprint(character) ? character : '?');
    }
    return g_string_free(clean, FALSE);
}
