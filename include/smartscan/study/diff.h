// What changed between two result files. A pair is called gone only if the newer scan probed it.
#pragma once

#include "smartscan/base/result_file.h"

typedef struct {
    const char *old_source, *new_source;
    // What the newer scan probed. With none of these, its metadata is looked for beside its
    // results.
    const char *probe_log, *metadata;
    bool exhaustive;
    const char *protocol; // NULL: that of the metadata, or TCP
} ss_diff_options;

typedef enum {
    SS_CHANGE_NEW,
    SS_CHANGE_GONE,
    SS_CHANGE_NOT_PROBED,
    SS_CHANGE_ABSENT, // gone or not probed: nothing tells which
} ss_change_kind;

typedef struct {
    uint64_t address; // see ss_diff_format_address
    uint32_t port;    // or SS_BARE_ADDRESS
    ss_change_kind kind;
} ss_change;

typedef struct {
    GArray *changes;    // of ss_change, by family, address and port
    GArray *addresses6; // of ss_ipv6, sorted: those of both files
    GArray *sources;    // of ss_source, without digests
    char *doubt;        // why some pairs are SS_CHANGE_ABSENT, or NULL
} ss_diff;

ss_diff *ss_diff_new(const ss_diff_options *options, GError **error);
void ss_diff_free(ss_diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_diff, ss_diff_free)

// Writes a change's address, terminated, into SS_IPV6_TEXT bytes and returns its end.
char *ss_diff_format_address(const ss_diff *diff, const ss_change *change, char *out);
