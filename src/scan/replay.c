#include "smartscan/scan/replay.h"

#include <stdlib.h>

typedef struct {
    ss_transport transport;
    const ss_pairset *responders;
    ss_pairset *growing; // the same set, where targets are generated
    const GArray *pairs;
    GQueue rounds;
    bool halted;
} replay;

ss_reply ss_reply_on_record(uint32_t address, uint16_t port) {
    return (ss_reply){.target = address,
                      .target_port = port,
                      .kind = SS_REPLY_SYNACK,
                      .success = true,
                      .source = address,
                      .source_port = port};
}

unsigned ss_replay_pick(const ss_pairset *responders, const ss_pick *pick, bool remembered,
                        const ss_sink *sink) {
    if (!ss_pairset_any(responders, pick->block, pick->port)) {
        return 0;
    }
    const ss_space *space = responders->space;
    ss_mask hits = ss_mask_and(pick->mask, ss_pairset_get(responders, pick->block, pick->port));
    SS_MASK_FOR_EACH(bit, hits) {
        ss_reply reply =
            ss_reply_on_record(space->prefixes[pick->block] << 8 | bit, space->ports[pick->port]);
        reply.remembered = remembered;
        reply.is_ipv6 = ss_space_is_ipv6(space, reply.target);
        if (reply.is_ipv6) {
            reply.target6 = reply.source6 = ss_stand_in_address(space->stand_ins, reply.target);
        }
        sink->reply(sink->context, &reply);
    }
    return ss_mask_count(hits);
}

static void submit(ss_transport *transport, ss_round *round) {
    g_queue_push_tail(&((replay *)transport)->rounds, round);
}

static void report_sent(const replay *self, const ss_round *round) {
    const ss_sink *sink = &self->transport.sink;
    g_autoptr(ss_order) order = ss_order_new(round, self->responders->space);
    ss_probe probes[1024];
    for (size_t count; (count = ss_order_next(order, probes, G_N_ELEMENTS(probes)));) {
        sink->sent(sink->context, probes, count);
    }
}

static int by_pair(const void *a, const void *b) {
    const ss_pair6 *x = a;
    const ss_pair6 *y = b;
    return x->address != y->address ? ss_ipv6_compare(a, b) : x->port - y->port;
}

static void look_up(const replay *self, const ss_pick *pick) {
    const ss_space *space = self->responders->space;
    SS_MASK_FOR_EACH(bit, pick->mask) {
        ss_pair6 pair = {
            ss_stand_in_address(space->stand_ins, space->prefixes[pick->block] << 8 | bit),
            space->ports[pick->port]};
        if (bsearch(&pair, self->pairs->data, self->pairs->len, sizeof pair, by_pair)) {
            ss_pairset_add(self->growing, pick->block, pick->port, ss_mask_of(bit));
        }
    }
}

static void answer(replay *self, const ss_round *round) {
    const ss_sink *sink = &self->transport.sink;
    ss_traffic *traffic = &self->transport.traffic;
    if (sink->sent) {
        report_sent(self, round);
    }
    traffic->packets += round->pair_count;
    for (guint i = 0; i < round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(round, i);
        if (i % SS_PREFETCH_PICKS == 0) {
            ss_pairset_prefetch(self->responders, pick,
                                MIN(SS_PREFETCH_PICKS, round->picks->len - i));
        }
        traffic->port_packets[pick->port] += ss_mask_count(pick->mask);
        if (self->growing) {
            look_up(self, pick);
        }
        traffic->valid_replies += ss_replay_pick(self->responders, pick, false, sink);
    }
}

static bool poll(ss_transport *transport, int timeout_ms G_GNUC_UNUSED,
                 GError **error G_GNUC_UNUSED) {
    replay *self = (replay *)transport;
    ss_round *round = g_queue_pop_head(&self->rounds);
    if (round && !self->halted) {
        answer(self, round);
        round->state = SS_ROUND_SETTLED;
        return true;
    }
    for (; round; round = g_queue_pop_head(&self->rounds)) {
        round->state = SS_ROUND_HALTED;
    }
    return true;
}

static void halt(ss_transport *transport) {
    ((replay *)transport)->halted = true;
}

static void close_replay(ss_transport *transport) {
    g_queue_clear(&((replay *)transport)->rounds);
    g_free(transport->traffic.port_packets);
    g_free(transport);
}

ss_transport *ss_replay_open(const ss_pairset *responders) {
    replay *self = g_new0(replay, 1);
    self->responders = responders;
    self->transport = (ss_transport){
        .submit = submit,
        .poll = poll,
        .halt = halt,
        .close = close_replay,
        .traffic.port_packets = g_new0(uint64_t, responders->space->port_count),
        .link = "replay",
        .instant = true,
    };
    return &self->transport;
}

ss_transport *ss_replay_open_generated(ss_pairset *responders, GArray *pairs) {
    replay *self = (replay *)ss_replay_open(responders);
    if (pairs->len) {
        qsort(pairs->data, pairs->len, sizeof(ss_pair6), by_pair);
        self->growing = responders;
        self->pairs = pairs;
    }
    return &self->transport;
}
