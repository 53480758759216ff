// Which scanned networks had a routing alarm while they were probed.
#pragma once

#include "smartscan/base/output_file.h"
#include "smartscan/bgp/alarm.h"
#include "smartscan/report/report.h"
#include "smartscan/study/corpus.h"
#include "smartscan/study/merge.h"

typedef struct {
    ss_alarm alarm;
    uint64_t addresses; // that were scanned
    char *networks;     // the first few, as text
} ss_alarm_hit;

typedef struct {
    GArray *hits;        // of ss_alarm_hit
    ss_ranges *networks; // of all the hits
    char *summary;       // one line, which also counts the alarms that could not be placed
} ss_disturbance;

// Lists end with NULL, or are NULL.
typedef struct {
    const char *alarms;
    ss_place_files places;
    char **allowlists; // what was scanned; NULL: as the metadata has it
} ss_disturbance_options;

// Both append the files read to `sources`.
ss_disturbance *ss_disturbance_of_merge(const ss_merge *merge,
                                        const ss_disturbance_options *options, GArray *sources,
                                        GError **error);
ss_disturbance *ss_disturbance_of_corpus(const ss_corpus *corpus, const char *alarms,
                                         GArray *sources, GError **error);
void ss_disturbance_free(ss_disturbance *disturbance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_disturbance, ss_disturbance_free)

// Replaces the file's content with the networks, as -w reads them.
bool ss_disturbance_write_networks(const ss_disturbance *disturbance, ss_output_file *out,
                                   GError **error);

// An array of the hits, for metadata.
json_object *ss_disturbance_json(const ss_disturbance *disturbance);

void ss_disturbance_report(const ss_disturbance *disturbance, ss_report *report);
