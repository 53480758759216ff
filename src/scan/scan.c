#include "internals.h"

#include <math.h>

// How much of what is left of a budget the control sample may take.
static const double CONTROL_PART_OF_BUDGET = 0.3;
enum { PLANNING_POLL_MS = 50, FEWEST_TO_JUDGE_BY = 4 };

uint64_t ss_control_key(uint64_t seed, const GArray *sources) {
    uint64_t key = ss_derive_key(seed, "control");
    for (guint i = 0; i < sources->len; i++) {
        const ss_source *source = &g_array_index(sources, ss_source, i);
        if (g_str_equal(source->role, "model") || g_str_equal(source->role, "history")) {
            key = ss_derive_key(key, source->digest.hex);
        }
    }
    return key;
}

ss_scan *ss_scan_new(const ss_scan_options *options, GError **error) {
    g_autoptr(ss_scan) scan = g_new0(ss_scan, 1);
    const ss_space *space = scan->space = options->plan.space;
    scan->options = *options;
    scan->options.plan.reached = scan->reached = ss_pairset_new(space);
    scan->found = ss_pairset_new(space);
    bool learns = options->method && !options->idle;
    scan->planner = learns ? options->method->create(&scan->options.plan, error)
                           : ss_sweep_new(&scan->options.plan);
    if (!scan->planner) {
        return NULL;
    }
    scan->running_groups = 1;
    if (learns && options->plan.tpr < 1) {
        ss_certify_options promise = {options->plan.tpr, options->plan.pooled, options->control_key,
                                      options->plan.budget, options->earlier_shares};
        scan->certifier = ss_certifier_new(&promise, scan->reached, scan->found);
        scan->running_groups = ss_certifier_groups(scan->certifier);
    }
    scan->stopped = g_new0(bool, scan->running_groups);
    scan->expected_pairs = g_new0(double, scan->running_groups);
    return g_steal_pointer(&scan);
}

static void free_lesson(void *entry) {
    ss_round_free(((lesson *)entry)->picks);
    g_free(entry);
}

void ss_scan_free(ss_scan *scan) {
    courier_clear(&scan->courier);
    g_queue_clear_full(&scan->lessons, free_lesson);
    if (scan->planner) {
        scan->planner->free(scan->planner);
    }
    g_clear_pointer(&scan->certifier, ss_certifier_free);
    g_clear_pointer(&scan->middleboxes, ss_middleboxes_free);
    ss_pairset_free(scan->reached);
    ss_pairset_free(scan->found);
    g_free(scan->stopped);
    g_free(scan->expected_pairs);
    g_free(scan->outcome.ports);
    g_free(scan);
}

// A call into the planner.
typedef struct {
    ss_planner *planner;
    ss_round *round;
    const ss_mask *hits; // set: observe the round; NULL: plan it
    GError *error;
    GAsyncQueue *done;
} planner_call;

static void *call_planner(void *context) {
    planner_call *call = context;
    if (call->hits) {
        call->planner->observe(call->planner, call->round, call->hits);
    } else {
        call->planner->plan(call->planner, call->round, &call->error);
    }
    if (call->done) {
        g_async_queue_push(call->done, call);
    }
    return NULL;
}

// On the wire the planner thinks on a thread of its own, so that results keep flowing.
static bool consult_planner(ss_scan *scan, ss_round *round, const ss_mask *hits) {
    planner_call call = {scan->planner, round, .hits = hits};
    int64_t start = g_get_monotonic_time();
    if (scan->courier.transport->instant || !scan->options.method) {
        call_planner(&call);
    } else {
        g_autoptr(GAsyncQueue) done = call.done = g_async_queue_new();
        GThread *thread = g_thread_new("planner", call_planner, &call);
        while (!g_async_queue_timeout_pop(done, PLANNING_POLL_MS * 1000)) {
            courier_poll(&scan->courier, 0);
        }
        g_thread_join(thread);
    }
    scan->outcome.planning_us += g_get_monotonic_time() - start;
    scan->courier.progress.phase = scan->planner->phase;
    if (call.error) {
        courier_halt(&scan->courier, SS_END_ERROR, call.error);
    }
    return !scan->courier.halted;
}

