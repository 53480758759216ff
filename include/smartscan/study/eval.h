// The evaluation of "Smart Internet Probing", on a corpus of one's own. See docs/research.md.
#pragma once

#include "smartscan/plan/bundle.h"
#include "smartscan/report/report.h"
#include "smartscan/study/corpus.h"

// Lists end with NULL, or are NULL.
typedef struct {
    uint64_t seed;
    char **subpopulations;           // NAME=[PORT=]FILE
    char **banners;                  // [PORT=]FILE
    unsigned runs;                   // of each live scan
    uint64_t live_pairs;             // a larger space is thinned for the live scans
    const ss_bundle *adaptive_model; // for `adaptive`; a new, empty bundle makes it start cold
    bool writes_split;
    void (*say)(const char *step); // may be NULL
} ss_eval_options;

// Fills the report. Returns its main table, which the report owns.
const ss_table *ss_evaluate(const ss_corpus *corpus, const ss_eval_options *options,
                            GArray *sources, ss_report *report, GError **error);
