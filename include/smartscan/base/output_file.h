// A file being written, or standard output. Opening changes nothing, so that a run can find all
// its mistakes before it empties any file.
#pragma once

#include "smartscan/base/input.h"

#include <stdio.h>

typedef struct {
    const char *name; // for messages
    FILE *stream;
    bool created, started;
    int failure; // errno of the first failed write
} ss_output_file;

// `-` is standard output. Refuses a file that is among `sources`, or in `others` (of
// ss_output_file, which it joins and is owned by).
ss_output_file *ss_output_file_open(const char *path, const GArray *sources, GPtrArray *others,
                                    GError **error);

// A file for reading back too: at `path` or, when that is NULL, a temporary one.
ss_output_file *ss_output_file_scratch(const char *path, GPtrArray *others, GError **error);

// An empty list for `others`. Freeing it closes the files, and removes any that were created and
// never started.
GPtrArray *ss_output_files_new(void);

// Cuts a regular file to `size` bytes, and writes from there.
bool ss_output_file_start(ss_output_file *file, uint64_t size, GError **error);

void ss_output_file_write(ss_output_file *file, const char *bytes, size_t size);

// Fails if any write so far has.
bool ss_output_file_flush(ss_output_file *file, GError **error);

// Flushes a regular file to the disk and gives its size; for any other file, flushes and gives 0.
bool ss_output_file_sync(ss_output_file *file, uint64_t *size, GError **error);

// Whether what is written can be taken back: false for stdout, pipes and devices.
bool ss_output_file_is_regular(const ss_output_file *file);
