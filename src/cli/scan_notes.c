#include "scan_job.h"

#include <inttypes.h>

static void say_left_out(const scan_job *job) {
    const ss_targets *targets = job->targets;
    const struct {
        uint64_t count;
        const char *what;
    } causes[] = {
        {targets->whole_internet ? 0 : targets->reserved,
         "addresses: reserved (a private range is scanned when named on its own)"},
        {targets->blocked, "addresses: blocked"},
        {targets->not_allowed, "addresses of the -I list: outside the other targets"},

    };
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (causes[i].count) {
            scan_log_note(&job->log, "left out %" PRIu64 " %s", causes[i].count, causes[i].what);
        }
    }
}

void scan_job_say_notes(const scan_job *job) {
    const scan_settings *settings = job->settings;
    const scan_log *log = &job->log;
    if (settings->config) {
        scan_log_note(log, "using the settings in %s", settings->config);
    }
    for (char **path = settings->targets.stock_blocklists; path && *path; path++) {
        scan_log_note(log, "using ZMap's blocklist %s", *path);
    }
    if (job->state && job->state->record) {
        scan_log_note(log, "continuing the scan in %s, which writes to %s", settings->state,
                      job->kept[RESULTS]->name);
    }
    say_left_out(job);
    bool has_database = settings->ribs && *settings->ribs;
    for (guint i = 0; i < job->sources->len; i++) {
        has_database |= g_str_equal(g_array_index(job->sources, ss_source, i).role, "database");
    }
    if (job->options.method && !has_database && job->pairs &&
        !ss_space_is_ipv6(job->space, job->space->prefixes[0] << 8)) {
        scan_log_note(log, "no location or AS database, so fewer probes are saved; DB-IP Lite is "
                           "free (db-ip.com/db/lite.php): give it with --mmdb");
    }
    if (!job->options.method && !settings->tpr.given && (settings->method || settings->model)) {
        scan_log_note(log, "without --tpr every pair is probed, and nothing is predicted");
    }
    if (settings->replay && !(job->replayed6 ? job->replayed6->len : job->replayed->total)) {
        scan_log_note(log, "%s lists no open pair among these targets and ports",
                      settings->replay[0]);
    }
}
