#include "scan_job.h"

#include "smartscan/base/address.h"

#include <math.h>

enum { METADATA_VERSION = 1, MOST_LISTED_RANGES = 50000 };

static const char *const ENDINGS[] = {
    [SS_END_DONE] = "done",
    [SS_END_MAX_PAIRS] = "max_targets",
    [SS_END_MAX_RUNTIME] = "max_runtime",
    [SS_END_MAX_RESULTS] = "max_results",
    [SS_END_SIGNAL] = "signal",
    [SS_END_ERROR] = "error",
};

static void put_time(json_object *record, const char *key, int64_t time_us) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(time_us / G_USEC_PER_SEC);
    g_autofree char *text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S%z");
    ss_json_put_text(record, key, text);
}

static void put_texts(json_object *record, const char *key, char **texts) {
    json_object *array = ss_json_put(record, key, json_object_new_array());
    for (; texts && *texts; texts++) {
        json_object_array_add(array, ss_json_text(*texts));
    }
}

// A longer list is left out: `inputs` identifies its file.
static void put_networks(json_object *record, const char *key, const ss_ranges *ranges) {
    json_object *array = ranges->len <= MOST_LISTED_RANGES
                             ? ss_json_put(record, key, json_object_new_array())
                             : NULL;
    for (guint i = 0; array && i < ranges->len; i++) {
        ss_range range = ss_ranges_at(ranges, i);
        for (char text[SS_PREFIX_TEXT]; ss_range_take_prefix(&range, text);) {
            json_object_array_add(array, json_object_new_string(text));
        }
    }
}

static void put_estimate(json_object *record, const char *key, double value) {
    ss_json_put(record, key, isnan(value) ? NULL : ss_json_number(value));
}

static json_object *describe_recall(const ss_recall *recall, uint64_t probes) {
    json_object *record = json_object_new_object();
    ss_json_put_count(record, "probes", probes);
    ss_json_put_count(record, "found", recall->found);
    ss_json_put_count(record, "answers_all", recall->answers_all);
    ss_json_put(record, "exhaustive", json_object_new_boolean(recall->exhaustive));
    ss_json_put_number(record, "control_fraction", recall->control_fraction);
    ss_json_put_count(record, "control_unreached", recall->unreached);
    put_estimate(record, "responders_estimate", recall->responders_estimate);
    put_estimate(record, "recall_estimate", recall->recall_estimate);
    put_estimate(record, "recall_lower_bound", recall->recall_lower_bound);
    return record;
}

static void put_ports(json_object *record, const scan_job *job, const ss_outcome *outcome) {
    const ss_space *space = job->space;
    json_object *ports = ss_json_put(record, "ports", json_object_new_object());
    json_object *named = ss_json_put(record, "target_ports", json_object_new_array());
    json_object *order = ss_json_put(record, "port_order", json_object_new_array());
    for (uint32_t i = 0; i < space->port_count; i++) {
        g_autofree char *key = g_strdup_printf("%u", space->ports[i]);
        ss_json_put(ports, key, describe_recall(&outcome->ports[i], scan_job_packets(job, i)));
        json_object_array_add(named, json_object_new_int(space->ports[i]));
        json_object_array_add(
            order,
            json_object_new_int(space->ports[outcome->port_order ? outcome->port_order[i] : i]));
    }
    if (job->options.plan.pooled) {
        ss_json_put(record, "pooled",
                    describe_recall(&outcome->all, scan_job_packets(job, SS_NONE)));
    }
}

static void put_sources(json_object *record, const GArray *sources) {
    json_object *inputs = ss_json_put(record, "inputs", json_object_new_array());
    for (guint i = 0; i < sources->len; i++) {
        const ss_source *source = &g_array_index(sources, ss_source, i);
        json_object *input = json_object_new_object();
        ss_json_put_text(input, "role", source->role);
        ss_json_put_text(input, "path", source->path);
        ss_json_put_text(input, "blake2b_256", source->digest.hex);
        json_object_array_add(inputs, input);
    }
}

