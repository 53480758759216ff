// A planner chooses what to probe next. It sees its own picks and their answers: never a socket,
// a replay file or the control sample.
#pragma once

#include "smartscan/base/forecast.h"
#include "smartscan/base/pairset.h"
#include "smartscan/base/round.h"
#include "smartscan/geo/geo.h"
#include "smartscan/plan/school.h"

// Everything pointed to must outlive the planner.
typedef struct {
    const ss_space *space;
    const ss_pairset *reached; // its picks so far, answered or not; the caller adds them
    const ss_geo *geo;
    const ss_bundle *bundle;  // NULL: learn from nothing
    const GPtrArray *history; // of ss_pairset, oldest first; may be NULL
    ss_school *school;        // gets the examples; may be NULL
    uint64_t seed;
    double tpr;
    bool pooled;
    uint64_t budget; // pairs; 0 is none
    uint64_t rate;   // pairs a second, so that a round lasts long enough; 0 where time is no object
    uint32_t shard, shard_count; // for a sweep, which takes every shard_count-th pair
    uint64_t swept;              // pairs that an earlier run of a sweep has settled
    void *method_options;
} ss_plan_options;

typedef enum { SS_VERDICT_PENDING, SS_VERDICT_KEEP, SS_VERDICT_DROP } ss_verdict;

typedef struct ss_planner ss_planner;

struct ss_planner {
    // Adds pairs not yet reached to an empty round. Leaving it empty asks for the answers of the
    // oldest round not yet observed or, when there is none, ends the scan.
    bool (*plan)(ss_planner *planner, ss_round *round, GError **error);

    // The rest are NULL in a planner that does not learn.

    // The oldest round not yet observed, less any picks cut by a stop, and each pick's responders.
    // A planner is never more than one round ahead of its answers.
    void (*observe)(ss_planner *planner, const ss_round *round, const ss_mask *hits);
    // The port has met its promise. It may still be probed, for what it shows about the others.
    void (*stop)(ss_planner *planner, uint32_t port);
    // For one port, or for all when pooled. False while it is too early to say.
    bool (*forecast)(ss_planner *planner, uint32_t port, ss_forecast *forecast);
    // What was learned.
    ss_bundle *(*save)(ss_planner *planner, GError **error);

    void (*free)(ss_planner *planner);
    // In a planner that generates its targets: whether an address's replies are results. Rows wait
    // for it, until the scan's end at most. It may be called while another thread plans.
    ss_verdict (*verdict)(const ss_planner *planner, uint32_t address);
    const char *phase;
    uint32_t *port_order; // port indexes; NULL while there is no order
};

typedef struct {
    const char *name;
    ss_planner *(*create)(const ss_plan_options *options, GError **error);
    bool adapts; // takes history and a pooled promise
} ss_method;

// The default first; ends with a NULL name.
extern const ss_method SS_METHODS[];
const ss_method *ss_method_named(const char *name);

// Every pair once, in keyed random order.
ss_planner *ss_sweep_new(const ss_plan_options *options);

ss_planner *ss_adaptive_new(const ss_plan_options *options, GError **error);
ss_planner *ss_parallel_new(const ss_plan_options *options, GError **error);
ss_planner *ss_sequential_new(const ss_plan_options *options, GError **error);

// Baselines for evaluations; they save no model. The second ranks prefixes by their density in a
// sample, as Klick et al. (IMC 2016) do from an earlier full scan.
ss_planner *ss_random_order_new(const ss_plan_options *options, GError **error);
ss_planner *ss_densest_first_new(const ss_plan_options *options, GError **error);
