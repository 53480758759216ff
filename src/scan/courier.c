#include "courier.h"

#include "gate.h"
#include "smartscan/scan/replay.h"

#include <math.h>

enum {
    POLL_MS = 100,
    QUEUED_ROUNDS = 3,
    RESENDS = 8,
    LISTEN_AFTER_SIGNAL_US = 500000,
    CHECK_INTERVAL_US = 2000000,
    // A round waits no longer than the cooldown, which may be shorter than a round trip.
    LEAST_TRY_US = 500000,
    // Overdue replies that start a check: during a scan, and at the end of a sweep.
    DOUBT = 20,
    FINAL_DOUBT = 8,
};

typedef struct {
    ss_round *round;
    errand *errand;
    unsigned resends;
    uint64_t pairs_before; // sent ahead of it
    bool sent;
} flight;

static bool has_all_rows(const courier *self) {
    return self->options->max_results && self->outcome->tally.rows >= self->options->max_results;
}

static void report_row(courier *self, const ss_row *row) {
    const ss_reply *reply = &row->reply;
    bool is_new = reply->success && !row->repeat;
    ss_tally *tally = &self->outcome->tally;
    tally->failures += !reply->success;
    tally->successes += reply->success;
    tally->unique_successes += is_new;
    tally->cooldown_successes += reply->success && row->cooldown;
    tally->cooldown_unique_successes += is_new && row->cooldown;
    if (self->observer->row && self->observer->row(self->observer->context, row) &&
        ++tally->rows == self->options->max_results) {
        self->outcome->ending = SS_END_MAX_RESULTS;
    }
}

static void offer_witness(courier *self, const ss_row *row) {
    const ss_space *space = self->found->space;
    const ss_reply *reply = &row->reply;
    if (reply->success && !row->repeat && !self->transport->instant) {
        watchdog_keep_witness(&self->dog, &(ss_pick){ss_space_block(space, reply->target),
                                                     space->port_indexes[reply->target_port],
                                                     ss_mask_of(reply->target & 255)});
    }
}

static void take_reply(void *context, const ss_reply *reply) {
    courier *self = context;
    if (has_all_rows(self)) {
        return;
    }
    const ss_space *space = self->found->space;
    uint32_t block = ss_space_block(space, reply->target);
    uint32_t port = space->port_indexes[reply->target_port];
    unsigned bit = reply->target & 255;
    ss_mask known = ss_pairset_get(self->found, block, port);
    ss_row row = {*reply, .repeat = ss_mask_has(&known, bit), .cooldown = self->cooling_down};

    bool is_new = reply->success && !row.repeat;
    if (is_new) {
        ss_pairset_add(self->found, block, port, ss_mask_of(bit));
        if (self->certifier) {
            ss_certifier_note_found(self->certifier, block, port, bit);
        }
    }
    bool answers_check = reply->success && !self->transport->instant &&
                         watchdog_note_success(&self->dog, &(ss_pick){block, port, ss_mask_of(bit)},
                                               row.repeat, self->transport->traffic.packets);
    if (!self->gatekeeper) { // otherwise it may lie in an aliased prefix, which is left alone
        offer_witness(self, &row);
    }
    if (reply->remembered || answers_check) {
        return;
    }
    if (self->gatekeeper) {
        gate_hold(&self->gate, &row);
    } else {
        report_row(self, &row);
    }
}

static void release_row(void *context, const ss_row *row, bool keep) {
    courier *self = context;
    const ss_space *space = self->found->space;
    if (keep && self->outcome->ending != SS_END_MAX_RESULTS) {
        offer_witness(self, row);
        report_row(self, row);
    } else {
        ss_pairset_remove(self->found, ss_space_block(space, row->reply.target),
                          space->port_indexes[row->reply.target_port],
                          ss_mask_of(row->reply.target & 255));
    }
}

void courier_release_rows(courier *self, bool all) {
    gate_open(&self->gate, self->gatekeeper, all, release_row, self);
}

static void take_sent(void *context, const ss_probe *probes, size_t count) {
    const ss_observer *observer = ((courier *)context)->observer;
    observer->sent(observer->context, probes, count);
}

void courier_start(courier *self) {
    self->transport->sink = (ss_sink){take_reply, self->observer->sent ? take_sent : NULL, self};
    self->progress.traffic = &self->transport->traffic;
    self->progress.tally = &self->outcome->tally;
    self->outcome->tally = self->options->earlier_tally;
    self->outcome->tally.pairs_sent = self->options->plan.swept;
    self->outcome->started_us = g_get_real_time();
    int64_t runtime = self->options->max_runtime_us;
    self->deadline_us = runtime ? g_get_monotonic_time() + runtime : INT64_MAX;
    if (has_all_rows(self)) {
        courier_halt(self, SS_END_MAX_RESULTS, NULL);
    }
}

