#include "scan_job.h"

#include "commands.h"
#include "smartscan/base/ports.h"
#include "smartscan/base/result_file.h"
#include "smartscan/scan/replay.h"

#include <inttypes.h>

// Learning keeps some bytes for each /24 and port: this is all of IPv4 on 32 ports.
static const uint64_t MOST_LEARNED_CELLS = UINT64_C(1) << 29;

static void say_left_out(const ss_targets *targets) {
    const struct {
        uint64_t count;
        const char *what;
    } causes[] = {
        {targets->whole_internet ? 0 : targets->reserved,
         "addresses: reserved (a private range is scanned when named on its own)"},
        {targets->blocked, "addresses: blocked"},
        {targets->not_allowed, "addresses of the -I list: outside the other targets"},
        {targets->ipv6_entries, "entries: IPv6"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (causes[i].count) {
            cli_say("left out %" PRIu64 " %s", causes[i].count, causes[i].what);
        }
    }
}

static bool load_space(scan_job *job, GError **error) {
    g_autoptr(GArray) ports = ss_ports_parse(job->settings->ports, error);
    job->targets = ports ? ss_targets_resolve(&job->settings->targets, job->sources, error) : NULL;
    if (job->targets) {
        job->space = ss_space_new(job->targets->ranges, (const uint16_t *)ports->data, ports->len);
    }
    return job->space;
}

static bool choose_method(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    if (settings->model && !(job->bundle = ss_bundle_load(settings->model, job->sources, error))) {
        return false;
    }
    const char *trained = job->bundle ? ss_bundle_method(job->bundle) : NULL;
    const char *name = settings->method ? settings->method : trained ? trained : SS_METHODS[0].name;
    const ss_method *method = ss_method_named(name);
    if (!method) {
        return ss_fail(error, "there is no method '%s'; see --method in smartscan --help", name);
    }
    if (trained && !g_str_equal(name, trained)) {
        return ss_fail(error, "%s is a bundle for the method %s; drop --method", settings->model,
                       trained);
    }
    if (!method->adapts && (settings->history || settings->pooled)) {
        return ss_fail(error, "--history and --pooled need the method adaptive, not %s", name);
    }
    if (settings->tpr.value == 1 && !settings->save_model) {
        return true;
    }
    job->options.method = method;
    if ((uint64_t)job->space->block_count * job->space->port_count > MOST_LEARNED_CELLS) {
        return ss_fail(error,
                       "%u /24s on %u ports are too many to learn from at once; split the scan",
                       job->space->block_count, job->space->port_count);
    }
    return !settings->save_model || ss_bundle_check_destination(settings->save_model, error);
}

// A sweep uses no database, but one that is named must still be readable.
static bool load_geo(scan_job *job, GError **error) {
    char **named = job->settings->databases;
    g_auto(GStrv) installed = named || !job->options.method ? NULL : ss_geo_installed();
    job->geo = ss_geo_load(named ? named : installed, job->space->ranges, job->sources, error);
    return job->geo;
}

static bool load_history(scan_job *job, GError **error) {
    job->history = g_ptr_array_new_with_free_func((GDestroyNotify)ss_pairset_free);
    for (char **path = job->settings->history; path && *path; path++) {
        ss_pairset *earlier = ss_results_load(
            *path, job->space, ss_sources_add(job->sources, "history", *path), error);
        if (!earlier) {
            return false;
        }
        g_ptr_array_add(job->history, earlier);
    }
    return true;
}

static bool set_options(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    ss_scan_options *options = &job->options;
    if (!scan_settings_max_pairs(settings, job->space->pair_count, &options->max_pairs, error)) {
        return false;
    }
    options->max_results = settings->max_results.value;
    options->max_runtime_us = (int64_t)(settings->max_runtime.value * G_USEC_PER_SEC);
    options->control_key = ss_control_key(settings->seed.value, job->sources);
    uint64_t rate = settings->replay || settings->dryrun ? 0 : ss_wire_rate(&settings->wire);
    double timed_pairs = settings->max_runtime.value * (double)rate;
    uint64_t budget = options->max_pairs;
    if (timed_pairs >= 1 && timed_pairs < (double)(budget ? budget : job->space->pair_count)) {
        budget = (uint64_t)timed_pairs;
    }
    options->plan = (ss_plan_options){
        .space = job->space,
        .geo = job->geo,
        .bundle = job->bundle,
        .history = job->history,
        .pooled = settings->pooled && settings->tpr.value < 1,
        .seed = settings->seed.value,
        .tpr = settings->tpr.value,
        .budget = budget < job->space->pair_count ? budget : 0,
        .rate = rate,
    };
    return true;
}

static bool open_transport(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    if (settings->replay) {
        job->replayed =
            ss_results_load(settings->replay, job->space,
                            ss_sources_add(job->sources, "replay", settings->replay), error);
        job->transport = job->replayed ? ss_replay_open(job->replayed) : NULL;
    } else if (settings->dryrun) {
        bool log_on_stdout = g_strcmp0(settings->probe_log_path, "-") == 0;
        job->transport =
            ss_dryrun_open(&settings->wire, job->space, log_on_stdout ? NULL : stdout, error);
    } else {
        job->transport = ss_wire_open(&settings->wire, job->space, &job->facts, error);
    }
    return job->transport;
}

static bool open_file(scan_job *job, const char *path, ss_output_file **file, GError **error) {
    return !path || (*file = ss_output_file_open(path, job->sources, job->files, error));
}

static void say_notes(const scan_job *job) {
    say_left_out(job->targets);
    bool has_database = false;
    for (guint i = 0; i < job->sources->len; i++) {
        has_database |= g_str_equal(g_array_index(job->sources, ss_source, i).role, "database");
    }
    if (job->options.method && !has_database) {
        cli_say("no location or AS database, so fewer probes are saved; DB-IP Lite is free "
                "(db-ip.com/db/lite.php): give it with --mmdb");
    }
    if (!job->options.method && !job->settings->tpr.given &&
        (job->settings->method || job->settings->model)) {
        cli_say("without --tpr every pair is probed, and nothing is predicted");
    }
    if (job->replayed && !job->replayed->total) {
        cli_say("%s lists no open pair among these targets and ports", job->settings->replay);
    }
}

bool scan_job_prepare(scan_job *job, scan_settings *settings, GError **error) {
    job->settings = settings;
    job->sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    job->files = ss_output_files_new();
    bool ready =
        load_space(job, error) &&
        (job->output = ss_output_new(&settings->output, job->space, error)) &&
        choose_method(job, error) && load_geo(job, error) && load_history(job, error) &&
        set_options(job, error) && (job->scan = ss_scan_new(&job->options, error)) &&
        open_transport(job, error) &&
        open_file(job, settings->output_path ? settings->output_path : "-", &job->results, error) &&
        open_file(job, settings->metadata_path, &job->metadata, error) &&
        open_file(job, settings->probe_log_path, &job->probe_log, error);
    if (ready && !settings->quiet) {
        say_notes(job);
    }
    return ready;
}

void scan_job_clear(scan_job *job) {
    if (job->transport) {
        job->transport->close(job->transport);
    }
    g_clear_pointer(&job->scan, ss_scan_free);
    g_clear_pointer(&job->output, ss_output_free);
    g_clear_pointer(&job->replayed, ss_pairset_free);
    g_clear_pointer(&job->history, g_ptr_array_unref);
    g_clear_pointer(&job->bundle, ss_bundle_free);
    g_clear_pointer(&job->geo, ss_geo_free);
    g_clear_pointer(&job->space, ss_space_free);
    g_clear_pointer(&job->targets, ss_targets_free);
    g_clear_pointer(&job->files, g_ptr_array_unref);
    g_clear_pointer(&job->sources, g_array_unref);
}
