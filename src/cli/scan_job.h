// Everything that a scan needs, read and checked before its first packet.
#pragma once

#include "log.h"
#include "smartscan/ipv6/hunt.h"
#include "smartscan/scan/journal.h"
#include "state_folder.h"

// The files whose lengths a checkpoint records.
enum { RESULTS, HELD_ROWS, PROBE_LOG, KEPT_FILES };

typedef struct {
    scan_settings *settings;
    GArray *sources; // of ss_source
    ss_targets *targets;
    ss_space *space;             // a shard's own when it learns; whole when it sweeps
    uint64_t pairs;              // this shard's
    json_object *identity;       // what a resumed scan must repeat
    json_object *facts;          // `scan_id` and `total_pairs`, which its shards share
    ss_geo_databases *databases; // open until the first probes are on their way
    ss_geo *geo;
    ss_bundle *bundle;
    GPtrArray *history; // of ss_pairset
    ss_pairset *replayed;
    ss_scan_options options;
    ss_scan *scan;
    ss_output *output;
    ss_transport *transport;
    ss_wire_facts wire;

    GArray *seeds, *replayed6; // with --seeds, as the three below
    ss_ranges6 *scope;
    ss_hunt hunt;
    ss_digest hunt_digest; // of the generator and the scope, which all shards must share

    GPtrArray *files; // owns those below
    ss_output_file *kept[KEPT_FILES], *metadata, *status;
    scan_log log;

    state_folder *state; // NULL without --state
    ss_journal *journal;
    uint64_t kept_sizes[KEPT_FILES];
    double *earlier_shares;
    uint64_t *earlier_packets; // by port
} scan_job;

static inline bool scan_job_resumes(const scan_job *job) {
    return job->state && job->state->record;
}

// Empties no file and sends nothing.
bool scan_job_prepare(scan_job *job, scan_settings *settings, GError **error);

// Returns the exit status.
int scan_job_run(scan_job *job, char **command_line, GError **error);

// Opening empties no file.
bool scan_job_open_files(scan_job *job, GError **error);

// Starts the state and the output files, or takes them back to the last checkpoint.
bool scan_job_start(scan_job *job, GError **error);

void scan_job_clear(scan_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan_job, scan_job_clear)

// Packets sent by all runs of the scan: to one port, or with SS_NONE to all.
uint64_t scan_job_packets(const scan_job *job, uint32_t port);

// What the user should know before the scan starts, and after it ends.
void scan_job_say_notes(const scan_job *job);
void scan_job_say_outcome(const scan_job *job);

// With --seeds: sets the targets and the method; reads one replayed file; lists the aliased
// prefixes found; and says how the scan went.
bool scan_job_load_hunt(scan_job *job, uint32_t port_count, GError **error);
bool scan_job_replay_hunt(scan_job *job, const char *source, GError **error);
char **scan_job_aliased(const scan_job *job);
void scan_job_say_hunt(const scan_job *job);

// Sets `identity` and `facts`; for an unfinished scan, checks the one and restores the other.
bool scan_job_identify(scan_job *job, GError **error);

// Opens the journal, and restores what its last checkpoint says.
bool scan_job_restore(scan_job *job, GError **error);
bool scan_job_checkpoint(const scan_job *job, const ss_tally *tally, uint64_t swept,
                         GError **error);

// The record of a finished or broken scan, for -m.
json_object *scan_metadata(const scan_job *job, char **command_line);
