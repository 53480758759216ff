// The part of a scan job that is particular to --seeds.
#include "scan_job.h"

#include "seed_options.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/base/result_file.h"
#include "smartscan/ipv6/veclm.h"
#include "smartscan/scan/replay.h"

#include <inttypes.h>
#include <string.h>

static bool check_settings(const scan_settings *settings, GError **error) {
    const struct {
        bool given;
        const char *name;
    } others[] = {
        {settings->tpr.given, "--tpr"},         {settings->method, "--method"},
        {settings->history, "--history"},       {settings->pooled, "--pooled"},
        {settings->save_model, "--save-model"}, {settings->state, "--state"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (others[i].given) {
            return ss_fail(error,
                           "--seeds does not go with %s; to use that, scan the output of smartscan "
                           "ipv6 generate with -I",
                           others[i].name);
        }
    }
    return (settings->max_targets && !strchr(settings->max_targets, '%')) ||
           ss_fail(error, "--seeds needs a number of probes; give -n N");
}

// The seeds within the scope, and where each /64 of them begins.
static GArray *seeds_in_scope(const scan_job *job, GArray *starts) {
    GArray *seeds = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (guint i = 0; i < job->seeds->len; i++) {
        ss_ipv6 seed = g_array_index(job->seeds, ss_ipv6, i);
        if (!ss_ranges6_has(job->scope, seed)) {
            continue;
        }
        if (!seeds->len || (g_array_index(seeds, ss_ipv6, seeds->len - 1) ^ seed) >> 64) {
            g_array_append_val(starts, seeds->len);
        }
        g_array_append_val(seeds, seed);
    }
    return seeds;
}

// Each shard hunts in its own stretch of the address space, so that no address is probed twice.
// The stretches hold equally many of the seeds' /64s. Every shard still learns from all the seeds.
static bool confine_to_shard(scan_job *job, uint32_t addresses, GError **error) {
    uint64_t shard = job->settings->shard.value, shards = job->settings->shards.value;
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) seeds = seeds_in_scope(job, starts);
    if (starts->len < shards) {
        return ss_fail(error,
                       "the seeds lie in %u /64s, and each shard needs one; give fewer --shards",
                       starts->len);
    }
    guint first = g_array_index(starts, guint, shard * starts->len / shards);
    ss_range6 own = {shard ? g_array_index(seeds, ss_ipv6, first) >> 64 << 64 : 0, ~(ss_ipv6)0};
    if (shard + 1 < shards) {
        guint end = g_array_index(starts, guint, (shard + 1) * starts->len / shards);
        own.last = (g_array_index(seeds, ss_ipv6, end) >> 64 << 64) - 1;
        g_array_set_size(seeds, end);
    }
    g_autoptr(ss_ranges6) stretch = g_array_append_vals(ss_ranges6_new(), &own, 1);
    g_autoptr(ss_ranges6) whole = job->scope;
    job->scope = ss_ranges6_intersect(whole, stretch);
    // Routes and the ceiling go by this shard's seeds.
    ss_stand_ins_free(job->targets->stand_ins);
    job->targets->stand_ins =
        ss_stand_ins_reserve(addresses, g_array_remove_range(seeds, 0, first));
    return true;
}

// The generator reads the model itself; this puts it in the record, and keeps outputs off it.
static bool add_model_source(const char *path, GArray *sources, GError **error) {
    g_autoptr(ss_veclm) model = ss_veclm_load(path, sources, error);
    return model;
}

static ss_digest describe_hunt(const scan_job *job, const ss_generator_kind *kind) {
    g_autofree char *text =
        g_strdup_printf("%s %d %s", kind->name, job->settings->spread,
                        ss_digest_of(job->scope->data, job->scope->len * sizeof(ss_range6)).hex);
    return ss_digest_of(text, strlen(text));
}