// Gives the planner the answers to its oldest round, stored ones from the sample included.
static bool teach(ss_scan *scan) {
    lesson *oldest = g_queue_peek_head(&scan->lessons);
    if (!courier_wait_for(&scan->courier, &scan->control.unsent) ||
        !courier_wait_for(&scan->courier, &oldest->errand.unanswered)) {
        return false;
    }
    g_autofree ss_mask *hits = g_new(ss_mask, oldest->picks->picks->len + 1);
    for (guint i = 0; i < oldest->picks->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(oldest->picks, i);
        hits[i] = ss_mask_and(pick->mask, ss_pairset_get(scan->found, pick->block, pick->port));
        if (scan->certifier && ss_mask_any(hits[i])) {
            ss_certifier_note_lesson(scan->certifier, pick, hits[i], oldest->draws);
        }
    }
    bool running = consult_planner(scan, oldest->picks, hits);
    free_lesson(g_queue_pop_head(&scan->lessons));
    courier_release_rows(&scan->courier, false);
    return running;
}

static bool draw_sample(ss_scan *scan) {
    for (ss_round *round; (round = ss_certifier_draw(scan->certifier));) {
        if (round->pair_count > courier_spare_pairs(&scan->courier)) {
            // Part of a sample is no sample.
            ss_round_free(round);
            scan->control.unanswered++;
            scan->outcome.ending = SS_END_MAX_PAIRS;
            return false;
        }
        courier_send(&scan->courier, round, &scan->control);
        if (!courier_wait_for_room(&scan->courier)) {
            return false;
        }
    }
    return true;
}

static void note_answered_draws(ss_scan *scan) {
    if (!scan->control.unanswered && !scan->courier.halted) {
        ss_certifier_answered(scan->certifier, ss_certifier_draws(scan->certifier));
    }
}

static bool size_samples(ss_scan *scan) {
    const ss_plan_options *plan = &scan->options.plan;
    uint32_t groups = ss_certifier_groups(scan->certifier);
    note_answered_draws(scan);
    for (uint32_t group = 0; ss_certifier_draws(scan->certifier) && group < groups; group++) {
        ss_forecast forecast;
        if (!ss_certifier_is_sized(scan->certifier, group) &&
            scan->planner->forecast(scan->planner, group, &forecast)) {
            double spare =
                (double)(plan->budget - MIN(plan->budget, scan->outcome.tally.pairs_sent));
            ss_certifier_size(scan->certifier, group, &forecast,
                              plan->budget ? CONTROL_PART_OF_BUDGET * spare / groups : INFINITY);
            scan->expected_pairs[group] = ss_forecast_probes(&forecast, (1 - plan->tpr) * 0.7);
        }
    }
    return draw_sample(scan);
}

static bool may_stop(const ss_scan *scan, uint32_t group) {
    return !scan->stopped[group] && ss_certifier_worth_testing(scan->certifier, group);
}

static bool test_group(ss_scan *scan, uint32_t group) {
    scan->courier.progress.phase = "certifying";
    if (!courier_wait_for_all(&scan->courier)) {
        return false;
    }
    note_answered_draws(scan);
    if (ss_certifier_test(scan->certifier, group)) {
        scan->stopped[group] = true;
        scan->running_groups--;
        if (!scan->options.plan.pooled) {
            scan->planner->stop(scan->planner, group);
        }
    }
    return true;
}

static bool test_groups(ss_scan *scan) {
    for (uint32_t group = 0; group < ss_certifier_groups(scan->certifier); group++) {
        if (may_stop(scan, group) && !test_group(scan, group)) {
            return false;
        }
    }
    return true;
}

