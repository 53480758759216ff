#include "commands.h"
#include "display.h"
#include "scan_job.h"
#include "status_file.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_AFTER_SIGNAL = 128 };

typedef struct {
    scan_job *job;
    progress_line line;
    status_monitor monitor;
    bool show_progress, rows_on_terminal;
    int64_t next_checkpoint_us;
    uint64_t swept;
} watcher;

static atomic_int caught_signal;

static atomic_int rate_steps;

static void catch_signal(int number) {
    atomic_store(&caught_signal, number);
}

static void step_rate(int number) {
    atomic_fetch_add(&rate_steps, number == SIGUSR1 ? 1 : -1);
}

// A second signal of the same kind ends the program at once.
static void catch_signals(void) {
    signal(SIGUSR1, step_rate);
    signal(SIGUSR2, step_rate);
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
    const scan_job *job = ((watcher *)context)->job;
    ss_probe_log_write(job->kept[PROBE_LOG], job->space, probes, count);
}

static bool tick(void *context, const ss_progress *progress, GError **error) {
    watcher *self = context;
    const scan_job *job = self->job;
    self->swept = progress->swept;
    for (int i = 0; i < KEPT_FILES; i++) {
        if (job->kept[i] && !ss_output_file_flush(job->kept[i], error)) {
            return false;
        }
    }
    if (job->journal && g_get_monotonic_time() >= self->next_checkpoint_us) {
        if (!scan_job_checkpoint(job, progress->tally, progress->swept, error)) {
            return false;
        }
        self->next_checkpoint_us = g_get_monotonic_time() + G_USEC_PER_SEC;
    }
    int steps = atomic_exchange(&rate_steps, 0);
    if (steps && job->transport->scale_rate) {
        job->transport->scale_rate(job->transport, pow(steps > 0 ? 1.05 : 0.95, abs(steps)));
    }
    if (self->show_progress) {
        progress_line_show(&self->line, progress);
    }
    return status_monitor_update(&self->monitor, progress, error);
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
    uint64_t probes = plan->budget ? plan->budget : job->pairs;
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
    uint64_t size;
    return job->state ? ss_output_file_sync(job->metadata, &size, error)
                      : ss_output_file_flush(job->metadata, error);
}

// Rows held for a pipe wait for the run that ends the scan, or they would be written twice.
static bool finish_output(const scan_job *job, bool continues, GError **error) {
    ss_output_file *results = job->kept[RESULTS];
    uint64_t size;
    return (continues && !ss_output_file_is_regular(results)) ||
           (ss_output_finish(job->output, job->scan, error) &&
            (!job->state || ss_output_file_sync(results, &size, error)));
}

// After replies have stopped, the silence since then must not be remembered as answers.
static bool keep_progress(const scan_job *job, uint64_t swept, GError **error) {
    const ss_outcome *outcome = ss_scan_outcome(job->scan);
    return !job->journal ||
           (outcome->went_silent ? ss_journal_distrust(job->journal, error)
                                 : scan_job_checkpoint(job, &outcome->tally, swept, error));
}

static void say_summary(const scan_job *job) {
    const ss_outcome *outcome = ss_scan_outcome(job->scan);
    if (job->seeds) {
        scan_job_say_hunt(job);
    } else if (job->log.to_stderr && job->log.wants_notes) {
        g_autofree uint64_t *packets = g_new(uint64_t, job->space->port_count);
        for (uint32_t port = 0; port < job->space->port_count; port++) {
            packets[port] = scan_job_packets(job, port);
        }
        print_summary(stderr, outcome, job->pairs, packets,
                      job->settings->replay ? job->replayed : NULL, ss_scan_found(job->scan));
    } else {
        scan_log_note(&job->log, "sent %" PRIu64 " probes and found %" PRIu64 " responders",
                      scan_job_packets(job, SS_NONE), outcome->tally.unique_successes);
    }
    const ss_traffic *traffic = &job->transport->traffic;
    if (scan_is_live(job->settings) && traffic->packets && !traffic->valid_replies &&
        !outcome->tally.successes) {
        scan_log_note(
            &job->log,
            "nothing answered at all, so no recall is claimed; check the route and any firewall");
    }
}

