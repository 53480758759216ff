// Where a scan's notes and errors go: stderr or a log file, and syslog for a live scan.
#pragma once

#include "scan_settings.h"

typedef struct {
    bool wants_notes, to_stderr, to_syslog;
    ss_output_file *file;
} scan_log;

// The log file, if any, joins `files`.
bool scan_log_open(scan_log *log, const scan_settings *settings, const GArray *sources,
                   GPtrArray *files, GError **error);
void scan_log_note(const scan_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Errors always reach stderr too, by way of main.
void scan_log_error(const scan_log *log, const GError *error);
