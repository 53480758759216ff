#include "journal_private.h"
#include "smartscan/scan/replay.h"

enum { QUEUED_PARTS = 12 };

// A round of the caller's, on its way as one or more parts.
typedef struct {
    ss_round *round;
    guint part_count, next_part;
    GPtrArray *parts; // submitted and not yet settled
    bool reminded;
} consignment;

typedef struct {
    ss_transport transport;
    ss_transport *inner;
    ss_journal *journal;
    ss_pairset *withheld; // under port 0
    uint64_t part_pairs;
    GQueue consignments;
    bool halted;
} recorder;

static void pass_reply(void *context, const ss_reply *reply) {
    recorder *self = context;
    if (reply->success) {
        journal_add_responder(self->journal, reply->target, reply->target_port);
    }
    self->transport.sink.reply(self->transport.sink.context, reply);
}

static void pass_sent(void *context, const ss_probe *probes, size_t count) {
    const ss_sink *sink = &((recorder *)context)->transport.sink;
    sink->sent(sink->context, probes, count);
}

// Parts take every n-th pick, so each is spread like the whole.  Each waits as long as the whole
// must, since a settled part is never probed again.
static ss_round *next_part(const recorder *self, consignment *whole) {
    const ss_journal *journal = self->journal;
    ss_round *part = ss_round_new();
    for (guint i = whole->next_part; i < whole->round->picks->len; i += whole->part_count) {
        const ss_pick *pick = ss_round_pick(whole->round, i);
        ss_mask mask = ss_mask_minus(pick->mask, ss_pairset_get(self->withheld, pick->block, 0));
        if (!whole->round->is_check) {
            mask = ss_mask_minus(mask, ss_pairset_get(journal->settled, pick->block, pick->port));
            mask =
                ss_mask_minus(mask, ss_pairset_get(journal->responders, pick->block, pick->port));
        }
        ss_round_add(part, pick->block, pick->port, mask);
    }
    part->order_key = whole->round->order_key + whole->next_part++;
    part->shuffled = whole->round->shuffled;
    part->patient = whole->round->patient;
    return part;
}

static unsigned count_queued(const consignment *whole) {
    unsigned queued = 0;
    for (guint i = 0; i < whole->parts->len; i++) {
        queued += ((const ss_round *)whole->parts->pdata[i])->state == SS_ROUND_QUEUED;
    }
    return queued;
}

// A replay gets empty parts too, so that a resumed one takes the same steps as an unbroken one.
static void submit_parts(recorder *self) {
    unsigned queued = 0;
    for (GList *link = self->consignments.head; link && !self->halted; link = link->next) {
        consignment *whole = link->data;
        queued += count_queued(whole);
        while (whole->next_part < whole->part_count &&
               (queued < QUEUED_PARTS || self->inner->instant)) {
            ss_round *part = next_part(self, whole);
            if (!part->pair_count && !self->inner->instant) {
                ss_round_free(part);
                continue;
            }
            g_ptr_array_add(whole->parts, part);
            self->inner->submit(self->inner, part);
            queued++;
        }
    }
}

static void submit(ss_transport *transport, ss_round *round) {
    recorder *self = (recorder *)transport;
    self->inner->sink = (ss_sink){pass_reply, transport->sink.sent ? pass_sent : NULL, self};
    consignment *whole = g_new0(consignment, 1);
    whole->round = round;
    whole->part_count = self->inner->instant ? 1
                                             : (guint)CLAMP(round->pair_count / self->part_pairs, 1,
                                                            round->picks->len);
    whole->parts = g_ptr_array_new_with_free_func((GDestroyNotify)ss_round_free);
    g_queue_push_tail(&self->consignments, whole);
    submit_parts(self);
}

static void remind(const recorder *self, const ss_round *round) {
    for (guint i = 0; self->journal->responders->total && !round->is_check && i < round->picks->len;
         i++) {
        ss_replay_pick(self->journal->responders, ss_round_pick(round, i), true,
                       &self->transport.sink);
    }
}

