// What only the adaptive method does: neighbourhoods, history and the pooled promise.
#include "trial.h"

#ifdef __SANITIZE_ADDRESS__
enum { SEEDS = 3 };
#else
enum { SEEDS = 30 };
#endif

static ss_geo *no_database(const ss_space *space) {
    return ss_geo_load(NULL, space->ranges, NULL, NULL);
}

static GPtrArray *new_history(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)ss_pairset_free);
}

static ss_pairset *copy_of(const ss_pairset *set) {
    ss_pairset *copy = ss_pairset_new(set->space);
    for (uint32_t cell = 0; cell < set->space->block_count * set->space->port_count; cell++) {
        uint32_t block = cell / set->space->port_count, port = cell % set->space->port_count;
        ss_pairset_add(copy, block, port, ss_pairset_get(set, block, port));
    }
    return copy;
}

static uint64_t probes_of(const char *method, const ss_pairset *truth, const ss_geo *geo,
                          const GPtrArray *history) {
    ss_scan_options options = trial_options(method, truth->space, geo, 0.95, 1);
    options.plan.history = history;
    g_auto(trial) run = trial_run(&options, truth, false);
    return run.probes;
}

TEST(neighbours_beat_a_database_and_history_helps_further) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/13", "80,443");
    g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, 5, 1);
    g_autoptr(ss_geo) known = ss_synthetic_geo(space, 5, 1);
    g_autoptr(ss_geo) unknown = no_database(space);
    g_autoptr(GPtrArray) history = new_history();
    g_ptr_array_add(history, ss_synthetic_churn(truth, 1));
    uint64_t adaptive = probes_of("adaptive", truth, unknown, NULL);
    assert_true(adaptive < probes_of("sequential", truth, known, NULL));
    assert_true(probes_of("adaptive", truth, unknown, history) < adaptive);
}

// One AS announces a /12, and a few /24s of it on their own. Only those have hosts, and too few
// for a sample of each to show it.
TEST(the_length_of_a_route_tells_where_hosts_are) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/12", "80");
    g_autoptr(ss_pairset) truth = ss_pairset_new(space);
    g_autoptr(GArray) routes = g_array_new(FALSE, FALSE, sizeof(ss_route));
    g_array_append_vals(routes, &(ss_route){space->prefixes[0] << 8, 64500, 12}, 1);
    for (uint32_t block = 0; block < space->block_count; block++) {
        if (ss_uniform(1, block) < 0.2) {
            g_array_append_vals(routes, &(ss_route){space->prefixes[block] << 8, 64500, 24}, 1);
            ss_pairset_add(truth, block, 0, ss_sample_block(2, block, 0.01));
        }
    }
    g_autoptr(ss_geo) unknown = no_database(space);
    g_autoptr(ss_geo) routed = ss_geo_with_routes(unknown, (ss_route *)routes->data, routes->len);
    assert_in_range(probes_of("adaptive", truth, routed, NULL), 1,
                    probes_of("adaptive", truth, unknown, NULL) / 2);
}

TEST(with_no_structure_it_probes_about_the_promised_share) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/14", "80");
    g_autoptr(ss_pairset) truth = uniform_responders(space, 1, 0.05);
    g_autoptr(ss_geo) geo = no_database(space);
    ss_scan_options options = trial_options("adaptive", space, geo, 0.8, 1);
    g_auto(trial) run = trial_run(&options, truth, false);
    assert_in_range(100 * run.probes / space->pair_count, 79, 85);
}

TEST(a_wrong_history_is_probed_in_full_and_costs_no_recall) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/15", "80,443");
    g_autoptr(ss_geo) geo = no_database(space);
    score total = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, seed, 2);
        g_autoptr(GPtrArray) history = new_history();
        g_ptr_array_add(history, ss_synthetic_responders(space, ~seed, 2));
        ss_scan_options options = trial_options("adaptive", space, geo, 0.9, seed);
        options.plan.history = history;
        g_auto(trial) run = trial_run(&options, truth, true);
        score_add(&total, &run, truth, 0, 0.9);
        score_add(&total, &run, truth, 1, 0.9);
        g_autoptr(ss_pairset) unprobed = copy_of(history->pdata[0]);
        for (guint i = 0; i < run.log->len; i++) {
            uint64_t pair = g_array_index(run.log, uint64_t, i);
            ss_pairset_remove(unprobed, ss_space_block(space, (uint32_t)(pair >> 16)),
                              space->port_indexes[pair & 0xffff], ss_mask_of(pair >> 16 & 255));
        }
        assert_int_equal(unprobed->total, 0);
    }
    assert_promise_kept("wrong history", total, SEEDS);
}

TEST(the_pooled_promise_holds_and_claims_nothing_by_port) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/17", "1-16");
    g_autoptr(ss_geo) geo = no_database(space);
    score total = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, seed, 5);
        ss_scan_options options = trial_options("adaptive", space, geo, 0.9, seed);
        options.plan.pooled = true;
        g_auto(trial) run = trial_run(&options, truth, false);
        score_add(&total, &run, truth, SS_NONE, 0.9);
        assert_true(isnan(run.outcome->ports[3].recall_lower_bound));
    }
    assert_promise_kept("pooled", total, SEEDS / 2);
}

TEST(a_host_that_answers_on_every_port_is_set_apart) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/20", "1-500");
    g_autoptr(ss_geo) geo = no_database(space);
    g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, 2, 20);
    ss_pairset_remove(truth, 3, 0, SS_MASK_FULL);
    for (uint32_t port = 0; port < space->port_count; port++) {
        ss_pairset_add(truth, 3, port, ss_mask_of(0));
    }
    ss_scan_options options = trial_options("adaptive", space, geo, 0.9, 1);
    options.plan.pooled = true;
    g_auto(trial) run = trial_run(&options, truth, false);
    assert_in_range(run.outcome->all.answers_all, 32, 500);
    assert_true((double)run.outcome->all.found >= 0.88 * (double)(truth->total - 500));
    assert_true(run.probes < space->pair_count / 2);
    ss_row row = {.reply = ss_reply_on_record(0x0a000300, 1)};
    ss_scan_mark(run.scan, &row);
    assert_true(row.answers_all);
}

RUN_TESTS(T(neighbours_beat_a_database_and_history_helps_further),
          T(the_length_of_a_route_tells_where_hosts_are),
          T(with_no_structure_it_probes_about_the_promised_share),
          T(a_wrong_history_is_probed_in_full_and_costs_no_recall),
          T(the_pooled_promise_holds_and_claims_nothing_by_port),
          T(a_host_that_answers_on_every_port_is_set_apart))
