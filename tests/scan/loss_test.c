// Lost probes and replies are never learned as "closed".
#include "trial.h"

// A replay whose rounds lose their replies, with or without saying so.
typedef struct {
    ss_transport transport;
    ss_transport *inner;
    GQueue rounds;
    unsigned every, seen;
    bool admits_it;
    const ss_round *current;
    bool losing;
} leaky;

static void pass_reply(void *context, const ss_reply *reply) {
    leaky *self = context;
    bool lost =
        self->admits_it ? self->losing : !self->current->patient && ss_hash(1, reply->target) % 2;
    if (!lost) {
        self->transport.sink.reply(self->transport.sink.context, reply);
    }
}

static void submit(ss_transport *transport, ss_round *round) {
    g_queue_push_tail(&((leaky *)transport)->rounds, round);
}

static bool poll(ss_transport *transport, int timeout_ms, GError **error) {
    leaky *self = (leaky *)transport;
    ss_round *round = g_queue_pop_head(&self->rounds);
    if (round) {
        self->current = round;
        round->lossy = self->losing = self->admits_it && ++self->seen % self->every == 0;
        self->inner->submit(self->inner, round);
        self->inner->poll(self->inner, timeout_ms, error);
        transport->traffic = self->inner->traffic;
    }
    return true;
}

static void halt(ss_transport *transport) {
    g_queue_clear(&((leaky *)transport)->rounds);
}

static void close_leaky(ss_transport *transport) {
    leaky *self = (leaky *)transport;
    self->inner->close(self->inner);
    g_free(self);
}

static ss_transport *open_leaky(const ss_pairset *truth, unsigned every, bool admits_it) {
    leaky *self = g_new(leaky, 1);
    *self = (leaky){{submit, poll, halt, close_leaky, .instant = true},
                    ss_replay_open(truth),
                    .every = every,
                    .admits_it = admits_it};
    self->inner->sink = (ss_sink){pass_reply, NULL, self};
    return &self->transport;
}

static trial scan_leaky(const ss_pairset *truth, const char *method, unsigned every,
                        bool admits_it) {
    g_autoptr(ss_geo) geo = ss_synthetic_geo(truth->space, 1, 2);
    ss_scan_options options = trial_options(method, truth->space, geo, method ? 0.95 : 1, 1);
    return trial_over(&options, open_leaky(truth, every, admits_it), false);
}

TEST(dropped_replies_are_probed_again) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/13", "80");
    g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, 1, 2);
    g_auto(trial) sweep = scan_leaky(truth, NULL, 3, true);
    assert_int_equal(sweep.found->total, truth->total);
    assert_true(sweep.probes > space->pair_count);
    g_auto(trial) smart = scan_leaky(truth, SS_METHODS[0].name, 3, true);
    assert_null(smart.error);
    assert_true(trial_recall(&smart, truth, 0) > 0.94);
}

TEST(loss_that_cannot_be_repaired_claims_no_recall) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/13", "80");
    g_autoptr(ss_pairset) truth = ss_synthetic_responders(space, 1, 2);
    for (int admits_it = 0; admits_it < 2; admits_it++) {
        g_auto(trial) run = scan_leaky(truth, SS_METHODS[0].name, 1, admits_it);
        assert_error_has(&run.error, "lower -r");
        assert_true(run.outcome->ports[0].recall_lower_bound == 0);
    }
}

RUN_TESTS(T(dropped_replies_are_probed_again), T(loss_that_cannot_be_repaired_claims_no_recall))
