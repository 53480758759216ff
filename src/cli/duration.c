#include "duration.h"

#include <glib.h>

char *format_duration(double seconds) {
    return seconds < 120      ? g_strdup_printf("%.0f s", seconds)
           : seconds < 7200   ? g_strdup_printf("%.0f min", seconds / 60)
           : seconds < 172800 ? g_strdup_printf("%.1f h", seconds / 3600)
                              : g_strdup_printf("%.1f days", seconds / 86400);
}
