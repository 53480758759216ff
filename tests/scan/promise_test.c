// Recall reaches --tpr in 95% of scans, whatever the model is worth.
#include "trial.h"

enum { PORTS = 4 };

// The sanitizers look for other faults, and need fewer scans.
#ifdef __SANITIZE_ADDRESS__
enum { NETWORKS = 12, SEEDS = 4 };
#else
enum { NETWORKS = 72, SEEDS = 20 };
#endif

// In turn: a fitting model, nothing to learn, a misleading database, and another network's bundle.
static score scan_many_networks(const char *method, unsigned networks) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/16", "80,443,22,25");
    g_autoptr(ss_bundle) stale = NULL;
    score total = {0};
    for (unsigned seed = 0; seed < networks; seed++) {
        unsigned kind = seed % 4;
        double tpr = (double[]){0.8, 0.9, 0.95}[seed % 3];
        g_autoptr(ss_pairset) truth = kind == 1 ? uniform_responders(space, seed, 0.05)
                                                : ss_synthetic_responders(space, seed, 3);
        g_autoptr(ss_geo) geo = ss_synthetic_geo(space, kind == 2 ? ~seed : seed, 3);
        ss_scan_options options = trial_options(method, space, geo, tpr, seed);
        options.control_key = ss_derive_key(seed, method);
        options.plan.bundle = kind == 3 ? stale : NULL;
        g_auto(trial) run = trial_run(&options, truth, false);
        for (uint32_t port = 0; port < PORTS; port++) {
            score_add(&total, &run, truth, port, tpr);
        }
        stale = stale ? stale : ss_scan_model(run.scan, NULL);
    }
    return total;
}

TEST(each_method_keeps_the_promise) {
    for (const ss_method *method = SS_METHODS; method->name; method++) {
        assert_promise_kept(method->name, scan_many_networks(method->name, NETWORKS), 3 * NETWORKS);
    }
}

TEST(rare_ports_come_out_right) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/16", "1,2,3");
    g_autoptr(ss_geo) geo = ss_synthetic_geo(space, 1, 1);
    for (const ss_method *method = SS_METHODS; method->name; method++) {
        score total = {0};
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            g_autoptr(ss_pairset) truth = ss_pairset_new(space);
            ss_pairset_add(truth, ss_hash(seed, 0) % 256, 1, ss_mask_of(77));
            for (uint64_t i = 1; truth->counts[2] < 300; i++) {
                ss_pairset_add(truth, (uint32_t)(ss_hash(seed, i) % (i % 50 ? 32 : 256)), 2,
                               ss_mask_of(ss_hash(i, seed) % 256));
            }
            ss_scan_options options = trial_options(method->name, space, geo, 0.95, seed);
            g_auto(trial) run = trial_run(&options, truth, false);
            for (uint32_t port = 0; port < 2; port++) {
                assert_true(run.outcome->ports[port].exhaustive);
                assert_int_equal(run.outcome->ports[port].found, port);
                assert_true(run.outcome->ports[port].recall_lower_bound == 1);
            }
            score_add(&total, &run, truth, 2, 0.95);
        }
        assert_promise_kept("300 responders", total, SEEDS / 2);
    }
}

// The /20 alone would be over 80% of the responders.
TEST(a_middlebox_does_not_meet_the_promise_alone) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/16", "80");
    g_autoptr(ss_geo) geo = ss_synthetic_geo(space, 1, 1);
    for (const ss_method *method = SS_METHODS; method->name; method++) {
        unsigned short_scans = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            g_autoptr(ss_pairset) truth = uniform_responders(space, seed, 0.012);
            for (uint32_t block = 32; block < 48; block++) {
                ss_pairset_add(truth, block, 0, SS_MASK_FULL);
            }
            ss_scan_options options = trial_options(method->name, space, geo, 0.8, seed);
            g_auto(trial) run = trial_run(&options, truth, false);
            assert_int_equal(run.outcome->ports[0].answers_all, 4096);
            assert_int_equal(run.outcome->ports[0].found, run.found->total - 4096);
            short_scans +=
                (double)run.outcome->ports[0].found < 0.8 * (double)(truth->total - 4096);
            ss_row row = {.reply = ss_reply_on_record(0x0a002005, 80)};
            ss_scan_mark(run.scan, &row);
            assert_true(row.answers_all);
        }
        assert_in_range(short_scans, 0, 3);
    }
}

TEST(a_budget_is_kept_and_its_bound_holds) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/14", "80,443");
    score total = {0};
    for (uint64_t seed = 0; seed < 2 * SEEDS; seed++) {
        g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, seed, 2);
        g_autoptr(ss_geo) geo = ss_synthetic_geo(space, seed, 2);
        ss_scan_options options = trial_options(SS_METHODS[seed % 2].name, space, geo, 0.99, seed);
        options.max_pairs = options.plan.budget = 100000;
        g_auto(trial) run = trial_run(&options, truth, false);
        assert_int_equal(run.outcome->ending, SS_END_MAX_PAIRS);
        assert_in_range(run.probes, 95000, 100000);
        for (uint32_t port = 0; port < 2; port++) {
            assert_true(run.outcome->ports[port].recall_lower_bound > 0.1);
            score_add(&total, &run, truth, port, 0);
        }
    }
    assert_promise_kept("budgets", total, 4 * SEEDS);
}

RUN_TESTS(T(each_method_keeps_the_promise), T(rare_ports_come_out_right),
          T(a_middlebox_does_not_meet_the_promise_alone), T(a_budget_is_kept_and_its_bound_holds))
