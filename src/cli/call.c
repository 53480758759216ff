#include "call.h"

#include <string.h>

// argv starts at the last word of the command's name.
static char **whole_command_line(const cli_syntax *syntax, char **argv) {
    for (const char *space = syntax->name; (space = strchr(space, ' ')); space++) {
        argv--;
    }
    return g_strdupv(argv);
}

int cli_run(const cli_syntax *syntax, cli_work *work, void *settings, int argc, char **argv,
            GError **error) {
    cli_call *call = settings;
    call->command_line = whole_command_line(syntax, argv);
    call->sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    call->files = ss_output_files_new();
    bool ok = cli_parse(syntax, argc, argv, settings, &call->arguments, error);
    if (ok && !call->quiet) {
        progress_line_start("reading the input");
    }
    ok = ok && work(settings, error);
    progress_line_stop();
    cli_settings_clear(syntax, settings);
    g_strfreev(call->arguments);
    g_strfreev(call->command_line);
    g_array_unref(call->sources);
    g_ptr_array_unref(call->files);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

void cli_note(const cli_call *call, const char *format, ...) {
    if (!call->quiet) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        cli_say("%s", text);
    }
}

ss_output_file *cli_open_output(const cli_call *call, const char *path, GError **error) {
    return ss_output_file_open(path ? path : "-", call->sources, call->files, error);
}

bool cli_begin_writing(ss_output_file *file, GError **error) {
    if (file->stream == stdout) {
        progress_line_hide(true);
    }
    return file->started || ss_output_file_start(file, 0, error);
}

bool cli_finish_report(const cli_call *call, ss_report *report, const char *folder,
                       const ss_table *main_table, GError **error) {
    progress_line_set("writing the report");
    if (!ss_report_write(report, error)) {
        return false;
    }
    progress_line_stop();
    ss_table_print(main_table, stdout);
    if (fflush(stdout) != 0) {
        return ss_fail_errno(error, "cannot write standard output");
    }
    cli_note(call, "wrote %s/report.html", folder);
    return true;
}
