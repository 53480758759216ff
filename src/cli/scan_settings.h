// The scan command's options, as typed.
#pragma once

#include "options.h"
#include "smartscan/base/targets.h"
#include "smartscan/net/wire.h"
#include "smartscan/scan/output.h"

typedef struct {
    const char *ports;
    ss_target_options targets;
    bool consent;
    cli_count seed;

    cli_real tpr;
    const char *method;
    bool pooled;
    char **databases, **history;
    const char *model, *save_model;

    ss_wire_options wire;
    cli_count rate;
    const char *bandwidth;
    cli_real cooldown;
    const char *max_targets;
    cli_count max_results;
    cli_real max_runtime;
    const char *replay;
    bool dryrun;

    const char *output_path, *metadata_path, *probe_log_path;
    ss_output_options output;
    bool quiet, list_fields;
} scan_settings;

// Also checks each value, fills in the defaults, and completes `wire`.
bool scan_settings_parse(scan_settings *settings, int argc, char **argv, GError **error);
void scan_settings_clear(scan_settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan_settings, scan_settings_clear)

// What -n comes to in a space of `pairs`; 0 is no limit.
bool scan_settings_max_pairs(const scan_settings *settings, uint64_t pairs, uint64_t *limit,
                             GError **error);
