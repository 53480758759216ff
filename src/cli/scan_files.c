// The files that a scan writes.
#include "scan_job.h"

static bool open_file(scan_job *job, const char *path, ss_output_file **file, GError **error) {
    return !path || (*file = ss_output_file_open(path, job->sources, job->files, error));
}

bool scan_job_open_files(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    return open_file(job, settings->output_path ? settings->output_path : "-", &job->kept[RESULTS],
                     error) &&
           open_file(job, settings->probe_log_path, &job->kept[PROBE_LOG], error) &&
           open_file(job, settings->metadata_path, &job->metadata, error) &&
           open_file(job, settings->status_path, &job->status, error) &&
           scan_log_open(&job->log, settings, job->sources, job->files, error);
}

static bool start_state(scan_job *job, GError **error) {
    if (!scan_job_resumes(job) &&
        (!state_folder_begin(job->state, job->settings, job->sources, job->space->ranges,
                             job->identity, job->facts, error) ||
         !scan_job_restore(job, error))) {
        return false;
    }
    g_autoptr(ss_ranges) newly_blocked =
        ss_ranges_subtract(job->space->ranges, job->targets->ranges);
    uint64_t rate = job->options.plan.rate;
    job->transport = ss_journal_transport(job->journal, job->transport, newly_blocked,
                                          rate ? rate / 2 : 1 << 19);
    return true;
}

bool scan_job_start(scan_job *job, GError **error) {
    if (job->state && !start_state(job, error)) {
        return false;
    }
    g_autofree char *held = job->state ? state_folder_file(job->state, "held-rows") : NULL;
    if (ss_output_holds_rows(job->output) &&
        !(job->kept[HELD_ROWS] = ss_output_file_scratch(held, job->files, error))) {
        return false;
    }
    for (guint i = 0; i < job->files->len; i++) {
        uint64_t size = 0;
        for (int kept = 0; kept < KEPT_FILES; kept++) {
            size = job->files->pdata[i] == job->kept[kept] ? job->kept_sizes[kept] : size;
        }
        if (!ss_output_file_start(job->files->pdata[i], size, error)) {
            return false;
        }
    }
    ss_output_start(job->output, job->kept[RESULTS], job->kept[HELD_ROWS]);
    if (!job->journal || !ss_journal_last_note(job->journal)) {
        ss_output_write_header(job->output);
    }
    return true;
}