bool scan_job_load_hunt(scan_job *job, uint32_t port_count, GError **error) {
    const scan_settings *settings = job->settings;
    uint64_t probes;
    if (!check_settings(settings, error) || !scan_settings_budget(settings, 0, &probes, error)) {
        return false;
    }
    uint64_t addresses = probes / port_count / settings->shards.value;
    if (!addresses || addresses > SS_STAND_IN_LIMIT) {
        return ss_fail(error,
                       "with --seeds, -n must cover 1 to %d addresses on every port, in each shard",
                       SS_STAND_IN_LIMIT);
    }
    const ss_generator_kind *kind =
        choose_generator(settings->generator, settings->model, settings->spread, error);
    g_autoptr(ss_ranges6) aliased =
        kind ? ss_ipv6_ranges_load(settings->aliased, "aliased", true, job->sources, error) : NULL;
    job->seeds =
        aliased ? ss_ipv6_addresses_load(settings->seeds, "seeds", job->sources, error) : NULL;
    g_autoptr(ss_ranges6) scope = NULL;
    job->targets = job->seeds ? ss_targets_reserve(&settings->targets, job->seeds,
                                                   (uint32_t)addresses, &scope, job->sources, error)
                              : NULL;
    if (!job->targets) {
        return false;
    }
    job->scope = ss_ranges6_subtract(scope, aliased);
    job->hunt_digest = describe_hunt(job, kind);
    if ((settings->shards.value > 1 && !confine_to_shard(job, (uint32_t)addresses, error)) ||
        (settings->model && !add_model_source(settings->model, job->sources, error))) {
        return false;
    }
    job->hunt =
        (ss_hunt){kind,
                  {job->seeds, job->scope, addresses, settings->seed.value, settings->spread,
                   settings->model, .temperature = SS_DEFAULT_TEMPERATURE},
                  job->targets->stand_ins,
                  .aliased = ss_ranges6_new()};
    job->options.method = &SS_HUNT_METHOD;
    return true;
}

static bool skip_ipv4(void *context G_GNUC_UNUSED, uint32_t address G_GNUC_UNUSED,
                      uint32_t port G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return true;
}

static bool add_responder(void *context, ss_ipv6 address, uint32_t port, GError **error) {
    const scan_job *job = context;
    if (port == SS_BARE_ADDRESS && job->space->port_count > 1) {
        return ss_fail(error, "the file has no port column, and several ports are scanned; name "
                              "its port as PORT=FILE");
    }
    ss_pair6 pair = {address, port == SS_BARE_ADDRESS ? job->space->ports[0] : (uint16_t)port};
    enum { ROW_LIMIT = 1 << 27 };
    return g_array_append_val(job->replayed6, pair)->len <= ROW_LIMIT ||
           ss_fail(error, "more than %d IPv6 rows; replay fewer ports", ROW_LIMIT);
}

bool scan_job_replay_hunt(scan_job *job, const char *source, GError **error) {
    job->replayed6 = job->replayed6 ? job->replayed6 : g_array_new(FALSE, FALSE, sizeof(ss_pair6));
    return ss_results_visit_both(
        source, ss_results_protocol(job->settings->wire.probe_module), skip_ipv4, add_responder,
        job, ss_sources_add(job->sources, "replay", ss_results_path(source)), error);
}

char **scan_job_aliased(const scan_job *job) {
    g_autoptr(GStrvBuilder) prefixes = g_strv_builder_new();
    for (guint i = 0; job->hunt.aliased && i < job->hunt.aliased->len; i++) {
        ss_range6 range = ss_ranges6_at(job->hunt.aliased, i);
        unsigned length = 128;
        while (ss_range6_of_prefix(range.first, length).last != range.last) {
            length--;
        }
        char text[SS_IPV6_TEXT + 4];
        g_snprintf(ss_ipv6_format(text, range.first), 5, "/%u", length);
        g_strv_builder_add(prefixes, text);
    }
    return g_strv_builder_end(prefixes);
}

void scan_job_say_hunt(const scan_job *job) {
    g_auto(GStrv) aliased = scan_job_aliased(job);
    for (char **prefix = aliased; *prefix; prefix++) {
        scan_log_note(&job->log,
                      "%s is aliased: everything in it answers, so its rows are left out", *prefix);
    }
    if (job->hunt.addresses < job->space->address_count &&
        ss_scan_outcome(job->scan)->ending == SS_END_DONE) {
        scan_log_note(&job->log, "the generator ran dry after %" PRIu64 " addresses",
                      job->hunt.addresses);
    }
    scan_log_note(&job->log,
                  "probed %" PRIu64 " addresses, %" PRIu64
                  " of them to test for aliasing, and found %" PRIu64 " responders",
                  job->hunt.addresses, job->hunt.alias_tests,
                  ss_scan_outcome(job->scan)->tally.unique_successes);
}
