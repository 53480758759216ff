// Real packets, to the lab's test host. It has no listener, so it resets every probe.
#include "fixtures.h"
#include "smartscan/net/wire.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/capability.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ON_HOST "nsenter -t $LAB_HOST -n "

static const char *const LINKS[] = {"sendmmsg", "xdp"};

typedef struct {
    ss_space *space;
    ss_round *round; // all of the space
    ss_transport *wire;
    ss_wire_facts facts;
    uint64_t logged;
    unsigned replies[65536];
    GArray *reply_times_us;
} scan;

static void shell(const char *command) {
    assert_int_equal(system(command), 0);
}

static void note_reply(void *context, const ss_reply *reply) {
    scan *s = context;
    s->replies[reply->target - LAB_NETWORK]++;
    g_array_append_vals(s->reply_times_us, &reply->time_us, 1);
}

static void note_sent(void *context, const ss_probe *probes G_GNUC_UNUSED, size_t count) {
    ((scan *)context)->logged += count;
}

static scan *open_scan(ss_wire_options options, unsigned prefix_length) {
    scan *s = g_new0(scan, 1);
    s->space = space_of(LAB_NETWORK, prefix_length, 1);
    s->round = round_of(s->space, 0, s->space->block_count);
    s->reply_times_us = g_array_new(FALSE, FALSE, sizeof(int64_t));
    options.cooldown_us = 100000;
    options.keep_privileges = true;
    GError *error = NULL;
    s->wire = ss_wire_open(&options, s->space, &s->facts, &error);
    assert_string_equal(error ? error->message : "", "");
    s->wire->sink = (ss_sink){note_reply, note_sent, s};
    return s;
}

static void close_scan(scan *s) {
    s->wire->close(s->wire);
    ss_round_free(s->round);
    ss_space_free(s->space);
    g_array_unref(s->reply_times_us);
    g_free(s);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scan, close_scan)

static void await_settled(scan *s) {
    while (s->round->state != SS_ROUND_SETTLED) {
        assert_true(s->wire->poll(s->wire, 1000, NULL));
    }
}

static void assert_each_answered_once(const scan *s) {
    assert_false(s->round->lossy);
    assert_int_equal(s->logged, s->space->pair_count);
    assert_int_equal(s->wire->traffic.port_packets[0], s->space->pair_count);
    for (size_t i = 0; i < s->space->pair_count; i++) {
        assert_int_equal(s->replies[i], 1);
    }
}

static void assert_refused(ss_wire_options options, uint32_t target, const char *text) {
    g_autoptr(ss_space) space = space_of(target, 32, 1);
    options.keep_privileges = true;
    GError *error = NULL;
    assert_null(ss_wire_open(&options, space, &(ss_wire_facts){0}, &error));
    assert_error_has(&error, text);
}

static int require_lab(void **state G_GNUC_UNUSED) {
    return system("\"${SOURCE:-.}/scripts/lab\" --check") == 0 ? 0 : -1;
}

static void the_route_gives_the_path(void **state G_GNUC_UNUSED) {
    shell("ip neigh flush dev scan0 && ip route add unreachable default table 7");
    g_autoptr(scan) asked = open_scan((ss_wire_options){.rate = 10000}, 24);
    assert_string_equal(asked->facts.interface, "scan0");
    assert_int_equal(asked->facts.source_address, 0xc6130002);
    assert_int_equal(asked->facts.gateway_address, 0xc6130001);
    assert_string_equal(asked->facts.source_mac, "02:00:00:00:00:01");
    assert_string_equal(asked->facts.gateway_mac, "02:00:00:00:00:02");

    shell("ip neigh replace 198.19.0.1 lladdr 02:00:00:00:00:77 dev scan0");
    g_autoptr(scan) known = open_scan((ss_wire_options){.rate = 10000}, 24);
    shell("ip neigh del 198.19.0.1 dev scan0");
    assert_string_equal(known->facts.gateway_mac, "02:00:00:00:00:77");

    g_autoptr(scan) given = open_scan((ss_wire_options){.gateway_mac = "0:0:0:0:0:0"}, 24);
    assert_string_equal(given->facts.gateway_mac, "00:00:00:00:00:00");
}