// A sweep's progress is one number, which the caller keeps, so its pairs are not listed.
static void retire_parts(recorder *self, consignment *whole) {
    for (guint i = whole->parts->len; i-- > 0;) {
        const ss_round *part = whole->parts->pdata[i];
        if (part->state == SS_ROUND_SETTLED) {
            for (guint j = 0; !part->lossy && !part->shuffled && j < part->picks->len; j++) {
                journal_add_settled(self->journal, ss_round_pick(part, j));
            }
            whole->round->lossy |= part->lossy;
            g_ptr_array_remove_index(whole->parts, i);
        }
    }
}

static ss_round_state state_of(const recorder *self, const consignment *whole) {
    bool unsent = whole->next_part < whole->part_count;
    for (guint i = 0; i < whole->parts->len; i++) {
        unsent |= ((const ss_round *)whole->parts->pdata[i])->state != SS_ROUND_SENT;
    }
    return unsent              ? (self->halted ? SS_ROUND_HALTED : SS_ROUND_QUEUED)
           : whole->parts->len ? SS_ROUND_SENT
                               : SS_ROUND_SETTLED;
}

static void free_consignment(void *entry) {
    g_ptr_array_unref(((consignment *)entry)->parts);
    g_free(entry);
}

// Returns whether a round has changed its state.
static bool update_rounds(recorder *self) {
    bool changed = false;
    for (GList *link = self->consignments.head, *next; link; link = next) {
        next = link->next;
        consignment *whole = link->data;
        retire_parts(self, whole);
        ss_round_state state = state_of(self, whole);
        changed |= state != whole->round->state;
        whole->round->state = state;
        if (!whole->reminded && (state == SS_ROUND_SENT || state == SS_ROUND_SETTLED)) {
            whole->reminded = true;
            remind(self, whole->round);
        }
        if (state == SS_ROUND_SETTLED) {
            free_consignment(whole);
            g_queue_delete_link(&self->consignments, link);
        }
    }
    return changed;
}

static bool poll(ss_transport *transport, int timeout_ms, GError **error) {
    recorder *self = (recorder *)transport;
    self->inner->sink = (ss_sink){pass_reply, transport->sink.sent ? pass_sent : NULL, self};
    bool ok = self->inner->poll(self->inner, update_rounds(self) ? 0 : timeout_ms, error);
    transport->traffic = self->inner->traffic;
    update_rounds(self);
    submit_parts(self);
    return ok;
}

static void halt(ss_transport *transport) {
    recorder *self = (recorder *)transport;
    self->halted = true;
    self->inner->halt(self->inner);
}

static void scale_rate(ss_transport *transport, double factor) {
    ss_transport *inner = ((recorder *)transport)->inner;
    inner->scale_rate(inner, factor);
}

static void close_recorder(ss_transport *transport) {
    recorder *self = (recorder *)transport;
    self->inner->close(self->inner);
    g_queue_clear_full(&self->consignments, free_consignment);
    ss_pairset_free(self->withheld);
    g_free(self);
}

ss_transport *ss_journal_transport(ss_journal *journal, ss_transport *inner,
                                   const ss_ranges *withheld, uint64_t part_pairs) {
    recorder *self = g_new(recorder, 1);
    *self = (recorder){*inner, inner, journal, ss_pairset_new(journal->space),
                       .part_pairs = MAX(1, part_pairs)};
    self->transport.submit = submit;
    self->transport.poll = poll;
    self->transport.halt = halt;
    self->transport.close = close_recorder;
    self->transport.scale_rate = inner->scale_rate ? scale_rate : NULL;
    for (guint i = 0; i < withheld->len; i++) {
        ss_range range = ss_ranges_at(withheld, i);
        for (uint32_t prefix = range.first >> 8; prefix <= range.last >> 8; prefix++) {
            uint32_t first = MAX(range.first, prefix << 8);
            ss_pairset_add(self->withheld, ss_space_block(journal->space, first), 0,
                           ss_mask_span(first & 255, MIN(range.last, prefix << 8 | 255) & 255));
        }
    }
    return &self->transport;
}
