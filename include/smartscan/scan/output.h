// Writes rows as csv, json or ZGrab2's input.
#pragma once

#include "smartscan/base/output_file.h"
#include "smartscan/scan/fields.h"

// As typed; NULL where not given.
typedef struct {
    const char *probe_module;
    const char *format;
    const char *fields;
    const char *filter;
    bool no_header;
    bool keep_repeats; // no row counts as a repeat
} ss_output_options;

typedef struct ss_output ss_output;

// Ends with NULL.
extern const char *const SS_OUTPUT_FORMATS[];

ss_output *ss_output_new(const ss_output_options *options, const ss_space *space, GError **error);
void ss_output_free(ss_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_output, ss_output_free)

// Whether a field is late, so that rows must wait in a file until the scan is over.
bool ss_output_holds_rows(const ss_output *output);

// `held` is that file, open for reading too, or NULL. Write errors show when a file is flushed.
void ss_output_start(ss_output *output, ss_output_file *file, ss_output_file *held);
void ss_output_write_header(ss_output *output);

// Returns whether the row passed the filter.
bool ss_output_add(ss_output *output, const ss_row *row);

bool ss_output_finish(ss_output *output, ss_scan *scan, GError **error);

// Appends one `address,port` line for each probe.
void ss_probe_log_write(ss_output_file *file, const ss_space *space, const ss_probe *probes,
                        size_t count);