static void xdp_is_chosen_only_when_needed_and_free(void **state G_GNUC_UNUSED) {
    g_autoptr(scan) slow = open_scan((ss_wire_options){.rate = 100000}, 24);
    assert_string_equal(slow->wire->link, "sendmmsg");
    g_autoptr(scan) fast = open_scan((ss_wire_options){0}, 24);
    assert_string_equal(fast->wire->link, "xdp");
    g_autoptr(scan) second = open_scan((ss_wire_options){0}, 24);
    assert_string_equal(second->wire->link, "sendmmsg");
    assert_refused((ss_wire_options){.link = "xdp"}, LAB_NETWORK, "use --link sendmmsg");
}

static void mistakes_name_their_remedy(void **state G_GNUC_UNUSED) {
    assert_refused((ss_wire_options){.interface = "eth9"}, LAB_NETWORK, "'eth9'; give -i");
    assert_refused((ss_wire_options){.link = "dpdk"}, LAB_NETWORK, "sendmmsg or xdp");
    assert_refused((ss_wire_options){.gateway_mac = "02:00"}, LAB_NETWORK, "write -G as");
    assert_refused((ss_wire_options){.link = "xdp"}, 0x7f800001, "needs Ethernet");
    shell("ip route add unreachable 198.18.9.0/24");
    assert_refused((ss_wire_options){0}, LAB_NETWORK + 0x901, "no route to 198.18.9.1");
    shell("ip route replace 198.18.9.0/24 via 198.19.0.9 dev scan0 onlink");
    assert_refused((ss_wire_options){0}, LAB_NETWORK + 0x901, "give its MAC with -G");
    shell("ip route del 198.18.9.0/24");
}

static void cap_net_raw_is_needed_and_enough(void **state G_GNUC_UNUSED) {
    cap_t all = cap_get_proc();
    cap_t few = cap_dup(all);
    cap_clear_flag(few, CAP_EFFECTIVE);
    assert_int_equal(cap_set_proc(few), 0);
    assert_refused((ss_wire_options){0}, LAB_NETWORK, "CAP_NET_RAW");
    cap_set_flag(few, CAP_EFFECTIVE, 1, &(cap_value_t){CAP_NET_RAW}, CAP_SET);
    assert_int_equal(cap_set_proc(few), 0);
    g_autoptr(scan) s = open_scan((ss_wire_options){.link = "xdp"}, 24);
    s->wire->submit(s->wire, s->round);
    await_settled(s);
    assert_each_answered_once(s);
    assert_int_equal(cap_set_proc(all), 0);
    cap_free(all);
    cap_free(few);
}

static uint64_t frames_received(void) {
    g_autofree char *table = NULL;
    assert_true(g_file_get_contents("/proc/net/dev", &table, NULL, NULL));
    char *counters = strstr(table, "scan0:");
    assert_non_null(counters);
    g_ascii_strtoull(counters + strlen("scan0:"), &counters, 10); // bytes
    return g_ascii_strtoull(counters, NULL, 10);
}

static void a_round_completes_while_the_caller_is_away(void **state G_GNUC_UNUSED) {
    for (size_t i = 0; i < G_N_ELEMENTS(LINKS); i++) {
        // Four times the replies that the capture's buffer holds at this rate.
        g_autoptr(scan) s = open_scan((ss_wire_options){.link = LINKS[i], .rate = 16000}, 16);
        uint64_t enough = frames_received() + 45000;
        s->wire->submit(s->wire, s->round);
        for (int waits = 0; waits < 600 && frames_received() < enough; waits++) {
            g_usleep(100000);
        }
        assert_true(s->wire->poll(s->wire, 0, NULL));
        assert_true(s->wire->traffic.valid_replies > 25000);
        await_settled(s);
        assert_each_answered_once(s);
    }
}