// Each step is tried even after an earlier one has failed; the first failure is reported.
static bool run(scan_job *job, char **command_line, GError **error) {
    watcher watch = {job, .line.cooldown_us = job->transport->cooldown_us,
                     .monitor = {job->status, .least_hit_rate = job->settings->min_hit_rate.value},
                     .show_progress = !job->settings->quiet && isatty(STDERR_FILENO),
                     .rows_on_terminal = isatty(fileno(job->kept[RESULTS]->stream))};
    ss_observer observer = {take_row, job->kept[PROBE_LOG] ? log_probes : NULL, tick, &watch,
                            &caught_signal};
    bool ok = ss_scan_run(job->scan, job->transport, &observer, error);
    const ss_outcome *outcome = ss_scan_outcome(job->scan);
    progress_line_erase(&watch.line);
    ok &= keep_progress(job, watch.swept, ok ? error : NULL);
    // Answers that were judged unsound would only be judged so again.
    bool continues = job->state && !outcome->unsound && (!ok || outcome->ending == SS_END_SIGNAL);
    ok &= finish_output(job, continues, ok ? error : NULL);
    ok &= write_metadata(job, command_line, !ok, ok ? error : NULL);
    bool all_written = ok;
    if (job->settings->save_model && !job->options.idle && outcome->ending < SS_END_SIGNAL) {
        // With no model to save, another run would have none either.
        g_autoptr(ss_bundle) bundle = ss_scan_model(job->scan, ok ? error : NULL);
        ok &= bundle && ss_bundle_save(bundle, job->settings->save_model, ok ? error : NULL);
        all_written &= ok || !bundle;
    }
    if (job->state && (outcome->unsound || (all_written && !continues))) {
        ok &= state_folder_finish(job->state, ok ? error : NULL);
    }
    say_summary(job);
    return ok;
}

static bool print_list(const scan_settings *settings) {
    static const char *const TYPES[] = {[SS_INTEGER] = "int",
                                        [SS_BOOLEAN] = "bool",
                                        [SS_STRING] = "string",
                                        [SS_BINARY] = "binary"};
    for (const ss_field *field = ss_fields_of(settings->wire.probe_module);
         settings->list_fields && field->name; field++) {
        printf("%-16s %6s: %s\n", field->name, TYPES[field->type], field->description);
    }
    const char *const *names = settings->list_probes    ? ss_probe_module_names()
                               : settings->list_formats ? SS_OUTPUT_FORMATS
                                                        : NULL;
    for (const char *const *name = names; name && *name; name++) {
        puts(*name);
    }
    return names || settings->list_fields;
}

static int run_job(scan_job *job, char **command_line, GError **error) {
    if (!get_consent(job, error)) {
        return EXIT_FAILURE;
    }
    catch_signals();
    if (!scan_job_start(job, error)) {
        return EXIT_FAILURE;
    }
    scan_job_say_notes(job);
    if (!run(job, command_line, error)) {
        return EXIT_FAILURE;
    }
    if (ss_scan_outcome(job->scan)->ending == SS_END_SIGNAL) {
        ss_fail(error, job->state ? "interrupted; run the same command to continue"
                                  : "interrupted; the results are incomplete");
        return STATUS_AFTER_SIGNAL + atomic_load(&caught_signal);
    }
    return EXIT_SUCCESS;
}

static int scan_command(int argc, char **argv, GError **error) {
    // Parsing reorders argv.
    g_auto(GStrv) command_line = g_strdupv(argv);
    g_auto(scan_settings) settings = {0};
    if (!scan_settings_parse(&settings, argc, argv, error)) {
        return EXIT_FAILURE;
    }
    if (print_list(&settings)) {
        return EXIT_SUCCESS;
    }
    g_auto(scan_job) job = {0};
    int status = scan_job_prepare(&job, &settings, error) ? run_job(&job, command_line, error)
                                                          : EXIT_FAILURE;
    if (*error) {
        scan_log_error(&job.log, *error);
    }
    return status;
}

const cli_command SCAN_COMMAND = {"scan", "Find the hosts that answer on some ports", &SCAN_SYNTAX,
                                  .run = scan_command};
