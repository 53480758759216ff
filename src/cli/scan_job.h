// Everything that a scan needs, read and checked before its first packet.
#pragma once

#include "scan_settings.h"

typedef struct {
    scan_settings *settings;
    GArray *sources; // of ss_source
    ss_targets *targets;
    ss_space *space;
    ss_geo *geo;
    ss_bundle *bundle;
    GPtrArray *history; // of ss_pairset
    ss_pairset *replayed;
    ss_scan_options options;
    ss_scan *scan;
    ss_output *output;
    ss_transport *transport;
    ss_wire_facts facts;
    GPtrArray *files; // owns the three below
    ss_output_file *results, *metadata, *probe_log;
} scan_job;

// Empties no file and sends nothing.
bool scan_job_prepare(scan_job *job, scan_settings *settings, GError **error);
void scan_job_clear(scan_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan_job, scan_job_clear)

// The record of a finished or broken scan, for -m.
json_object *scan_metadata(const scan_job *job, char **command_line);
