#include "log.h"

#include "commands.h"

#include <string.h>
#include <syslog.h>

enum { NOTES_VERBOSITY = 3 };

static char *now_as(const char *format) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    return g_date_time_format(now, format);
}

bool scan_log_open(scan_log *log, const scan_settings *settings, const GArray *sources,
                   GPtrArray *files, GError **error) {
    g_autofree char *dated = settings->log_folder ? now_as("zmap-%Y-%m-%dT%H%M%S%z.log") : NULL;
    g_autofree char *path =
        dated ? g_build_filename(settings->log_folder, dated, NULL) : g_strdup(settings->log_file);
    *log = (scan_log){.wants_notes = !settings->verbosity.given ||
                                     settings->verbosity.value >= NOTES_VERBOSITY,
                      .to_stderr = !path && !settings->quiet,
                      .to_syslog = scan_is_live(settings) && !settings->no_syslog};
    return !path || (log->file = ss_output_file_open(path, sources, files, error));
}

static void record(const scan_log *log, int priority, const char *text) {
    g_autofree char *clean = ss_printable(text);
    if (log->to_syslog) {
        syslog(LOG_USER | priority, "%s", clean);
    }
    if (log->file && log->file->started) {
        g_autofree char *time = now_as("%Y-%m-%dT%H:%M:%S%z");
        g_autofree char *line =
            g_strdup_printf("%s [%s] %s\n", time, priority == LOG_ERR ? "ERROR" : "INFO", clean);
        ss_output_file_write(log->file, line, strlen(line));
        ss_output_file_flush(log->file, NULL);
    }
}

void scan_log_note(const scan_log *log, const char *format, ...) {
    if (!log->wants_notes) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    record(log, LOG_INFO, text);
    if (log->to_stderr) {
        cli_say("%s", text);
    }
}

void scan_log_error(const scan_log *log, const GError *error) {
    record(log, LOG_ERR, error->message);
}
