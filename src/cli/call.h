// What the commands other than the scan do around their own work.
#pragma once

#include "commands.h"
#include "progress_line.h"
#include "smartscan/base/output_file.h"
#include "smartscan/report/report.h"

// The first member of a command's settings.
typedef struct {
    char **arguments; // what is not an option; NULL when there is nothing
    char **command_line;
    GArray *sources;  // of ss_source: the files read
    GPtrArray *files; // of ss_output_file: those written
    bool quiet;
} cli_call;

#define QUIET_OPTION                                                                               \
    { "quiet", 'q', OPTION_FLAG, offsetof(cli_call, quiet), NULL, "Print only errors on stderr" }

typedef bool cli_work(void *settings, GError **error);

// Parses into the zeroed `settings`, does the work under a progress line, and frees what the
// parsing and the call hold. Returns the exit status.
int cli_run(const cli_syntax *syntax, cli_work *work, void *settings, int argc, char **argv,
            GError **error);

// As cli_say, unless the call is quiet.
void cli_note(const cli_call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A NULL `path` is stdout. Refuses one of the call's sources.
ss_output_file *cli_open_output(const cli_call *call, const char *path, GError **error);

// Before writing: empties the file the first time, and keeps the progress line off stdout's rows.
bool cli_begin_writing(ss_output_file *file, GError **error);

// Writes the report's folder, and prints its main table.
bool cli_finish_report(const cli_call *call, ss_report *report, const char *folder,
                       const ss_table *main_table, GError **error);
