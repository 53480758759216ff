// What a scan must remember besides its answers: which scan it is, and its counts so far.
#include "scan_job.h"

#include <string.h>

static const char *const FILE_KEYS[KEPT_FILES] = {"results_size", "held_rows_size",
                                                  "probe_log_size"};

static const struct {
    const char *key;
    size_t offset;
} TALLY_KEYS[] = {
    {"successes", offsetof(ss_tally, successes)},
    {"unique_successes", offsetof(ss_tally, unique_successes)},
    {"failures", offsetof(ss_tally, failures)},
    {"rows", offsetof(ss_tally, rows)},
};

static void put_option(json_object *identity, const char *key, const char *text) {
    ss_json_put_text(identity, key, text ? text : "(none)");
}

// The keys are worded to follow "had other".
static json_object *describe(const scan_job *job, const ss_digest *probe) {
    const scan_settings *settings = job->settings;
    const ss_output_options *output = &settings->output;
    const ss_space *space = job->space;
    json_object *identity = json_object_new_object();
    ss_json_put_text(identity, "targets", job->targets->named.hex);
    ss_json_put_text(identity, "ports",
                     ss_digest_of(space->ports, space->port_count * sizeof *space->ports).hex);
    ss_json_put_text(identity, "probes or payloads", probe->hex);
    ss_json_put_count(identity, "seed", settings->seed.value);
    ss_json_put_number(identity, "--tpr", settings->tpr.value);
    ss_json_put_count(identity, "--pooled", settings->pooled);
    put_option(identity, "--method", job->options.method ? job->options.method->name : NULL);
    put_option(identity, "-n", settings->max_targets);
    ss_json_put_count(identity, "--shards", settings->shards.value);
    put_option(identity, "-O", output->format);
    put_option(identity, "-f", output->fields);
    put_option(identity, "--output-filter", output->filter);
    ss_json_put_count(identity, "--no-header-row", output->no_header);
    ss_json_put_count(identity, "--dryrun", settings->dryrun);
    g_autoptr(GString) replayed = g_string_new(NULL);
    for (guint i = 0; i < job->sources->len; i++) {
        const ss_source *source = &g_array_index(job->sources, ss_source, i);
        g_string_append(replayed, g_str_equal(source->role, "replay") ? source->digest.hex : "");
    }
    put_option(identity, "--replay files", replayed->str);
    if (job->seeds) {
        ss_json_put_text(identity, "generator or scope", job->hunt_digest.hex);
    }
    return identity;
}

bool scan_job_identify(scan_job *job, GError **error) {
    ss_digest probe;
    if (!ss_probe_digest(&job->settings->wire, job->space, &probe, error)) {
        return false;
    }
    job->identity = describe(job, &probe);
    g_autofree char *shared = g_strconcat(json_object_to_json_string(job->identity),
                                          ss_ranges_digest(job->targets->ranges).hex, NULL);
    ss_json_put_count(job->identity, "--shard", job->settings->shard.value);
    if (scan_job_resumes(job)) {
        job->facts = json_object_get(ss_json_get(job->state->record, "/facts", json_type_object));
        return state_folder_check(job->state, job->identity, error);
    }
    job->facts = json_object_new_object();
    ss_json_put_text(job->facts, "scan_id", ss_digest_of(shared, strlen(shared)).hex);
    ss_json_put_count(job->facts, "total_pairs",
                      ss_ranges_count(job->targets->ranges) * job->space->port_count *
                          (job->seeds ? job->settings->shards.value : 1));
    return true;
}

static json_object *item(json_object *note, const char *pointer, size_t index) {
    json_object *array = ss_json_get(note, pointer, json_type_array);
    return array ? json_object_array_get_idx(array, index) : NULL;
}

bool scan_job_restore(scan_job *job, GError **error) {
    g_autofree char *path = state_folder_file(job->state, "journal");
    job->journal = ss_journal_open(path, job->space, error);
    if (!job->journal) {
        return false;
    }
    json_object *note = ss_journal_last_note(job->journal);
    for (int i = 0; i < KEPT_FILES; i++) {
        job->kept_sizes[i] = json_object_get_uint64(json_object_object_get(note, FILE_KEYS[i]));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(TALLY_KEYS); i++) {
        *(uint64_t *)((char *)&job->options.earlier_tally + TALLY_KEYS[i].offset) =
            json_object_get_uint64(json_object_object_get(note, TALLY_KEYS[i].key));
    }
    job->earlier_shares = g_new(double, job->space->port_count);
    job->earlier_packets = g_new(uint64_t, job->space->port_count);
    for (uint32_t i = 0; i < job->space->port_count; i++) {
        job->earlier_shares[i] = json_object_get_double(item(note, "/control_shares", i));
        job->earlier_packets[i] = json_object_get_uint64(item(note, "/packets", i));
    }
    uint64_t swept = json_object_get_uint64(json_object_object_get(note, "swept"));
    job->options.plan.swept = job->options.method ? 0 : MIN(swept, job->pairs);
    job->options.earlier_shares = job->earlier_shares;
    job->options.earlier_responders = ss_journal_responders(job->journal);
    return true;
}

uint64_t scan_job_packets(const scan_job *job, uint32_t port) {
    uint64_t packets = 0;
    for (uint32_t i = port == SS_NONE ? 0 : port;
         i < (port == SS_NONE ? job->space->port_count : port + 1); i++) {
        packets += job->transport->traffic.port_packets[i] +
                   (job->earlier_packets ? job->earlier_packets[i] : 0);
    }
    return packets;
}

// Rows reach the disk before the checkpoint that counts them.
bool scan_job_checkpoint(const scan_job *job, const ss_tally *tally, uint64_t swept,
                         GError **error) {
    g_autoptr(json_object) note = json_object_new_object();
    for (int i = 0; i < KEPT_FILES; i++) {
        uint64_t size = 0;
        if (job->kept[i] && !ss_output_file_sync(job->kept[i], &size, error)) {
            return false;
        }
        ss_json_put_count(note, FILE_KEYS[i], size);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(TALLY_KEYS); i++) {
        ss_json_put_count(note, TALLY_KEYS[i].key,
                          *(const uint64_t *)((const char *)tally + TALLY_KEYS[i].offset));
    }
    ss_json_put_count(note, "swept", swept);
    json_object *packets = ss_json_put(note, "packets", json_object_new_array());
    for (uint32_t port = 0; port < job->space->port_count; port++) {
        json_object_array_add(packets, json_object_new_uint64(scan_job_packets(job, port)));
    }
    json_object *list = ss_json_put(note, "control_shares", json_object_new_array());
    g_autoptr(GArray) shares = ss_scan_shares(job->scan);
    for (guint i = 0; i < shares->len; i++) {
        json_object_array_add(list, json_object_new_double(g_array_index(shares, double, i)));
    }
    return ss_journal_checkpoint(job->journal, note, error);
}
