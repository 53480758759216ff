// Finished scans to learn from or evaluate on. Every pair of the space was probed, so a pair
// without a row is closed.
#pragma once

#include "smartscan/base/pairset.h"
#include "smartscan/base/targets.h"
#include "smartscan/study/places.h"

// Lists end with NULL, or are NULL.
typedef struct {
    const char *ports;
    ss_target_options universe;
    char **results;     // [DATE=][PORT=]FILE
    const char *probed; // a probe log: only addresses probed on every port are kept
    ss_place_files places;
} ss_corpus_options;

typedef struct {
    char *date; // "" when the files have none
    ss_pairset *open;
} ss_snapshot;

typedef struct {
    ss_space *space;
    ss_geo *geo;
    GArray *snapshots;    // of ss_snapshot, oldest first
    GArray *send_periods; // from the metadata beside the results
    const char *untimed;  // a result file without such metadata, or NULL
} ss_corpus;

// Appends the files read to `sources`.
ss_corpus *ss_corpus_load(const ss_corpus_options *options, GArray *sources, GError **error);
void ss_corpus_free(ss_corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_corpus, ss_corpus_free)

static inline const ss_snapshot *ss_corpus_snapshot(const ss_corpus *corpus, size_t index) {
    return &g_array_index(corpus->snapshots, ss_snapshot, index);
}

// The pairs of `open` that a result file lists. A bare address stands for all its open ports.
ss_pairset *ss_subpopulation_load(const char *source, const ss_pairset *open, GArray *sources,
                                  GError **error);