void courier_remember(courier *self) {
    const ss_pairset *earlier = self->options->earlier_responders;
    for (uint32_t port = 0; earlier && port < earlier->space->port_count; port++) {
        for (uint32_t block = 0; earlier->counts[port] && block < earlier->space->block_count;
             block++) {
            ss_replay_pick(earlier,
                           &(ss_pick){block, port, ss_pairset_rest(self->found, block, port)}, true,
                           &self->transport->sink);
        }
    }
}

static void free_flight(void *entry) {
    ss_round_free(((flight *)entry)->round);
    g_free(entry);
}

void courier_clear(courier *self) {
    g_queue_clear_full(&self->flights, free_flight);
    g_queue_clear_full(&self->gate, g_free);
    g_clear_error(&self->error);
}

static void launch(courier *self, flight details) {
    ss_round *round = details.round;
    errand *task = details.errand;
    if (!round->pair_count) {
        ss_round_free(round);
        return;
    }
    round->order_key =
        ss_hash(ss_derive_key(self->options->plan.seed, "order"), self->rounds_sent++);
    g_queue_push_tail(&self->flights, g_memdup2(&details, sizeof details));
    if (task) {
        task->unsent++;
        task->unanswered++;
    }
    if (!self->halted) {
        self->transport->submit(self->transport, round);
    }
}

void courier_send(courier *self, ss_round *round, errand *task) {
    uint64_t before = self->outcome->tally.pairs_sent;
    self->outcome->tally.pairs_sent += round->pair_count;
    launch(self, (flight){round, task, .pairs_before = before});
}

uint64_t courier_spare_pairs(const courier *self) {
    uint64_t limit = self->options->idle ? 0 : self->options->max_pairs;
    return limit || self->options->idle ? limit - MIN(limit, self->outcome->tally.pairs_sent)
                                        : UINT64_MAX;
}

void courier_halt(courier *self, ss_ending ending, GError *error) {
    // An error or a signal matters even in the cooldown of a scan that a limit has ended.
    if (!self->halted || ending > self->outcome->ending) {
        self->outcome->ending = ending;
    }
    if (error) {
        g_propagate_error(self->error ? NULL : &self->error, error);
    }
    if (!self->halted) {
        self->halted = true;
        self->transport->halt(self->transport);
    }
}

static void resend_silent(courier *self, const flight *lossy) {
    if (lossy->resends == RESENDS) {
        GError *error = NULL;
        ss_fail(&error, "probes or replies were still being dropped after %d tries; lower -r",
                RESENDS);
        courier_halt(self, SS_END_ERROR, error);
    }
    // Even after a halt: the flight keeps its pairs from counting as answered.
    ss_round *again = ss_round_new();
    again->patient = lossy->round->patient;
    again->shuffled = lossy->round->shuffled;
    for (guint i = 0; i < lossy->round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(lossy->round, i);
        ss_round_add(
            again, pick->block, pick->port,
            ss_mask_minus(pick->mask, ss_pairset_get(self->found, pick->block, pick->port)));
    }
    launch(self,
           (flight){again, lossy->errand, lossy->resends + 1, .pairs_before = lossy->pairs_before});
}

static void retire_flights(courier *self) {
    for (GList *link = self->flights.head, *next; link; link = next) {
        next = link->next;
        flight *entry = link->data;
        ss_round_state state = entry->round->state;
        if (!entry->sent && (state == SS_ROUND_SENT || state == SS_ROUND_SETTLED)) {
            entry->sent = true;
            if (entry->errand) {
                entry->errand->unsent--;
            }
        }
        if (state == SS_ROUND_SETTLED) {
            if (entry->round->lossy && !entry->round->is_check) {
                resend_silent(self, entry);
            }
            if (entry->errand) {
                entry->errand->unanswered--;
            }
            free_flight(entry);
            g_queue_delete_link(&self->flights, link);
        }
    }
}