static void a_round_on_one_block_meets_the_ceiling(void **state G_GNUC_UNUSED) {
    g_autoptr(scan) s = open_scan((ss_wire_options){.rate = 10000}, 16);
    ss_round_free(s->round);
    s->round = round_of(s->space, 9, 1);
    s->wire->submit(s->wire, s->round);
    await_settled(s);
    assert_int_equal(s->reply_times_us->len, 256);
    assert_in_range(busiest(s->reply_times_us, G_USEC_PER_SEC), 100, 4 * 10000 / 256);
}

static void later_rounds_pass_one_that_the_ceiling_holds(void **state G_GNUC_UNUSED) {
    g_autoptr(ss_round) held = NULL; // outlives the wire
    g_autoptr(scan) s = open_scan((ss_wire_options){.rate = 5000}, 16);
    held = round_of(s->space, 9, 1);
    ss_round_free(s->round);
    s->round = ss_round_new();
    for (uint32_t block = 10; block < 256; block++) {
        ss_round_add(s->round, block, 0, ss_mask_of(1));
    }
    s->wire->submit(s->wire, held);
    s->wire->submit(s->wire, s->round);
    await_settled(s);
    assert_int_equal(held->state, SS_ROUND_QUEUED);
    for (uint32_t block = 10; block < 256; block++) {
        assert_int_equal(s->replies[block << 8 | 1], 1);
    }
}

static void a_full_queue_delays_probes_but_loses_none(void **state G_GNUC_UNUSED) {
    shell("tc qdisc add dev scan0 root tbf rate 5mbit burst 2k limit 4k");
    g_autoptr(scan) s = open_scan((ss_wire_options){.link = "sendmmsg"}, 20);
    s->wire->submit(s->wire, s->round);
    await_settled(s);
    shell("tc -s qdisc show dev scan0 | grep -q 'dropped [1-9]' && tc qdisc del dev scan0 root");
    assert_each_answered_once(s);
}

static void late_replies_are_delivered(void **state G_GNUC_UNUSED) {
    g_autoptr(scan) s = open_scan((ss_wire_options){.rate = 10000}, 24);
    shell(ON_HOST "tc qdisc add dev host0 root tbf rate 100kbit burst 200 limit 100k");
    s->wire->submit(s->wire, s->round);
    await_settled(s);
    assert_true(s->wire->traffic.valid_replies < 256);
    int64_t deadline_us = g_get_monotonic_time() + 30L * G_USEC_PER_SEC;
    while (s->wire->traffic.valid_replies < 256 && g_get_monotonic_time() < deadline_us) {
        assert_true(s->wire->poll(s->wire, 100, NULL));
    }
    shell(ON_HOST "tc qdisc del dev host0 root");
    assert_each_answered_once(s);
}

static void the_rate_can_be_scaled(void **state G_GNUC_UNUSED) {
    g_autoptr(scan) s = open_scan((ss_wire_options){.rate = 4000}, 21);
    s->wire->scale_rate(s->wire, 0.5);
    s->wire->scale_rate(s->wire, 0.5);
    s->wire->submit(s->wire, s->round);
    await_settled(s);
    assert_each_answered_once(s);
    assert_in_range(busiest(s->reply_times_us, G_USEC_PER_SEC), 300, 1050);
}

