// Text files, read a line at a time: plain, gzip, bzip2, xz or zstd, from a path or `-`.
#pragma once

#include "smartscan/base/error.h"

#include <stdint.h>

enum { SS_LINE_LIMIT = 16 << 20 };

// BLAKE2b-256, in hex.
typedef struct {
    char hex[65];
} ss_digest;

ss_digest ss_digest_of(const void *bytes, size_t size);

// Gets a line without its ending or byte order mark, and may change it. An error that it sets
// is given the file's name and the line's number.
typedef bool ss_line_handler(void *context, char *line, uint64_t number, GError **error);

// `digest`, unless NULL, gets the digest of the unpacked content.
bool ss_read_lines(const char *path, ss_line_handler *handler, void *context, ss_digest *digest,
                   GError **error);

// A file that a run depends on, for its record.
typedef struct {
    const char *role; // "database", "model", "history", "allowlist", ...
    const char *path;
    ss_digest digest;
} ss_source;

// Appends to a GArray of ss_source, and returns the digest for the caller to fill in at once.
ss_digest *ss_sources_add(GArray *sources, const char *role, const char *path);
