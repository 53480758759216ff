// Writes rows as csv or json.
#pragma once

#include "smartscan/base/output_file.h"
#include "smartscan/scan/fields.h"

// As typed; NULL where not given.
typedef struct {
    const char *format;
    const char *fields;
    bool no_header;
} ss_output_options;

typedef struct ss_output ss_output;

ss_output *ss_output_new(const ss_output_options *options, const ss_space *space, GError **error);
void ss_output_free(ss_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_output, ss_output_free)

// Writes the header, if any. Errors of the file show when it is flushed.
bool ss_output_start(ss_output *output, ss_output_file *file, GError **error);

// Returns whether the row passed the filter. With a late field, rows wait for ss_output_finish.
bool ss_output_add(ss_output *output, const ss_row *row);

bool ss_output_finish(ss_output *output, ss_scan *scan, GError **error);

// Appends one `address,port` line for each probe.
void ss_probe_log_write(ss_output_file *file, const ss_probe *probes, size_t count);
