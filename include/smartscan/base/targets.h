// Which addresses a scan may probe: what was named, less reserved and blocked ranges.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/stand_ins.h"

// The lists of strings end with NULL, or are NULL.
typedef struct {
    char **arguments;
    char **allowlists;
    char **blocklists;
    const char *address_list; // intersected with the arguments and allowlists
    char **stock_blocklists;  // block, except that reserved ranges follow our own rule
    bool skip_errors;
    bool ipv4_only; // an IPv6 target is an error
} ss_target_options;

typedef struct {
    ss_ranges *ranges;       // stand-ins included
    ss_stand_ins *stand_ins; // NULL without IPv6 targets
    bool whole_internet;     // nothing was named
    // What was named and left out, by cause.
    uint64_t reserved, blocked, not_allowed;
    ss_ranges *allowlisted, *blocklisted; // as the lists have them
    uint64_t address_list_count;
    ss_digest named; // of what was named, before any blocklist
} ss_targets;

ss_digest ss_ranges_digest(const ss_ranges *ranges);

// Appends the files read to `sources`. Fails when no address is left.
ss_targets *ss_targets_resolve(const ss_target_options *options, GArray *sources, GError **error);

// For a scan that generates `count` IPv6 addresses from `seeds`, a sorted GArray of ss_ipv6.
// Arguments and allowlists only confine it, to `*scope`.
ss_targets *ss_targets_reserve(const ss_target_options *options, GArray *seeds, uint32_t count,
                               ss_ranges6 **scope, GArray *sources, GError **error);

void ss_targets_free(ss_targets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_targets, ss_targets_free)
