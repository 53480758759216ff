#include "commands.h"
#include "display.h"
#include "scan_job.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_AFTER_SIGNAL = 128 };

typedef struct {
    scan_job *job;
    progress_line line;
    bool show_progress, rows_on_terminal;
} watcher;

static atomic_int caught_signal;

static void catch_signal(int number) {
    atomic_store(&caught_signal, number);
}

// A second signal of the same kind ends the program at once.
static void catch_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = catch_signal,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
        struct sigaction before;
        sigaction(SIGNALS[i], NULL, &before);
        if (SIGNALS[i] != SIGHUP || before.sa_handler != SIG_IGN) { // as nohup leaves it
            sigaction(SIGNALS[i], &action, NULL);
        }
    }
}

static bool take_row(void *context, const ss_row *row) {
    watcher *self = context;
    if (self->rows_on_terminal && row->reply.success) {
        progress_line_erase(&self->line);
    }
    return ss_output_add(self->job->output, row);
}

static void log_probes(void *context, const ss_probe *probes, size_t count) {
    ss_probe_log_write(((watcher *)context)->job->probe_log, probes, count);
}

static bool tick(void *context, const ss_progress *progress, GError **error) {
    watcher *self = context;
    const scan_job *job = self->job;
    if (!ss_output_file_flush(job->results, error) ||
        (job->probe_log && !ss_output_file_flush(job->probe_log, error))) {
        return false;
    }
    if (self->show_progress) {
        progress_line_show(&self->line, progress);
    }
    return true;
}

static bool get_consent(const scan_job *job, GError **error) {
    if (!job->targets->whole_internet || job->transport->instant || job->settings->consent) {
        return true;
    }
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO)) {
        return ss_fail(error,
                       "no target means the whole public Internet; name targets, or give --yes");
    }
    const ss_plan_options *plan = &job->options.plan;
    uint64_t probes = plan->budget ? plan->budget : job->space->pair_count;
    g_autofree char *duration =
        format_duration((double)probes / (double)(plan->rate ? plan->rate : 1000000));
    fprintf(stderr,
            "No target is named. Scan the whole public Internet, with up to %" PRIu64
            " probes over about %s%s? [y/N] ",
            probes, duration, plan->rate ? "" : " at a million a second");
    char answer[16];
    const char *said = fgets(answer, sizeof answer, stdin) ? g_strstrip(answer) : "";
    return g_ascii_strcasecmp(said, "y") == 0 || g_ascii_strcasecmp(said, "yes") == 0 ||
           ss_fail(error, "nothing was sent; name targets to scan less");
}

static bool start_files(const scan_job *job, GError **error) {
    for (guint i = 0; i < job->files->len; i++) {
        if (!ss_output_file_start(job->files->pdata[i], 0, error)) {
            return false;
        }
    }
    return ss_output_start(job->output, job->results, error);
}

static bool write_metadata(const scan_job *job, char **command_line, bool failed, GError **error) {
    if (!job->metadata) {
        return true;
    }
    g_autoptr(json_object) record = scan_metadata(job, command_line);
    if (failed) {
        ss_json_put(record, "complete", json_object_new_boolean(false));
    }
    const char *text = json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE);
    ss_output_file_write(job->metadata, text, strlen(text));
    ss_output_file_write(job->metadata, "\n", 1);
    return ss_output_file_flush(job->metadata, error);
}

static bool save_model(const scan_job *job, GError **error) {
    if (!job->settings->save_model || ss_scan_outcome(job->scan)->ending >= SS_END_SIGNAL) {
        return true;
    }
    g_autoptr(ss_bundle) bundle = ss_scan_model(job->scan, error);
    return bundle && ss_bundle_save(bundle, job->settings->save_model, error);
}

// Each step is tried even after an earlier one has failed; the first failure is reported.
static bool run(scan_job *job, char **command_line, GError **error) {
    watcher watch = {job, .line.cooldown_us = job->transport->cooldown_us,
                     .show_progress = !job->settings->quiet && isatty(STDERR_FILENO),
                     .rows_on_terminal = isatty(fileno(job->results->stream))};
    ss_observer observer = {take_row, job->probe_log ? log_probes : NULL, tick, &watch,
                            &caught_signal};
    catch_signals();
    bool ok = ss_scan_run(job->scan, job->transport, &observer, error);
    progress_line_erase(&watch.line);
    ok &= ss_output_finish(job->output, job->scan, ok ? error : NULL);
    ok &= write_metadata(job, command_line, !ok, ok ? error : NULL);
    ok &= save_model(job, ok ? error : NULL);
    if (!job->settings->quiet) {
        print_summary(stderr, job->space, ss_scan_outcome(job->scan), &job->transport->traffic,
                      job->replayed, ss_scan_found(job->scan));
    }
    return ok;
}

static void list_fields(void) {
    static const char *const TYPES[] = {
        [SS_INTEGER] = "int", [SS_BOOLEAN] = "bool", [SS_STRING] = "string"};
    for (const ss_field *field = ss_fields_of(NULL); field->name; field++) {
        printf("%-16s %6s: %s\n", field->name, TYPES[field->type], field->description);
    }
}

int scan_command(int argc, char **argv, GError **error) {
    // Parsing reorders argv.
    g_auto(GStrv) command_line = g_strdupv(argv);
    g_auto(scan_settings) settings = {0};
    if (!scan_settings_parse(&settings, argc, argv, error)) {
        return EXIT_FAILURE;
    }
    if (settings.list_fields) {
        list_fields();
        return EXIT_SUCCESS;
    }
    g_auto(scan_job) job = {0};
    if (!scan_job_prepare(&job, &settings, error) || !get_consent(&job, error) ||
        !start_files(&job, error) || !run(&job, command_line, error)) {
        return EXIT_FAILURE;
    }
    if (ss_scan_outcome(job.scan)->ending == SS_END_SIGNAL) {
        ss_fail(error, "interrupted; the results are incomplete");
        return STATUS_AFTER_SIGNAL + atomic_load(&caught_signal);
    }
    return EXIT_SUCCESS;
}
