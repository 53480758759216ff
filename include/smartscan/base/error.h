// Errors are GErrors holding one line that names the cause and, where there is one, the remedy.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Sets `*error` and returns false, so that a caller can `return ss_fail(...)`.
bool ss_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same, with ": " and the text of errno appended.
bool ss_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A copy of outside text that is valid UTF-8 and holds no control characters.
char *ss_printable(const char *text);
