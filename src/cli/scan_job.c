// Reads and checks a scan's inputs.
#include "scan_job.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/ports.h"
#include "smartscan/base/result_file.h"
#include "smartscan/base/shards.h"
#include "smartscan/scan/replay.h"
#include "smartscan/study/places.h"

#include <sched.h>
#include <string.h>

// Learning keeps some bytes for each /24 and port: this is all of IPv4 on 32 ports.
static const uint64_t MOST_LEARNED_CELLS = UINT64_C(1) << 29;

static bool pin_to_cores(const char *list, GError **error) {
    g_autoptr(GArray) cores = ss_ports_parse(list, NULL);
    cpu_set_t set;
    CPU_ZERO(&set);
    for (guint i = 0; cores && i < cores->len; i++) {
        CPU_SET(g_array_index(cores, uint16_t, i), &set);
    }
    return sched_setaffinity(0, sizeof set, &set) == 0 ||
           ss_fail(error, "--cores '%s' names no usable processor", list);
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
    if (!method->adapts && ((settings->history && *settings->history) || settings->pooled)) {
        return ss_fail(error, "--history and --pooled need the method adaptive, not %s", name);
    }
    job->options.method = settings->tpr.value < 1 || settings->save_model ? method : NULL;
    return !settings->save_model || ss_bundle_check_destination(settings->save_model, error);
}

static bool load_space(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    g_autoptr(GArray) ports = ss_ports_parse(settings->ports, error);
    if (!ports || (settings->seeds ? !scan_job_load_hunt(job, ports->len, error)
                                   : !(job->targets = ss_targets_resolve(&settings->targets,
                                                                         job->sources, error)))) {
        return false;
    }
    // A sweep shares out pairs, a scan that learns addresses, and the closed loop its seeds.
    bool by_address = job->options.method && settings->shards.value > 1;
    g_autoptr(ss_ranges) ranges =
        scan_job_resumes(job) ? state_folder_targets(job->state, error)
        : by_address && !job->seeds
            ? ss_shard_ranges(job->targets->ranges, (uint32_t)settings->shard.value,
                              (uint32_t)settings->shards.value)
            : g_array_ref(job->targets->ranges);
    if (!ranges) {
        return false;
    }
    const ss_space *space = job->space =
        ss_space_new(ranges, (const uint16_t *)ports->data, ports->len);
    job->space->stand_ins = job->targets->stand_ins;
    job->pairs = by_address ? space->pair_count : scan_shard_part(settings, space->pair_count);
    return !job->options.method ||
           (uint64_t)space->block_count * space->port_count <= MOST_LEARNED_CELLS ||
           ss_fail(error, "%u /24s on %u ports are too many to learn from at once; use --shards",
                   space->block_count, space->port_count);
}

// A sweep uses no database, but one that is named must still be readable.
static bool load_geo(scan_job *job, GError **error) {
    ss_place_files files = {job->settings->databases, job->settings->ribs, &job->databases};
    char *none[] = {NULL};
    if (!files.databases && (!job->options.method || job->seeds)) {
        files.databases = none;
    }
    job->geo = ss_places_load(&files, job->space->ranges, job->sources, error);
    if (!job->geo) {
        return false;
    }
    if (job->options.method && !job->seeds) {
        ss_geo_add_ipv6(job->geo, job->space->ranges, job->space->stand_ins);
    }
    return true;
}

static bool add_results(scan_job *job, ss_pairset *pairs, const char *role, const char *source,
                        GError **error) {
    return ss_results_add_for(pairs, ss_results_protocol(job->settings->wire.probe_module), source,
                              ss_sources_add(job->sources, role, ss_results_path(source)), error);
}

// PORT=FILE lists that follow each other belong to one scan, until a port comes again.
static bool load_history(scan_job *job, GError **error) {
    g_autoptr(GHashTable) ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **source = job->settings->history; source && *source; source++) {
        g_autofree char *port = g_strndup(*source, (size_t)(ss_results_path(*source) - *source));
        if (!*port || !g_hash_table_size(ports) || g_hash_table_contains(ports, port)) {
            g_ptr_array_add(job->history, ss_pairset_new(job->space));
            g_hash_table_remove_all(ports);
        }
        if (*port) {
            g_hash_table_add(ports, g_steal_pointer(&port));
        }
        if (!add_results(job, job->history->pdata[job->history->len - 1], "history", *source,
                         error)) {
            return false;
        }
    }
    return true;
}

static bool load_replay(scan_job *job, GError **error) {
    job->replayed = ss_pairset_new(job->space);
    for (char **source = job->settings->replay; source && *source; source++) {
        if (job->seeds ? !scan_job_replay_hunt(job, *source, error)
                       : !add_results(job, job->replayed, "replay", *source, error)) {
            return false;
        }
    }
    return true;
}

