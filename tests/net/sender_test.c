#include "bytes.h"
#include "fixtures.h"
#include "sender.h"

#include <errno.h>

enum { PAIR_COUNT = 4096, AT_TYPE = 12, AT_DESTINATION = 30, AT_ASKED = 38 };

// A link that misbehaves as told, and what came of sending one round through it.
typedef struct {
    ss_link link;
    ss_send_result (*behave)(uint64_t call, uint32_t first_target, size_t count);
    ss_hop_kind hop_kind;
    ss_neighbours *neighbours;
    GArray *times; // of int64_t: when probes left
    unsigned batch, send_tries;
    uint64_t failures_to_end;
    uint64_t calls;
    unsigned left[PAIR_COUNT];
    guint logged;
    uint64_t failures;
    bool lossy;
} trial;

static int64_t fake_time;

static int64_t fake_clock(void) {
    return fake_time;
}

static uint32_t target_of(const ss_frame *frame) {
    return ss_get32(frame->bytes + AT_DESTINATION) - LAB_NETWORK;
}

static ss_send_result fake_send(ss_link *link, const ss_frame *frames, size_t count) {
    trial *t = (trial *)link;
    assert_true(!t->batch || count <= t->batch);
    ss_send_result result = t->behave(t->calls++, target_of(frames), count);
    for (size_t i = 0; i < result.taken; i++) {
        t->left[target_of(&frames[i])]++;
    }
    return result;
}

// Neighbours that answer only their second request.
static ss_send_result answer_late(ss_link *link, const ss_frame *frames, size_t count) {
    trial *t = (trial *)link;
    for (const ss_frame *frame = frames; frame < frames + count; frame++) {
        uint32_t asked = ss_get32(frame->bytes + AT_ASKED);
        if (ss_get16(frame->bytes + AT_TYPE) != ETH_P_ARP) {
            g_array_append_val(t->times, fake_time);
        } else if (t->left[asked - LAB_NETWORK]++) {
            ss_neighbours_learn(t->neighbours, asked, (ss_mac){{2}}, fake_time);
        }
    }
    return (ss_send_result){.taken = count};
}

static bool send_round(trial *t, const ss_space *space, ss_round *round, GError **error) {
    g_auto(ss_wire_settings) settings = settings_of((ss_wire_options){0}, space);
    g_autoptr(ss_neighbours) neighbours = t->neighbours = ss_neighbours_new();
    ss_paths paths = {.hops = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ss_hop)), 1),
                      .stretches[SS_V4] =
                          g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ss_stretch)), 1)};
    ss_news news = ss_news_make();
    g_autoptr(ss_schedule) schedule = ss_schedule_new(space, 10000, SS_SECOND, news.changes);
    fake_time = SS_SECOND;
    ss_schedule_add(schedule, round, fake_time);
    g_array_index(paths.hops, ss_hop, 0).kind = t->hop_kind;
    ss_sender sender = {
        .paths = &paths,
        .egresses = &(ss_egress){.link = &t->link},
        .neighbours = neighbours,
        .format = &settings.format,
        .schedule = schedule,
        .news = &news,
        .clock = fake_clock,
        .pacer = ss_pacer_make(10000, fake_time),
        .batch = t->batch,
        .send_tries = t->send_tries,
        .failures_to_end = t->failures_to_end,
    };
    bool alive = true;
    while (alive && ss_sender_step_at(&sender) != SS_NEVER) {
        fake_time = MAX(fake_time, ss_sender_step_at(&sender));
        alive = ss_sender_step(&sender, error);
    }
    assert_int_equal(news.changes->len, alive);
    t->lossy = alive && g_array_index(news.changes, ss_round_change, 0).lossy;
    t->logged = news.sent->len;
    t->failures = news.traffic.send_failures;
    ss_news_clear(&news);
    ss_paths_clear(&paths);
    return alive;
}

static bool run(trial *t, GError **error) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 20, 1);
    g_autoptr(ss_round) round = round_of(space, 0, space->block_count);
    t->link.send = fake_send;
    return send_round(t, space, round, error);
}

