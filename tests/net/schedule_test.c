#include "fixtures.h"
#include "schedule.h"

static const int64_t COOLDOWN = 8 * SS_SECOND;

typedef struct {
    ss_space *space;
    GArray *changes;
    ss_schedule *schedule;
    GPtrArray *rounds;
    int64_t now;
    unsigned sent[65536];
} bench;

static void free_bench(bench *b) {
    ss_schedule_free(b->schedule);
    g_ptr_array_unref(b->rounds);
    g_array_unref(b->changes);
    ss_space_free(b->space);
    g_free(b);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bench, free_bench)

static bench *new_bench(uint64_t rate) {
    bench *b = g_new0(bench, 1);
    b->space = space_of(LAB_NETWORK, 16, 1);
    b->changes = g_array_new(FALSE, FALSE, sizeof(ss_round_change));
    b->schedule = ss_schedule_new(b->space, rate, COOLDOWN, b->changes);
    b->rounds = g_ptr_array_new_with_free_func((GDestroyNotify)ss_round_free);
    b->now = SS_SECOND;
    return b;
}

static ss_round *add(bench *b, ss_round *round) {
    g_ptr_array_add(b->rounds, round);
    ss_schedule_add(b->schedule, round, b->now);
    return round;
}

// Sends all that may leave, at no cost in time, and applies the changes.
static void advance(bench *b, int64_t milliseconds) {
    int64_t until = b->now + milliseconds * SS_MILLISECOND;
    while (ss_schedule_take_at(b->schedule) <= until) {
        b->now = MAX(b->now, ss_schedule_take_at(b->schedule));
        ss_pending taken[50];
        size_t count = ss_schedule_take(b->schedule, b->now, taken, G_N_ELEMENTS(taken));
        for (size_t i = 0; i < count; i++) {
            b->sent[taken[i].probe.address - LAB_NETWORK]++;
        }
        ss_schedule_finish(b->schedule, taken, count, false, b->now);
    }
    b->now = until;
    ss_schedule_settle(b->schedule, b->now);
    for (guint i = 0; i < b->changes->len; i++) {
        ss_round_change change = g_array_index(b->changes, ss_round_change, i);
        assert_true(change.round->state < change.state && change.round->state < SS_ROUND_SETTLED);
        change.round->state = change.state;
        change.round->lossy = change.lossy;
    }
    g_array_set_size(b->changes, 0);
}

static void overlapping_rounds_send_each_pair_once(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) b = new_bench(1000);
    for (uint32_t block = 0; block < 256; block += 16) {
        add(b, round_of(b->space, block, 16));
        advance(b, (int64_t)(ss_hash(1, block) % 2000));
    }
    advance(b, 5000);
    for (size_t i = 0; i < G_N_ELEMENTS(b->sent); i++) {
        assert_int_equal(b->sent[i], 1);
    }
    for (guint i = 0; i < b->rounds->len; i++) {
        const ss_round *round = b->rounds->pdata[i];
        assert_true(round->state == SS_ROUND_SETTLED && !round->lossy);
    }
}

static void a_later_round_passes_held_probes(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) b = new_bench(1000);
    ss_round *dense = add(b, round_of(b->space, 0, 1));
    ss_round *sparse = ss_round_new();
    ss_round_add(sparse, 1, 0, ss_mask_of(1));
    add(b, sparse);
    advance(b, 1000);
    assert_int_equal(dense->state, SS_ROUND_QUEUED);
    assert_int_equal(sparse->state, SS_ROUND_SETTLED);
}

static void shuffled_rounds_and_unlimited_rates_skip_the_ceiling(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) limited = new_bench(1000);
    ss_round *shuffled = ss_round_new();
    shuffled->shuffled = true;
    for (unsigned bit = 0; bit < 256; bit++) {
        ss_round_add(shuffled, 0, 0, ss_mask_of(bit));
    }
    add(limited, shuffled);
    advance(limited, 0);
    assert_int_equal(shuffled->state, SS_ROUND_SENT);

    g_autoptr(bench) unlimited = new_bench(0);
    ss_round *dense = add(unlimited, round_of(unlimited->space, 0, 1));
    advance(unlimited, 0);
    assert_int_equal(dense->state, SS_ROUND_SENT);
}

static void patient_rounds_wait_out_the_cooldown(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) b = new_bench(0);
    ss_round *patient = round_of(b->space, 0, 1);
    patient->patient = true;
    add(b, patient);
    ss_round *ordinary = add(b, round_of(b->space, 1, 1));
    ss_round *empty = add(b, ss_round_new());
    advance(b, 0);
    assert_int_equal(empty->state, SS_ROUND_SETTLED);
    advance(b, 7999);
    assert_int_equal(ordinary->state, SS_ROUND_SETTLED);
    assert_int_equal(patient->state, SS_ROUND_SENT);
    assert_int_equal(ss_schedule_settle_at(b->schedule), SS_SECOND + COOLDOWN);
    advance(b, 1);
    assert_int_equal(patient->state, SS_ROUND_SETTLED);
}

static void drops_spoil_only_rounds_in_flight(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) b = new_bench(1000);
    ss_round *before = add(b, round_of(b->space, 0, 1));
    advance(b, 4000);
    ss_round *listening = add(b, round_of(b->space, 1, 1));
    advance(b, 3000);
    ss_round *sending = add(b, round_of(b->space, 2, 1));
    advance(b, 0);
    ss_round *after = add(b, round_of(b->space, 3, 1));
    ss_schedule_note_drops(b->schedule);
    advance(b, 4000);
    assert_int_equal(after->state, SS_ROUND_SETTLED);
    assert_true(!before->lossy && listening->lossy && sending->lossy && !after->lossy);
}

static void halting_spares_rounds_that_are_sent(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) b = new_bench(1000);
    ss_round *sent = add(b, round_of(b->space, 0, 1));
    advance(b, 3000);
    ss_round *begun = add(b, round_of(b->space, 1, 1));
    advance(b, 0);
    ss_round *queued = add(b, round_of(b->space, 2, 1));
    ss_schedule_halt(b->schedule);
    assert_int_equal(ss_schedule_take_at(b->schedule), SS_NEVER);
    advance(b, 1000);
    assert_int_equal(sent->state, SS_ROUND_SETTLED);
    assert_true(begun->state == SS_ROUND_HALTED && queued->state == SS_ROUND_HALTED);
}

static void starving_counts_only_between_rounds(void **state G_GNUC_UNUSED) {
    g_autoptr(bench) b = new_bench(0);
    advance(b, 500);
    add(b, round_of(b->space, 0, 1));
    advance(b, 300);
    add(b, round_of(b->space, 1, 1));
    advance(b, 700);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow g_autoptr
    assert_int_equal(ss_schedule_starved(b->schedule), 300 * SS_MILLISECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_rounds_send_each_pair_once),
        cmocka_unit_test(a_later_round_passes_held_probes),
        cmocka_unit_test(shuffled_rounds_and_unlimited_rates_skip_the_ceiling),
        cmocka_unit_test(patient_rounds_wait_out_the_cooldown),
        cmocka_unit_test(drops_spoil_only_rounds_in_flight),
        cmocka_unit_test(halting_spares_rounds_that_are_sent),
        cmocka_unit_test(starving_counts_only_between_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
