// The scan command's options, from the command line and ZMap's configuration file.
#pragma once

#include "options.h"
#include "smartscan/base/targets.h"
#include "smartscan/net/wire.h"
#include "smartscan/scan/output.h"

typedef struct {
    const char *ports;
    ss_target_options targets;
    bool consent;
    cli_count seed, shard, shards;

    cli_real tpr;
    const char *method;
    bool pooled;
    char **databases, **ribs, **history;
    const char *model, *save_model;

    const char *seeds, *generator;
    char **aliased;
    bool spread;

    ss_wire_options wire;
    cli_count rate, ttl, probes, batch, retries;
    const char *bandwidth, *max_failures, *cores;
    cli_real cooldown, min_hit_rate;
    const char *max_targets;
    cli_count max_results;
    cli_real max_runtime;
    char **replay;
    bool dryrun;
    const char *state;

    const char *output_path, *metadata_path, *probe_log_path, *status_path;
    ss_output_options output;
    const char *dedup, *output_args, *notes, *user_metadata;
    const char *log_file, *log_folder;
    cli_count verbosity;
    bool quiet, no_syslog;
    bool list_fields, list_probes, list_formats;

    const char *config; // the one in force, named or installed
} scan_settings;

extern const cli_syntax SCAN_SYNTAX;

// Also checks each value, fills in the defaults, and completes `wire` and `output`.
bool scan_settings_parse(scan_settings *settings, int argc, char **argv, GError **error);
void scan_settings_clear(scan_settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan_settings, scan_settings_clear)

// Adds the settings of the configuration file, and ZMap's installed blocklists.
bool scan_settings_configure(scan_settings *settings, GError **error);

// What -n comes to in a space of `pairs`, for all shards together; 0 is no limit.
bool scan_settings_budget(const scan_settings *settings, uint64_t pairs, uint64_t *limit,
                          GError **error);

static inline uint64_t scan_shard_part(const scan_settings *settings, uint64_t count) {
    return count / settings->shards.value +
           (settings->shard.value < count % settings->shards.value);
}

static inline bool scan_is_live(const scan_settings *settings) {
    return !settings->replay && !settings->dryrun;
}
