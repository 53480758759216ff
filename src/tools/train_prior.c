// Trains the adaptive method's prior from replayed scans. scripts/train-prior runs it.
//
//   train-prior OUT_DIR AS_MMDB COUNTRY_MMDB (PORTS UNIVERSE RESULTS)...
#include "smartscan/base/ports.h"
#include "smartscan/base/result_file.h"
#include "smartscan/base/targets.h"
#include "smartscan/plan/school.h"
#include "smartscan/scan/replay.h"
#include "smartscan/scan/scan.h"
#include "smartscan/scan/synthetic.h"

#include <stdio.h>

// Scans go deep, so that the prior also knows the rates that a high --tpr reaches.
static const double TPR = 0.98;
// A larger universe is thinned to this many addresses, in whole /12s.
static const double MOST_ADDRESSES = 2e8;

typedef enum { PLAIN, NO_DATABASE, WITH_HISTORY, SETTINGS } setting;

typedef struct {
    char *databases[3];
    ss_school *school;
    ss_bundle *prior; // the one that steers this generation's scans
    uint64_t seed;
} course;

static ss_ranges *thinned(const ss_ranges *universe, uint64_t key) {
    double share = MOST_ADDRESSES / (double)ss_ranges_count(universe);
    g_autoptr(ss_ranges) chosen = ss_ranges_new();
    for (uint32_t slash12 = 0; slash12 < 4096; slash12++) {
        if (ss_uniform(key, slash12) < share) {
            ss_ranges_add(chosen, ss_range_of_prefix(slash12 << 20, 12));
        }
    }
    ss_ranges_normalize(chosen);
    return ss_ranges_intersect(universe, chosen);
}

static bool replay_set(course *work, char **set, setting variant, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) ports = ss_ports_parse(set[0], error);
    ss_target_options universe = {.allowlists = (char *[]){set[1], NULL}};
    g_autoptr(ss_targets) targets = ports ? ss_targets_resolve(&universe, sources, error) : NULL;
    if (!targets) {
        return false;
    }
    uint64_t seed = ss_mix(++work->seed);
    g_autoptr(ss_ranges) ranges = thinned(targets->ranges, seed);
    g_autoptr(ss_space) space = ss_space_new(ranges, (const uint16_t *)ports->data, ports->len);
    g_autoptr(ss_pairset) truth = ss_results_load(set[2], space, NULL, error);
    g_autoptr(ss_geo) geo =
        truth ? ss_geo_load(variant == NO_DATABASE ? NULL : work->databases, ranges, sources, error)
              : NULL;
    if (!geo) {
        return false;
    }
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func((GDestroyNotify)ss_pairset_free);
    if (variant == WITH_HISTORY) {
        g_ptr_array_add(history, ss_synthetic_churn(truth, seed));
    }
    ss_scan_options options = {.plan = {.space = space,
                                        .geo = geo,
                                        .bundle = work->prior,
                                        .history = history,
                                        .school = work->school,
                                        .seed = seed,
                                        .tpr = TPR},
                               .method = ss_method_named("adaptive"),
                               .control_key = ss_mix(seed)};
    g_autoptr(ss_scan) scan = ss_scan_new(&options, error);
    ss_transport *transport = ss_replay_open(truth);
    bool ok = scan && ss_scan_run(scan, transport, &(ss_observer){0}, error);
    fprintf(stderr, "%s: probed %.1f%%\n", set[2],
            100 * (double)transport->traffic.packets / (double)space->pair_count);
    transport->close(transport);
    ss_school_end_scan(work->school);
    return ok;
}

// Each setting's scans are steered by the prior from those before, starting from none, so that
// the examples come to resemble what a scan with the final prior meets.
static bool train(course *work, char **sets, int count, GError **error) {
    static const setting ORDER[] = {PLAIN, NO_DATABASE, WITH_HISTORY, PLAIN};
    for (size_t step = 0; step < G_N_ELEMENTS(ORDER); step++) {
        for (int i = 0; i < count; i++) {
            if (!replay_set(work, sets + 3 * i, ORDER[step], error)) {
                return false;
            }
        }
        if (step == 0 || step + 1 == G_N_ELEMENTS(ORDER)) {
            ss_bundle *next = ss_school_train(work->school, error);
            if (!next) {
                return false;
            }
            ss_bundle_free(work->prior);
            work->prior = next;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc < 7 || (argc - 4) % 3) {
        fputs("usage: train-prior OUT_DIR AS_MMDB COUNTRY_MMDB (PORTS UNIVERSE RESULTS)...\n",
              stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(ss_school) school = ss_school_new();
    course work = {{argv[2], argv[3], NULL}, school, .prior = ss_bundle_new("adaptive")};
    bool ok = ss_bundle_check_destination(argv[1], &error) &&
              train(&work, argv + 4, (argc - 4) / 3, &error) &&
              ss_bundle_save(work.prior, argv[1], &error);
    ss_bundle_free(work.prior);
    if (!ok) {
        fprintf(stderr, "train-prior: %s\n", error->message);
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