// A check goes on, try after try, until any responder answers.
static void watch_path(courier *self, double doubt) {
    int64_t now = g_get_monotonic_time();
    bool due = self->dog.tries
                   ? now >= self->last_try_us + LEAST_TRY_US
                   : watchdog_is_uneasy(&self->dog, self->transport->traffic.packets, doubt);
    if (self->halted || self->check.unanswered || !due) {
        return;
    }
    self->last_try_us = now;
    ss_round *round = watchdog_next_try(&self->dog);
    if (round) {
        launch(self, (flight){round, &self->check, .pairs_before = UINT64_MAX});
        return;
    }
    GError *error = NULL;
    ss_fail(&error, "replies have stopped, even from hosts that answered earlier in this scan; no "
                    "recall is claimed; check the link and any firewall on the path");
    self->outcome->went_silent = true;
    courier_halt(self, SS_END_ERROR, error);
}

static void note_swept(courier *self) {
    self->progress.swept = self->outcome->tally.pairs_sent;
    for (const GList *link = self->flights.head; link; link = link->next) {
        self->progress.swept =
            MIN(self->progress.swept, ((const flight *)link->data)->pairs_before);
    }
}

bool courier_poll(courier *self, int timeout_ms) {
    const ss_observer *observer = self->observer;
    int64_t time_left_ms = (self->deadline_us - g_get_monotonic_time()) / 1000 + 1;
    GError *error = NULL;
    if (!self->transport->poll(self->transport, (int)CLAMP(time_left_ms, 0, timeout_ms), &error)) {
        courier_halt(self, SS_END_ERROR, g_steal_pointer(&error));
    }
    if (self->outcome->ending == SS_END_MAX_RESULTS) {
        // Replies are no longer taken, so no round counts as answered from here on.
        courier_halt(self, SS_END_MAX_RESULTS, NULL);
    } else {
        retire_flights(self);
    }
    note_swept(self);
    if (observer->tick && !observer->tick(observer->context, &self->progress, &error)) {
        courier_halt(self, SS_END_ERROR, error);
    }
    if (self->dog.tries || g_get_monotonic_time() >= self->last_try_us + CHECK_INTERVAL_US) {
        watch_path(self, DOUBT);
    }
    if (observer->signal && atomic_load(observer->signal)) {
        courier_halt(self, SS_END_SIGNAL, NULL);
    }
    if (g_get_monotonic_time() >= self->deadline_us) {
        self->deadline_us = INT64_MAX;
        courier_halt(self, SS_END_MAX_RUNTIME, NULL);
    }
    return !self->halted;
}

bool courier_wait_for(courier *self, const unsigned *count) {
    while (*count && !self->halted) {
        courier_poll(self, POLL_MS);
    }
    return !self->halted;
}

static unsigned count_queued(const courier *self) {
    unsigned queued = 0;
    for (const GList *link = self->flights.head; link; link = link->next) {
        queued += ((const flight *)link->data)->round->state == SS_ROUND_QUEUED;
    }
    return queued;
}

bool courier_wait_for_room(courier *self) {
    while (count_queued(self) >= QUEUED_ROUNDS && !self->halted) {
        courier_poll(self, POLL_MS);
    }
    return !self->halted;
}

bool courier_wait_for_all(courier *self) {
    return courier_wait_for(self, &self->flights.length);
}

void courier_finish(courier *self) {
    while (count_queued(self) && !self->halted) {
        courier_poll(self, POLL_MS);
    }
    // Late in a scan that skips, replies are too rare for a silence to stand out.
    watch_path(self, self->certifier ? -1 : INFINITY);
    self->deadline_us = INT64_MAX;
    self->cooling_down = true;
    self->progress.phase = "cooling down";
    self->progress.pairs_left = 0;
    self->outcome->sending_ended_us = g_get_real_time();
    const ss_transport *transport = self->transport;
    for (courier_poll(self, 0);;) {
        ss_ending ending = self->outcome->ending;
        int64_t wait_us = ending == SS_END_SIGNAL
                              ? MIN(transport->cooldown_us, LISTEN_AFTER_SIGNAL_US)
                              : transport->cooldown_us;
        if (!self->flights.length) {
            watch_path(self, FINAL_DOUBT);
        }
        int64_t left_us = transport->traffic.last_send_us + wait_us - g_get_monotonic_time();
        bool unanswered = (self->flights.length || self->dog.tries) && !self->halted;
        if (ending == SS_END_MAX_RESULTS || ending == SS_END_ERROR ||
            (left_us <= 0 && !unanswered)) {
            break;
        }
        self->progress.cooldown_left_us = MAX(left_us, 0);
        courier_poll(self, left_us > 0 ? (int)MIN(left_us / 1000 + 1, POLL_MS) : POLL_MS);
    }
    self->outcome->ended_us = g_get_real_time();
}