static bool set_options(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    ss_scan_options *options = &job->options;
    uint64_t total_pairs =
        json_object_get_uint64(json_object_object_get(job->facts, "total_pairs"));
    uint64_t limit;
    if (!scan_settings_budget(settings, total_pairs, &limit, error)) {
        return false;
    }
    limit = limit ? scan_shard_part(settings, limit) : UINT64_MAX;
    options->max_pairs = limit == UINT64_MAX ? 0 : limit;
    options->max_results = settings->max_results.value;
    options->max_runtime_us = (int64_t)(settings->max_runtime.value * G_USEC_PER_SEC);
    options->control_key = ss_control_key(settings->seed.value, job->sources);
    options->live = !settings->replay;
    uint64_t rate = scan_is_live(settings) ? ss_wire_rate(&settings->wire, job->space) : 0;
    rate = rate ? MAX(1, rate / MAX(1, settings->wire.probes)) : 0;
    double timed_pairs = settings->max_runtime.value * (double)rate;
    uint64_t budget =
        timed_pairs >= 1 && timed_pairs < (double)limit ? (uint64_t)timed_pairs : limit;
    options->plan = (ss_plan_options){
        .space = job->space,
        .geo = job->geo,
        .bundle = job->bundle,
        .history = job->history,
        .pooled = settings->pooled && settings->tpr.value < 1,
        .seed = settings->seed.value,
        .tpr = settings->tpr.value,
        .budget = budget < job->pairs ? budget : 0,
        .rate = rate,
        .method_options = &job->hunt,
        .shard = options->method ? 0 : (uint32_t)settings->shard.value,
        .shard_count = options->method ? 1 : (uint32_t)settings->shards.value,
    };
    options->idle = !job->pairs || !limit;
    return true;
}

static bool open_transport(scan_job *job, GError **error) {
    const scan_settings *settings = job->settings;
    if (job->replayed6) {
        job->transport = ss_replay_open_generated(job->replayed, job->replayed6);
    } else if (settings->replay || job->options.idle) {
        job->transport = ss_replay_open(job->replayed);
    } else if (settings->dryrun) {
        bool log_on_stdout = g_strcmp0(settings->probe_log_path, "-") == 0;
        job->transport =
            ss_dryrun_open(&settings->wire, job->space, log_on_stdout ? NULL : stdout, error);
    } else {
        job->transport = ss_wire_open(&settings->wire, job->space, &job->wire, error);
    }
    return job->transport;
}

static bool make_scan_or_transport(void *context, size_t index, GError **error) {
    scan_job *job = context;
    return index ? open_transport(job, error)
                 : (job->scan = ss_scan_new(&job->options, error)) != NULL;
}

bool scan_job_prepare(scan_job *job, scan_settings *settings, GError **error) {
    job->settings = settings;
    job->sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    job->files = ss_output_files_new();
    job->history = g_ptr_array_new_with_free_func((GDestroyNotify)ss_pairset_free);
    return (!settings->cores || pin_to_cores(settings->cores, error)) &&
           (!settings->state || (job->state = state_folder_open(settings, error))) &&
           (settings->seeds || choose_method(job, error)) && load_space(job, error) &&
           load_replay(job, error) && scan_job_identify(job, error) &&
           (job->output = ss_output_new(&settings->output, job->space, error)) &&
           load_geo(job, error) && load_history(job, error) && set_options(job, error) &&
           (!scan_job_resumes(job) || scan_job_restore(job, error)) &&
           // The model compiles while the kernel sets up the capture.
           ss_parallel_for(2, make_scan_or_transport, job, error) &&
           scan_job_open_files(job, error);
}

void scan_job_clear(scan_job *job) {
    if (job->transport) {
        job->transport->close(job->transport);
    }
    g_clear_pointer(&job->scan, ss_scan_free);
    g_clear_pointer(&job->journal, ss_journal_free);
    g_clear_pointer(&job->output, ss_output_free);
    g_clear_pointer(&job->replayed, ss_pairset_free);
    g_clear_pointer(&job->history, g_ptr_array_unref);
    g_clear_pointer(&job->bundle, ss_bundle_free);
    g_clear_pointer(&job->geo, ss_geo_free);
    g_clear_pointer(&job->databases, ss_geo_databases_close);
    g_clear_pointer(&job->space, ss_space_free);
    g_clear_pointer(&job->targets, ss_targets_free);
    g_clear_pointer(&job->files, g_ptr_array_unref);
    g_clear_pointer(&job->sources, g_array_unref);
    g_clear_pointer(&job->state, state_folder_free);
    g_clear_pointer(&job->seeds, g_array_unref);
    g_clear_pointer(&job->replayed6, g_array_unref);
    g_clear_pointer(&job->scope, g_array_unref);
    g_clear_pointer(&job->hunt.aliased, g_array_unref);
    json_object_put(job->identity);
    json_object_put(job->facts);
    g_free(job->earlier_shares);
    g_free(job->earlier_packets);
}
