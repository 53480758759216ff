// Runs a prepared job: watches it, and settles its files however it ends.
#include "json_line.h"
#include "progress_line.h"
#include "scan_job.h"
#include "scan_meter.h"
#include "status_file.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { STATUS_AFTER_SIGNAL = 128 };

typedef struct {
    scan_job *job;
    scan_meter meter;
    status_monitor monitor;
    bool rows_on_terminal, probes_on_terminal;
    int64_t next_checkpoint_us;
    uint64_t swept;
} watcher;

static atomic_int caught_signal, rate_steps;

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
        progress_line_hide(true);
    }
    return ss_output_add(self->job->output, row);
}

static void log_probes(void *context, const ss_probe *probes, size_t count) {
    const watcher *self = context;
    const scan_job *job = self->job;
    if (self->probes_on_terminal) {
        progress_line_hide(true);
    }
    ss_probe_log_write(job->kept[PROBE_LOG], job->space, probes, count);
}

static bool tick(void *context, const ss_progress *progress, GError **error) {
    watcher *self = context;
    scan_job *job = self->job;
    // Closing hashes them, which takes too long to come before the first probe.
    g_clear_pointer(&job->databases, ss_geo_databases_close);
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
    scan_meter_show(&self->meter, progress);
    return status_monitor_update(&self->monitor, progress, error);
}

static bool write_metadata(const scan_job *job, char **command_line, bool failed, GError **error) {
    if (!job->metadata) {
        return true;
    }
    g_autoptr(json_object) record = scan_metadata(job, command_line);
    if (failed) {
        ss_json_put(record, "complete", json_object_new_boolean(false));
    }
    uint64_t size;
    return write_json_line(job->metadata, record, error) &&
           (!job->state || ss_output_file_sync(job->metadata, &size, error));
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

static bool is_terminal(const ss_output_file *file) {
    return file && isatty(fileno(file->stream));
}

// Each step is tried even after an earlier one has failed; the first failure is reported.
static bool run(scan_job *job, char **command_line, GError **error) {
    watcher watch = {job, .meter.cooldown_us = job->transport->cooldown_us,
                     .monitor = {job->status, .least_hit_rate = job->settings->min_hit_rate.value},
                     .rows_on_terminal = is_terminal(job->kept[RESULTS]),
                     .probes_on_terminal = is_terminal(job->kept[PROBE_LOG])};
    progress_line_set("%s", job->transport->instant ? "planning" : "scanning");
    ss_observer observer = {take_row, job->kept[PROBE_LOG] ? log_probes : NULL, tick, &watch,
                            &caught_signal};
    bool ok = ss_scan_run(job->scan, job->transport, &observer, error);
    const ss_outcome *outcome = ss_scan_outcome(job->scan);
    progress_line_hide(true);
    g_clear_pointer(&job->databases, ss_geo_databases_close); // if there was no tick
    ok &= keep_progress(job, watch.swept, ok ? error : NULL);
    // Answers that were judged unsound would only be judged so again.
    bool continues = job->state && !outcome->unsound && (!ok || outcome->ending == SS_END_SIGNAL);
    ok &= finish_output(job, continues, ok ? error : NULL);
    ok &= write_metadata(job, command_line, !ok, ok ? error : NULL);
    bool all_written = ok;
    if (job->settings->save_model && !job->options.idle && outcome->ending < SS_END_SIGNAL) {
        progress_line_set("saving the model");
        // With no model to save, another run would have none either.
        g_autoptr(ss_bundle) bundle = ss_scan_model(job->scan, ok ? error : NULL);
        ok &= bundle && ss_bundle_save(bundle, job->settings->save_model, ok ? error : NULL);
        all_written &= ok || !bundle;
    }
    if (job->state && (outcome->unsound || (all_written && !continues))) {
        ok &= state_folder_finish(job->state, ok ? error : NULL);
    }
    progress_line_stop();
    scan_job_say_outcome(job);
    return ok;
}

int scan_job_run(scan_job *job, char **command_line, GError **error) {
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
