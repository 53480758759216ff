#include "commands.h"
#include "progress_line.h"

#include <stdio.h>

void cli_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *clean = ss_printable(text);
    bool was_hidden = progress_line_hide(true);
    fprintf(stderr, "smartscan: %s\n", clean);
    progress_line_hide(was_hidden);
}
