#include "neighbours.h"
#include "support.h"

static const ss_pending PROBE = {.probe = {7, 80}};

static unsigned requests_until_given_up(bool lossy) {
    g_autoptr(ss_neighbours) neighbours = ss_neighbours_new();
    ss_mac mac;
    assert_int_equal(ss_neighbours_look_up(neighbours, PROBE, 0, &mac), SS_NEIGHBOUR_NEW);
    unsigned requests = 1;
    int64_t now = 0;
    while (!ss_neighbours_release(neighbours, &(ss_pending){0}, 1)) {
        if (lossy) {
            ss_neighbours_note_loss(neighbours);
        }
        now = ss_neighbours_due_at(neighbours);
        requests += ss_neighbours_next_request(neighbours, now, &(uint32_t){0});
    }
    assert_int_equal(ss_neighbours_look_up(neighbours, PROBE, now, &mac), SS_NEIGHBOUR_ABSENT);
    assert_int_equal(ss_neighbours_look_up(neighbours, PROBE, now + 60 * SS_SECOND, &mac),
                     SS_NEIGHBOUR_NEW);
    return requests;
}

TEST(a_silent_neighbour_is_asked_more_often_under_loss) {
    assert_int_equal(requests_until_given_up(false), 2);
    assert_int_equal(requests_until_given_up(true), 8);
}

TEST(one_answer_releases_every_held_probe) {
    g_autoptr(ss_neighbours) neighbours = ss_neighbours_new();
    ss_mac mac;
    ss_neighbours_learn(neighbours, 7, (ss_mac){{1}}, 0);
    assert_int_equal(ss_neighbours_look_up(neighbours, PROBE, 0, &mac), SS_NEIGHBOUR_NEW);
    assert_int_equal(ss_neighbours_look_up(neighbours, PROBE, 0, &mac), SS_NEIGHBOUR_ASKED);
    ss_neighbours_learn(neighbours, 7, (ss_mac){{2}}, 1);
    ss_pending released[3];
    assert_int_equal(ss_neighbours_release(neighbours, released, 3), 2);
    assert_int_equal(ss_neighbours_look_up(neighbours, released[1], 2, &mac), SS_NEIGHBOUR_KNOWN);
    assert_int_equal(mac.bytes[0], 2);
    assert_int_equal(ss_neighbours_due_at(neighbours), SS_NEVER);
}

RUN_TESTS(T(a_silent_neighbour_is_asked_more_often_under_loss),
          T(one_answer_releases_every_held_probe))
