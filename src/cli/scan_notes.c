// What a scan tells its user before it starts and after it ends.
#include "closing_table.h"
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

// An empty list is valid, but is also what a failed export or download leaves.
static void say_empty_files(const scan_job *job) {
    ss_digest nothing = ss_digest_of("", 0);
    for (guint i = 0; i < job->sources->len; i++) {
        const ss_source *source = &g_array_index(job->sources, ss_source, i);
        if (g_str_equal(source->digest.hex, nothing.hex) && !g_str_equal(source->role, "replay") &&
            !g_str_equal(source->path, "/dev/null")) {
            scan_log_note(&job->log, "the %s file %s is empty", source->role, source->path);
        }
    }
}

static bool has_database(const scan_job *job) {
    for (guint i = 0; i < job->sources->len; i++) {
        const char *role = g_array_index(job->sources, ss_source, i).role;
        if (g_str_equal(role, "database") || g_str_equal(role, "rib")) {
            return true;
        }
    }
    return false;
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
    if (scan_job_resumes(job)) {
        scan_log_note(log, "continuing the scan in %s, which writes to %s", settings->state,
                      job->kept[RESULTS]->name);
    }
    say_left_out(job);
    say_empty_files(job);
    if (job->options.method && !has_database(job) && job->pairs &&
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

void scan_job_say_outcome(const scan_job *job) {
    const ss_outcome *outcome = ss_scan_outcome(job->scan);
    if (job->seeds) {
        scan_job_say_hunt(job);
    } else if (job->settings->dryrun) {
        scan_log_note(&job->log, "dry run: made %" PRIu64 " probes and sent none",
                      scan_job_packets(job, SS_NONE));
    } else if (job->log.to_stderr && job->log.wants_notes) {
        g_autofree uint64_t *packets = g_new(uint64_t, job->space->port_count);
        for (uint32_t port = 0; port < job->space->port_count; port++) {
            packets[port] = scan_job_packets(job, port);
        }
        print_closing_table(stderr, outcome, job->pairs, packets,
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
