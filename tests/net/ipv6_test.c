#include "bytes.h"
#include "ceiling.h"
#include "discovery.h"
#include "fixtures.h"

enum { IP = 14, SEGMENT = 54, SEED_COUNT = 100 };
#define SITE(number) SS_IPV6(UINT64_C(0x20010db8) << 32 | (uint64_t)(number) << 16, 0)
static const ss_hop HOP = {.source = SITE(0xffff) + 2, .family = SS_V6, .own_mac = {{2, [5] = 9}}};

typedef struct {
    ss_stand_ins *map;
    ss_space *space;
    uint32_t targets[3]; // one in each of the first /48s
} hunt;

// Of the seeds, 95 are in the first /48, 5 in the second and none in the third.
static int start_hunt(void **state) {
    g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (unsigned i = 0; i < SEED_COUNT; i++) {
        g_array_append_vals(seeds, &(ss_ipv6){SITE(i >= 95) + i}, 1);
    }
    hunt *h = *state = g_new(hunt, 1);
    h->map = ss_stand_ins_reserve(1000, seeds);
    g_autoptr(ss_ranges) ranges = ss_stand_ins_ranges(h->map);
    h->space = ss_space_new(ranges, &(uint16_t){53}, 1);
    h->space->stand_ins = h->map;
    for (unsigned i = 0; i < G_N_ELEMENTS(h->targets); i++) {
        h->targets[i] = ss_stand_ins_bind(h->map, SITE(i) + 0xabcdef);
    }
    return 0;
}

static int end_hunt(void **state) {
    hunt *h = *state;
    ss_space_free(h->space);
    ss_stand_ins_free(h->map);
    g_free(h);
    return 0;
}

static ss_wire_settings settings_for(const hunt *h, const char *module) {
    ss_wire_settings settings = settings_of((ss_wire_options){.probe_module = module}, h->space);
    g_array_append_vals(settings.format.families[SS_V6].hop_sources, &HOP.source, 1);
    return settings;
}

// A datagram for the scanner.
static ss_frame arrival(ss_ipv6 from, uint8_t protocol, const uint8_t *segment, size_t size) {
    ss_frame frame = {.size = (uint16_t)(SEGMENT + size)};
    ss_ip_write(frame.bytes + IP, &(ss_datagram){.family = SS_V6,
                                                 .protocol = protocol,
                                                 .ttl = 255,
                                                 .segment = segment,
                                                 .segment_size = size});
    ss_ip6_put_addresses(frame.bytes + IP, from, HOP.source);
    return frame;
}

// From an exact copy on the heap, so that a sanitizer sees any over-read.
static bool reads(const ss_packet_format *format, const ss_frame *frame, ss_reply *reply) {
    size_t size = frame->size - (size_t)IP;
    g_autofree uint8_t *bytes = g_memdup2(frame->bytes + IP, size);
    ss_discovery_read(&(ss_captured){ETH_P_IPV6, bytes, .size = size}, &(ss_discovered){0});
    return ss_packet_read(format, bytes, size, reply);
}

static ss_frame error_for(const ss_packet_format *format, uint32_t target) {
    ss_frame probe;
    ss_packet_build(
        format, &HOP,
        (ss_probe){target, format->families[SS_V6].module->protocol == IPPROTO_ICMPV6 ? 0 : 53}, 0,
        &probe);
    uint8_t message[8 + 48] = {1, 3};
    memcpy(message + 8, probe.bytes + IP, 48);
    return arrival(SITE(9) + 1, IPPROTO_ICMPV6, message, sizeof message);
}

static void an_error_must_quote_a_probe(void **state) {
    const hunt *h = *state;
    for (const char *const *name = ss_probe_module_names(); *name; name++) {
        g_auto(ss_wire_settings) settings = settings_for(h, *name);
        ss_frame frame = error_for(&settings.format, h->targets[1]);
        ss_reply reply;
        assert_true(reads(&settings.format, &frame, &reply));
        assert_true(reply.is_ipv6 && !reply.success && reply.target == h->targets[1]);
        assert_true(reply.target6 == SITE(1) + 0xabcdef && reply.source6 == SITE(9) + 1);
        frame.bytes[SEGMENT + 8 + 39] ^= 1; // no target has that address
        assert_false(reads(&settings.format, &frame, &reply));
    }
}