static void halting_stops_packets_at_once(void **state G_GNUC_UNUSED) {
    g_autoptr(scan) s = open_scan((ss_wire_options){.rate = 10000}, 16);
    s->wire->submit(s->wire, s->round);
    while (!s->logged) {
        assert_true(s->wire->poll(s->wire, 1000, NULL));
    }
    g_autoptr(ss_round) too_late = round_of(s->space, 0, 1);
    s->wire->halt(s->wire);
    s->wire->submit(s->wire, too_late);
    assert_true(s->wire->poll(s->wire, 0, NULL));
    assert_true(s->round->state == SS_ROUND_HALTED && too_late->state == SS_ROUND_HALTED);
    uint64_t packets = s->wire->traffic.packets;

    clock_t cpu_before = clock();
    g_usleep(300000);
    assert_true(s->wire->poll(s->wire, 200, NULL));
    assert_true(clock() - cpu_before < CLOCKS_PER_SEC / 20);
    assert_int_equal(s->wire->traffic.packets, packets);
    assert_int_equal(s->wire->traffic.valid_replies, packets);
}

// While this process is stopped, another scan's replies overflow its capture.
static void capture_drops_make_the_round_lossy(void **state G_GNUC_UNUSED) {
    int go[2];
    assert_int_equal(pipe(go), 0);
    pid_t helper = fork();
    if (!helper) {
        scan *flood = open_scan((ss_wire_options){.link = "sendmmsg"}, 16);
        assert_int_equal(read(go[0], &(char){0}, 1), 1);
        kill(getppid(), SIGSTOP);
        flood->wire->submit(flood->wire, flood->round);
        await_settled(flood);
        _exit(kill(getppid(), SIGCONT));
    }
    g_autoptr(scan) s = open_scan((ss_wire_options){.rate = 300}, 24);
    s->wire->submit(s->wire, s->round);
    while (!s->logged) {
        assert_true(s->wire->poll(s->wire, 1000, NULL));
    }
    assert_int_equal(write(go[1], "", 1), 1);
    await_settled(s);
    assert_int_equal(waitpid(helper, NULL, 0), helper);
    close(go[0]);
    close(go[1]);
    assert_true(s->round->lossy);
    assert_true(s->wire->traffic.capture_drops > 0 && s->wire->traffic.invalid_replies > 0);
}

static void assert_scan_fails_after(const char *link, const char *command) {
    g_autoptr(scan) s = open_scan((ss_wire_options){.link = link, .rate = 10000}, 16);
    s->wire->submit(s->wire, s->round);
    shell(command);
    g_autoptr(GError) error = NULL;
    while (s->wire->poll(s->wire, 1000, &error)) {
        assert_int_equal(s->round->state, SS_ROUND_QUEUED);
    }
    assert_non_null(strstr(error->message, "interface"));
    assert_int_equal(s->round->state, SS_ROUND_HALTED);
    s->wire->halt(s->wire);
}

// Last, since it takes the lab apart.
static void a_dead_link_fails_the_scan(void **state G_GNUC_UNUSED) {
    for (size_t i = 0; i < G_N_ELEMENTS(LINKS); i++) {
        assert_scan_fails_after(LINKS[i], ON_HOST "ip link set host0 down");
        shell(ON_HOST "ip link set host0 up && "
                      "until ip link show scan0 | grep -q 'state UP'; do sleep 0.01; done");
    }
    assert_scan_fails_after("xdp", "ip link del scan0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_route_gives_the_path),
        cmocka_unit_test(xdp_is_chosen_only_when_needed_and_free),
        cmocka_unit_test(mistakes_name_their_remedy),
        cmocka_unit_test(cap_net_raw_is_needed_and_enough),
        cmocka_unit_test(a_round_completes_while_the_caller_is_away),
        cmocka_unit_test(a_round_on_one_block_meets_the_ceiling),
        cmocka_unit_test(later_rounds_pass_one_that_the_ceiling_holds),
        cmocka_unit_test(a_full_queue_delays_probes_but_loses_none),
        cmocka_unit_test(late_replies_are_delivered),
        cmocka_unit_test(the_rate_can_be_scaled),
        cmocka_unit_test(halting_stops_packets_at_once),
        cmocka_unit_test(capture_drops_make_the_round_lossy),
        cmocka_unit_test(a_dead_link_fails_the_scan),
    };
    return cmocka_run_group_tests(tests, require_lab, NULL);
}
