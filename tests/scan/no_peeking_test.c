// The planner knows only the answers to its own picks.
#include "trial.h"

// A planner that records the picks of the real one.
static const ss_method *spied_method;
static bool (*spied_plan)(ss_planner *, ss_round *, GError **);
static GArray *recorded_picks;

static bool plan_and_record(ss_planner *planner, ss_round *round, GError **error) {
    bool ok = spied_plan(planner, round, error);
    g_array_append_vals(recorded_picks, round->picks->data, round->picks->len);
    return ok;
}

static ss_planner *new_spy(const ss_plan_options *options, GError **error) {
    ss_planner *planner = spied_method->create(options, error);
    spied_plan = planner->plan;
    planner->plan = plan_and_record;
    return planner;
}

static GArray *picks_of(ss_scan_options options, const ss_pairset *truth, uint64_t control_key,
                        uint64_t *probes) {
    spied_method = options.method;
    options.method = &(ss_method){"spy", new_spy, true};
    options.control_key = control_key;
    recorded_picks = g_array_new(FALSE, FALSE, sizeof(ss_pick));
    g_auto(trial) run = trial_run(&options, truth, false);
    *probes = run.probes;
    return recorded_picks;
}

static void assert_control_key_is_unseen(ss_scan_options options, const ss_pairset *truth) {
    uint64_t probes[2];
    g_autoptr(GArray) first = picks_of(options, truth, 1, &probes[0]);
    g_autoptr(GArray) second = picks_of(options, truth, 2, &probes[1]);
    assert_int_not_equal(probes[0], probes[1]);
    assert_true(MIN(first->len, second->len) > 500);
    assert_memory_equal(first->data, second->data, MIN(first->len, second->len) * sizeof(ss_pick));
}

static void assert_unprobed_answers_are_unseen(ss_scan_options options, const ss_pairset *truth) {
    const ss_space *space = options.plan.space;
    g_auto(trial) first = trial_run(&options, truth, true);
    g_autoptr(ss_pairset) probed = ss_pairset_new(space);
    for (guint i = 0; i < first.log->len; i++) {
        uint64_t pair = g_array_index(first.log, uint64_t, i);
        ss_pairset_add(probed, ss_space_block(space, (uint32_t)(pair >> 16)),
                       space->port_indexes[pair & 0xffff], ss_mask_of(pair >> 16 & 255));
    }
    assert_int_equal(probed->total, first.probes); // no pair was probed twice
    assert_true(first.probes < space->pair_count * 9 / 10);

    g_autoptr(ss_pairset) flipped = ss_pairset_new(space);
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; block < space->block_count; block++) {
            ss_pairset_add(flipped, block, port, ss_pairset_get(first.found, block, port));
            ss_pairset_add(flipped, block, port,
                           ss_mask_minus(ss_pairset_rest(probed, block, port),
                                         ss_pairset_get(truth, block, port)));
        }
    }
    g_auto(trial) second = trial_run(&options, flipped, true);
    assert_int_equal(first.log->len, second.log->len);
    assert_memory_equal(first.log->data, second.log->data, first.log->len * sizeof(uint64_t));
}

static void check_each_method(const char *ports,
                              void (*check)(ss_scan_options, const ss_pairset *)) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/14", ports);
    for (const ss_method *method = SS_METHODS; method->name; method++) {
        for (uint64_t seed = 0; seed < 3; seed++) {
            g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, seed, 1);
            g_autoptr(ss_geo) geo = ss_synthetic_geo(space, seed, 1);
            ss_scan_options options = trial_options(method->name, space, geo, 0.95, seed);
            g_autoptr(ss_pairset) earlier = ss_synthetic_churn(truth, seed);
            g_autoptr(GPtrArray) history = g_ptr_array_new();
            g_ptr_array_add(history, earlier);
            options.plan.history = method->adapts && seed == 1 ? history : NULL;
            options.plan.pooled = method->adapts && seed == 2;
            check(options, truth);
        }
    }
}

TEST(answers_of_unprobed_pairs_change_nothing) {
    check_each_method("80,443,22", assert_unprobed_answers_are_unseen);
}

TEST(the_control_key_changes_only_where_the_picks_stop) {
    check_each_method("80", assert_control_key_is_unseen);
}

RUN_TESTS(T(answers_of_unprobed_pairs_change_nothing),
          T(the_control_key_changes_only_where_the_picks_stop))