// Sends a planner's round, less the pairs whose answers the sample holds. Picks are taken in the
// planner's order, and a port stops at the very pick that completes its proof.
static bool admit(ss_scan *scan, const ss_round *round) {
    courier *post = &scan->courier;
    ss_certifier *certifier = scan->certifier;
    lesson *entry = g_new0(lesson, 1);
    entry->picks = ss_round_new();
    entry->draws = certifier ? ss_certifier_draws(certifier) : 0;
    g_queue_push_tail(&scan->lessons, entry);
    // A planner may go on with a stopped port, for what it shows about the others.
    g_autofree bool *was_stopped =
        g_memdup2(scan->stopped, certifier ? ss_certifier_groups(certifier) : 1);
    ss_round *probes = ss_round_new();
    bool running = true;
    for (guint i = 0; running && i < round->picks->len; i++) {
        ss_pick pick = *ss_round_pick(round, i);
        uint32_t group = certifier ? ss_certifier_group_of(certifier, pick.port) : 0;
        if (scan->stopped[group] && !was_stopped[group]) {
            continue;
        }
        ss_mask unknown =
            certifier
                ? ss_mask_minus(pick.mask, ss_certifier_sample(certifier, pick.block, pick.port))
                : pick.mask;
        uint64_t spare = courier_spare_pairs(post) - probes->pair_count;
        if (ss_mask_count(unknown) > spare) {
            pick.mask =
                ss_mask_and(pick.mask, ss_mask_below(ss_mask_select(&unknown, (unsigned)spare)));
            scan->outcome.ending = SS_END_MAX_PAIRS;
            running = false;
        }
        ss_round_add(probes, pick.block, pick.port, ss_mask_and(unknown, pick.mask));
        ss_round_add(entry->picks, pick.block, pick.port, pick.mask);
        ss_pairset_add(scan->reached, pick.block, pick.port, pick.mask);
        if (certifier && ss_certifier_note_reached(certifier, &pick) && may_stop(scan, group)) {
            courier_send(post, probes, &entry->errand);
            probes = ss_round_new();
            running &= test_group(scan, group) && scan->running_groups;
        }
    }
    courier_send(post, probes, &entry->errand);
    return running;
}

static void forecast_pairs_left(ss_scan *scan) {
    uint32_t groups = scan->certifier ? ss_certifier_groups(scan->certifier) : 1;
    double left = 0;
    for (uint32_t group = 0; group < groups; group++) {
        double all = (double)scan->space->pair_count / groups;
        double done = (double)(groups > 1 ? scan->reached->counts[group] : scan->reached->total);
        double expected = scan->expected_pairs[group] > 0 ? scan->expected_pairs[group] : all;
        left += scan->stopped[group] ? 0 : fmax(expected - done, 0.05 * (all - done));
    }
    scan->courier.progress.pairs_left = fmin(left, (double)courier_spare_pairs(&scan->courier));
}

// The planner is one round ahead of its answers, on the wire and in a replay alike.
static bool learn_one_round(ss_scan *scan) {
    forecast_pairs_left(scan);
    if (scan->lessons.length > 1 && !teach(scan)) {
        return false;
    }
    if (scan->certifier) {
        if (!size_samples(scan) || !test_groups(scan) || !scan->running_groups) {
            return false;
        }
        ss_certifier_note_round(scan->certifier);
    }
    g_autoptr(ss_round) round = ss_round_new();
    if (!consult_planner(scan, round, NULL)) {
        return false;
    }
    return round->pair_count ? admit(scan, round) : scan->lessons.length && teach(scan);
}

static bool sweep_one_round(ss_scan *scan) {
    const ss_plan_options *plan = &scan->options.plan;
    uint64_t spare = courier_spare_pairs(&scan->courier);
    double all = (double)scan->space->pair_count / MAX(1, plan->shard_count);
    scan->courier.progress.pairs_left =
        fmin(fmax(0, all - (double)scan->outcome.tally.pairs_sent), (double)spare);
    ss_round *round = ss_round_new();
    consult_planner(scan, round, NULL);
    if (round->pair_count > spare) {
        round->pair_count = g_array_set_size(round->picks, (guint)spare)->len;
        scan->outcome.ending = SS_END_MAX_PAIRS;
    }
    bool more = round->pair_count > 0;
    courier_send(&scan->courier, round, NULL);
    return more && courier_wait_for_room(&scan->courier);
}