static void put_zmap_counts(json_object *record, const scan_job *job, const ss_outcome *outcome) {
    const scan_settings *settings = job->settings;
    const ss_traffic *traffic = &job->transport->traffic;
    const ss_tally *tally = &outcome->tally;
    uint64_t scanned = MIN(tally->pairs_sent, scan_job_packets(job, SS_NONE));
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"packets_sent", scan_job_packets(job, SS_NONE)},
        {"targets_scanned", scanned},
        {"success_total", tally->successes},
        {"success_unique", tally->unique_successes},
        {"success_cooldown_total", tally->cooldown_successes},
        {"success_cooldown_unique", tally->cooldown_unique_successes},
        {"failure_total", tally->failures},
        {"output_results", tally->rows},
        {"send_to_failures", traffic->send_failures},
        {"pcap_recv", traffic->captured},
        {"pcap_drop", traffic->capture_drops},
        {"pcap_ifdrop", traffic->interface_drops},
        {"validation_passed", traffic->valid_replies},
        {"validation_failed", traffic->invalid_replies},
        {"blocklist_total_allowed", job->space->address_count},
        {"blocklist_total_not_allowed", (UINT64_C(1) << 32) - job->space->address_count},
        {"list_of_ips_count", job->targets->address_list_count},
        {"seed", settings->seed.value},
        {"seed_provided", settings->seed.given},
        {"max_targets", job->options.max_pairs},
        {"max_results", job->options.max_results},
        {"rate", ss_wire_rate(&settings->wire, job->space)},
        {"bandwidth", settings->wire.bandwidth},
        {"source_port_first", job->wire.source_port_first},
        {"source_port_last", job->wire.source_port_last},
        {"shard_num", settings->shard.value},
        {"total_shards", settings->shards.value},
        {"probe_ttl", settings->ttl.given ? settings->ttl.value : 64},
        {"packet_streams", MAX(1, settings->wire.probes)},
        {"senders", 1},
        {"default_mode",
         !settings->output.format && !settings->output.fields && !settings->output.filter},
        {"syslog", job->log.to_syslog},
        {"log_level", settings->verbosity.given ? settings->verbosity.value : 3},
        {"dryrun", settings->dryrun},
        {"quiet", settings->quiet},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        ss_json_put_count(record, counts[i].key, counts[i].value);
    }
    ss_json_put_number(record, "hitrate",
                       100.0 * (double)tally->unique_successes / (double)MAX(1, scanned));
    ss_json_put(record, "max_sendto_failures",
                json_object_new_int64((int64_t)settings->wire.failures_to_end - 1));
    ss_json_put_number(record, "min_hitrate", settings->min_hit_rate.value);
    ss_json_put_number(record, "max_runtime", settings->max_runtime.value);
    ss_json_put_number(record, "cooldown_secs",
                       (double)settings->wire.cooldown_us / G_USEC_PER_SEC);
}

