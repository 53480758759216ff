// Digests, and the list of the files that a run has read.
#pragma once

#include <glib.h>

// BLAKE2b-256, in hex.
typedef struct {
    char hex[65];
} ss_digest;

ss_digest ss_digest_of(const void *bytes, size_t size);

// A file that a run depends on, for its record.
typedef struct {
    const char *role; // "database", "model", "history", "allowlist", ...
    const char *path;
    ss_digest digest;
} ss_source;

// Appends to a GArray of ss_source, and returns the digest for the caller to fill in at once.
ss_digest *ss_sources_add(GArray *sources, const char *role, const char *path);