// Picks that were not answered count as never made.
static void forget_unanswered(ss_scan *scan) {
    for (const GList *link = scan->lessons.head; link; link = link->next) {
        const lesson *entry = link->data;
        for (guint i = 0; i < entry->picks->picks->len; i++) {
            const ss_pick *pick = ss_round_pick(entry->picks, i);
            ss_pairset_remove(scan->reached, pick->block, pick->port, pick->mask);
        }
    }
}

static void check_history(ss_scan *scan) {
    const GPtrArray *history = scan->options.plan.history;
    if (!scan->options.live || scan->courier.transport->instant ||
        scan->outcome.ending != SS_END_DONE || !history || !history->len ||
        scan->options.plan.shard_count > 1) {
        return;
    }
    const ss_pairset *newest = history->pdata[history->len - 1];
    uint64_t answered = 0;
    for (uint32_t port = 0; port < scan->space->port_count; port++) {
        for (uint32_t block = 0; newest->counts[port] && block < scan->space->block_count;
             block++) {
            answered += ss_mask_count(ss_mask_and(ss_pairset_get(newest, block, port),
                                                  ss_pairset_get(scan->found, block, port)));
        }
    }
    if (newest->total >= FEWEST_TO_JUDGE_BY && 2 * answered < newest->total) {
        GError *error = NULL;
        ss_fail(&error,
                "only %" G_GUINT64_FORMAT " of the newest history's %" G_GUINT64_FORMAT
                " responders answered, so no recall is claimed; check the path or, if the network "
                "has changed that much, scan once without --history",
                answered, newest->total);
        scan->outcome.unsound = true;
        courier_halt(&scan->courier, SS_END_ERROR, error);
    }
}

GArray *ss_scan_shares(const ss_scan *scan) {
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(double));
    for (uint32_t group = 0; scan->certifier && group < ss_certifier_groups(scan->certifier);
         group++) {
        double share = ss_certifier_final_share(scan->certifier, group);
        g_array_append_val(shares, share);
    }
    return shares;
}

bool ss_scan_run(ss_scan *scan, ss_transport *transport, const ss_observer *observer,
                 GError **error) {
    courier *post = &scan->courier;
    *post = (courier){&scan->options,
                      transport,
                      observer,
                      scan->certifier,
                      scan->found,
                      &scan->outcome,
                      .progress.phase = scan->planner->phase};
    post->gatekeeper = scan->planner->verdict ? scan->planner : NULL;
    courier_start(post);
    if (!scan->certifier) {
        courier_remember(post);
    }
    while (scan->planner->observe ? learn_one_round(scan) : sweep_one_round(scan)) {
    }
    post->progress.pairs_left = 0;
    courier_finish(post);
    while (scan->lessons.length && teach(scan)) {
    }
    courier_release_rows(post, true);
    courier_remember(post);
    check_history(scan);
    forget_unanswered(scan);
    if (scan->certifier) {
        note_answered_draws(scan);
        ss_certifier_close(scan->certifier);
        if (ss_certifier_sees_loss(scan->certifier)) {
            GError *loss = NULL;
            ss_fail(&loss, "sampled pairs answered more often than the rest, so probes were being "
                           "lost; no recall is claimed; scan again with a lower -r");
            scan->outcome.unsound = true;
            courier_halt(post, SS_END_ERROR, loss);
        }
    }
    sum_up(scan);
    if (post->error) {
        g_propagate_error(error, g_steal_pointer(&post->error));
        return false;
    }
    return true;
}

ss_bundle *ss_scan_model(const ss_scan *scan, GError **error) {
    return scan->planner->save(scan->planner, error);
}
