// What a bundle of the paper's methods would skip on one port, for another scanner (sections 21.6.3
// and 21.6.4).
#pragma once

#include "smartscan/base/output_file.h"
#include "smartscan/plan/chain.h"
#include "smartscan/study/corpus.h"

// Lists end with NULL, or are NULL.
typedef struct {
    uint16_t port;
    double tpr;
    ss_target_options targets;
    ss_place_files places;
    char **after;       // PORT=FILE for each earlier port of a sequential bundle
    char **sample;      // fresh results on the port, which set the threshold
    const char *probed; // the sample's probe log
} ss_blocklist_options;

typedef struct {
    ss_ranges *blocked;        // what is skipped, and every address that is not a target
    uint64_t targets, skipped; // addresses
    ss_operating_point point;
    uint64_t sample_responders;
} ss_blocklist;

// Appends the files read to `sources`.
ss_blocklist *ss_blocklist_new(const ss_bundle *bundle, const ss_blocklist_options *options,
                               GArray *sources, GError **error);
void ss_blocklist_free(ss_blocklist *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_blocklist, ss_blocklist_free)

// The fewest CIDRs that cover it, one a line.
bool ss_blocklist_write(const ss_blocklist *list, ss_output_file *out, GError **error);