static void put_zmap_texts(json_object *record, const scan_job *job, const ss_outcome *outcome) {
    const scan_settings *settings = job->settings;
    const ss_target_options *targets = &settings->targets;
    put_time(record, "send_start_time", outcome->started_us);
    put_time(record, "send_end_time", outcome->sending_ended_us);
    put_time(record, "recv_start_time", outcome->started_us);
    put_time(record, "recv_end_time", outcome->ended_us);
    put_texts(record, "cli_cidr_destinations", targets->arguments);
    ss_json_put_text(record, "allowlist_filename",
                     targets->allowlists ? targets->allowlists[0] : NULL);
    ss_json_put_text(record, "blocklist_filename",
                     targets->blocklists ? targets->blocklists[0] : NULL);
    ss_json_put_text(record, "list_of_ips_filename", targets->address_list);
    ss_json_put_text(record, "probe_module",
                     settings->wire.probe_module ? settings->wire.probe_module : "tcp_synscan");
    ss_json_put_text(record, "output_module",
                     settings->output.format ? settings->output.format : "csv");
    const char *output = settings->output_path;
    g_autofree char *absolute =
        output && !g_str_equal(output, "-") ? g_canonicalize_filename(output, NULL) : NULL;
    const char *const texts[][2] = {
        {"output_filename", absolute},
        {"output_filter", settings->output.filter},
        {"output_args", settings->output_args},
        {"probe_args", settings->wire.probe_args},
        {"deduplication_method", settings->output.keep_repeats ? "none" : "full"},
        {"log_file", settings->log_file},
        {"log_directory", settings->log_folder},
        {"notes", settings->notes},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        ss_json_put_text(record, texts[i][0], texts[i][1]);
    }
    if (settings->user_metadata) {
        ss_json_put(record, "user-metadata", json_tokener_parse(settings->user_metadata));
    }
    put_networks(record, "allowlisted_networks", job->targets->allowlisted);
    put_networks(record, "blocklisted_networks", job->targets->blocklisted);
    ss_json_put_text(record, "local_hostname", g_get_host_name());
    if (!job->transport->instant) {
        char source[SS_IPV6_TEXT], gateway[SS_IPV6_TEXT];
        if (job->wire.is_ipv6) {
            ss_ipv6_format(source, job->wire.source6);
            ss_ipv6_format(gateway, job->wire.gateway6);
        } else {
            ss_address_format(source, job->wire.source_address);
            ss_address_format(gateway, job->wire.gateway_address);
        }
        put_texts(record, "source_ips", (char *[]){source, NULL});
        for (unsigned i = 1; i < job->wire.source_count; i++) {
            ss_address_format(source, job->wire.sources[i]);
            json_object_array_add(json_object_object_get(record, "source_ips"),
                                  json_object_new_string(source));
        }
        ss_json_put_text(record, "gateway_ip", gateway);
        ss_json_put_text(record, "iface", job->wire.interface);
        ss_json_put_text(record, "source_mac", job->wire.source_mac);
        ss_json_put_text(record, "gateway_mac", job->wire.gateway_mac);
    }
}

json_object *scan_metadata(const scan_job *job, char **command_line) {
    const ss_outcome *outcome = ss_scan_outcome(job->scan);
    const ss_traffic *traffic = &job->transport->traffic;
    json_object *record = json_object_new_object();
    ss_json_put_count(record, "format_version", METADATA_VERSION);
    ss_json_put_text(record, "version", SMARTSCAN_VERSION);
    put_texts(record, "command_line", command_line);
    ss_json_put_text(record, "method",
                     job->options.method ? job->options.method->name : "exhaustive");
    ss_json_put_number(record, "tpr", job->options.plan.tpr);
    ss_json_put(record, "complete", json_object_new_boolean(outcome->ending < SS_END_SIGNAL));
    ss_json_put_text(record, "ended_by", ENDINGS[outcome->ending]);
    ss_json_put_text(record, "link", job->transport->link);
    ss_json_put_count(record, "pairs", job->pairs);
    ss_json_put_count(record, "probes", scan_job_packets(job, SS_NONE));
    ss_json_put_number(record, "planning_secs", (double)outcome->planning_us / G_USEC_PER_SEC);
    ss_json_put_number(record, "sender_idle_secs", (double)traffic->starved_us / G_USEC_PER_SEC);
    for (const char *const *key = (const char *[]){"scan_id", "total_pairs", NULL}; *key; key++) {
        ss_json_put(record, *key, json_object_get(json_object_object_get(job->facts, *key)));
    }
    if (job->seeds) {
        g_auto(GStrv) aliased = scan_job_aliased(job);
        put_texts(record, "aliased_prefixes", aliased);
        ss_json_put_count(record, "alias_tests", job->hunt.alias_tests);
        ss_json_put_text(record, "generator_name", job->hunt.kind->name);
    }
    put_ports(record, job, outcome);
    put_sources(record, job->sources);
    put_zmap_counts(record, job, outcome);
    put_zmap_texts(record, job, outcome);
    return record;
}
