// Which addresses a scan may probe: what was named, less reserved and blocked ranges.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/ranges.h"

// The lists of strings end with NULL, or are NULL.
typedef struct {
    char **arguments;
    char **allowlists;
    char **blocklists;
    const char *address_list; // intersected with the arguments and allowlists
    char **stock_blocklists;  // block, except that reserved ranges follow our own rule
    bool skip_errors;
} ss_target_options;

typedef struct {
    ss_ranges *ranges;
    bool whole_internet; // nothing was named
    // What was named and left out, by cause.
    uint64_t reserved, blocked, not_allowed, ipv6_entries;
    ss_ranges *allowlisted, *blocklisted; // as the lists have them
    uint64_t address_list_count;
    ss_digest named; // of what was named, before any blocklist
} ss_targets;

ss_digest ss_ranges_digest(const ss_ranges *ranges);

// Appends the files read to `sources`. Fails when no address is left.
ss_targets *ss_targets_resolve(const ss_target_options *options, GArray *sources, GError **error);
void ss_targets_free(ss_targets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_targets, ss_targets_free)
