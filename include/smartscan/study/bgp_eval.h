// The evaluation of Sanchez et al., beside the untrained rules: each event is left out in turn.
#pragma once

#include "smartscan/report/report.h"
#include "smartscan/study/bgp_windows.h"

// `classifiers` ends with NULL. Returns the main table, which the report owns.
const ss_table *ss_bgp_evaluate(const ss_windows *windows, const ss_classifier *const *classifiers,
                                uint64_t seed, ss_report *report, GError **error);