static ss_send_result stumble(uint64_t call, uint32_t target G_GNUC_UNUSED, size_t count) {
    if (call % 5 < 3) {
        return (ss_send_result){.error = ss_hash(1, call) % 2 ? EAGAIN : ENOBUFS};
    }
    return (ss_send_result){.taken = 1 + ss_hash(2, call) % count};
}

static void passing_faults_lose_and_repeat_nothing(void **state G_GNUC_UNUSED) {
    trial t = {.behave = stumble};
    assert_true(run(&t, NULL));
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        assert_int_equal(t.left[i], 1);
    }
    assert_true(t.logged == PAIR_COUNT && t.failures == 0 && !t.lossy);
}

static ss_send_result refuse_one(uint64_t call G_GNUC_UNUSED, uint32_t target,
                                 size_t count G_GNUC_UNUSED) {
    return target == 77 ? (ss_send_result){.error = ENOBUFS} : (ss_send_result){.taken = 1};
}

static void a_refused_probe_is_given_up_and_spoils_its_round(void **state G_GNUC_UNUSED) {
    trial t = {.behave = refuse_one};
    assert_true(run(&t, NULL));
    assert_int_equal(t.calls, PAIR_COUNT + 10);
    assert_true(t.logged == PAIR_COUNT - 1 && t.failures == 1 && t.lossy);
}

static void retries_batches_and_the_failure_limit_are_obeyed(void **state G_GNUC_UNUSED) {
    trial patient = {.behave = refuse_one, .batch = 3, .send_tries = 80, .failures_to_end = 2};
    assert_true(run(&patient, NULL));
    assert_int_equal(patient.calls, PAIR_COUNT + 79);
    trial strict = {.behave = refuse_one, .send_tries = 1, .failures_to_end = 1};
    GError *error = NULL;
    assert_false(run(&strict, &error));
    assert_error_has(&error, "--max-sendto-failures");
}

static ss_send_result drop_one(uint64_t call, uint32_t target G_GNUC_UNUSED, size_t count) {
    return (ss_send_result){.taken = count, .dropped = call == 5};
}

static void a_drop_in_the_driver_spoils_its_round(void **state G_GNUC_UNUSED) {
    trial t = {.behave = drop_one};
    assert_true(run(&t, NULL));
    assert_true(t.failures == 1 && t.lossy);
}

static ss_send_result stay_busy(uint64_t call G_GNUC_UNUSED, uint32_t target G_GNUC_UNUSED,
                                size_t count G_GNUC_UNUSED) {
    return (ss_send_result){.error = EAGAIN};
}

static void a_link_that_takes_nothing_fails_in_the_end(void **state G_GNUC_UNUSED) {
    trial t = {.behave = stay_busy};
    GError *error = NULL;
    assert_false(run(&t, &error));
    assert_error_has(&error, "no probe has left for 10 seconds");
    assert_in_range(t.calls, 1000, 20000);
}

static void probes_that_waited_for_a_mac_keep_to_the_ceiling(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_space) space = space_of(LAB_NETWORK, 15, 4);
    g_autoptr(ss_round) round = round_of(space, 0, 1);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    trial t = {.link.send = answer_late, .hop_kind = SS_HOP_ON_LINK, .times = times};
    assert_true(send_round(&t, space, round, NULL));
    assert_int_equal(times->len, round->pair_count);
    assert_in_range(busiest(times, SS_SECOND), 50, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passing_faults_lose_and_repeat_nothing),
        cmocka_unit_test(a_refused_probe_is_given_up_and_spoils_its_round),
        cmocka_unit_test(retries_batches_and_the_failure_limit_are_obeyed),
        cmocka_unit_test(a_drop_in_the_driver_spoils_its_round),
        cmocka_unit_test(a_link_that_takes_nothing_fails_in_the_end),
        cmocka_unit_test(probes_that_waited_for_a_mac_keep_to_the_ceiling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