static void only_a_first_fragment_is_read(void **state) {
    const hunt *h = *state;
    g_auto(ss_wire_settings) settings = settings_for(h, "udp");
    uint8_t rest[] = {IPPROTO_FRAGMENT, [8] = IPPROTO_UDP, [11] = 1, [17] = 53, [20] = 9, [31] = 0};
    ss_put16(rest + 18,
             ss_cookie_of(&settings.format.jar, (ss_probe){h->targets[0], 53}, 0).source_port);
    ss_frame frame = arrival(SITE(0) + 0xabcdef, IPPROTO_HOPOPTS, rest, sizeof rest);
    ss_reply reply;
    assert_true(reads(&settings.format, &frame, &reply));
    assert_true(reply.success && reply.data_size == 8);
    frame.bytes[SEGMENT + 11] = 8;
    assert_false(reads(&settings.format, &frame, &reply));
}

static void a_stand_in_on_the_wire_is_nobody(void **state) {
    const hunt *h = *state;
    g_auto(ss_wire_settings) settings = settings_for(h, NULL);
    assert_int_equal(ss_packet_target(&settings.format, SS_V4, h->targets[0]), 0);
    assert_int_equal(ss_packet_target(&settings.format, SS_V6, h->targets[0]), 0);
}

static ss_frame advertisement(void) {
    uint8_t message[40] = {136, [24] = 14, 1, [32] = 2, 1, 2, 0, 0, 0, 0, 7};
    ss_ipv6_store(message + 8, SITE(5));
    return arrival(SITE(6), IPPROTO_ICMPV6, message, sizeof message);
}

static void an_advertisement_must_come_from_the_link(void **state G_GNUC_UNUSED) {
    ss_frame frame = advertisement();
    ss_captured packet = {ETH_P_IPV6, frame.bytes + IP, .size = frame.size - (size_t)IP};
    ss_discovered neighbour;
    assert_true(ss_discovery_read(&packet, &neighbour));
    assert_true(neighbour.address == SITE(5) && neighbour.mac.bytes[5] == 7);
    frame.bytes[IP + 7]--;
    assert_false(ss_discovery_read(&packet, &neighbour));
}

static void damaged_packets_are_never_successes(void **state) {
    const hunt *h = *state;
    g_auto(ss_wire_settings) settings = settings_for(h, NULL);
    const ss_frame whole[] = {error_for(&settings.format, h->targets[0]), advertisement()};
    for (uint64_t i = 0; i < 100000; i++) {
        uint64_t bits = ss_hash(6, i);
        ss_frame frame = whole[i % 2];
        frame.bytes[IP + (bits >> 8) % (frame.size - (size_t)IP)] = (uint8_t)bits;
        frame.size = (uint16_t)(frame.size - (i % 4 < 2 ? 0 : (bits >> 32) % 79));
        ss_reply reply;
        assert_false(reads(&settings.format, &frame, &reply) && reply.success);
    }
}

static void each_48_has_its_part_of_the_seeds(void **state) {
    const hunt *h = *state;
    const guint limits[] = {4 * 950, 4 * 50, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(ss_ceiling) ceiling = ss_ceiling_new(h->space, 1000);
        // Another /64 shares the ceiling.
        uint32_t pair[] = {h->targets[i], ss_stand_ins_bind(h->map, SITE(i) + SS_IPV6(1, 0))};
        guint sent = 0;
        for (size_t k = 0; k < 10000; k++) {
            sent += ss_ceiling_admit(ceiling, (ss_pending){.probe = {pair[k % 2], 53}}, SS_SECOND);
        }
        for (int64_t now; (now = ss_ceiling_release_at(ceiling)) < 2 * SS_SECOND;) {
            sent += (guint)ss_ceiling_release(ceiling, now, &(ss_pending){0}, 1);
        }
        assert_in_range(sent, limits[i] * 9 / 10, limits[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_must_quote_a_probe),
        cmocka_unit_test(only_a_first_fragment_is_read),
        cmocka_unit_test(a_stand_in_on_the_wire_is_nobody),
        cmocka_unit_test(an_advertisement_must_come_from_the_link),
        cmocka_unit_test(damaged_packets_are_never_successes),
        cmocka_unit_test(each_48_has_its_part_of_the_seeds),
    };
    return cmocka_run_group_tests(tests, start_hunt, end_hunt);
}
