#include "sender.h"

#include "discovery.h"

#include <errno.h>
#include <inttypes.h>

enum { DEFAULT_TRIES = 11, MOST_DOUBLINGS = 10, BUSY_DOUBLINGS = 4 };
static const int64_t FIRST_PAUSE = 50 * SS_MICROSECOND;
static const int64_t PATIENCE = 10 * SS_SECOND;

static void add_request(ss_sender *sender, uint32_t address) {
    sender->probes[sender->count] = (ss_pending){0};
    const ss_hop *hop = ss_paths_hop(sender->paths, address);
    ss_discovery_build_request(
        hop,
        hop->family == SS_V6 ? ss_stand_in_address(sender->format->stand_ins, address) : address,
        &sender->frames[sender->count++]);
}

static void log_sent(ss_sender *sender, const ss_pending *sent, size_t count, int64_t now) {
    ss_probe probes[SS_BATCH_LIMIT];
    for (size_t i = 0; i < count; i++) {
        probes[i] = sent[i].probe;
    }
    g_array_append_vals(sender->news->sent, probes, (guint)count);
    sender->news->traffic.last_send_us = now / SS_MICROSECOND;
    sender->news->traffic.starved_us = ss_schedule_starved(sender->schedule) / SS_MICROSECOND;
}

// A probe for an address that nobody has counts as sent, as when a router finds nobody.
static void add_probe(ss_sender *sender, ss_pending pending, int64_t now) {
    ss_hop hop = *ss_paths_hop(sender->paths, pending.probe.address);
    ss_neighbour_state state = hop.kind == SS_HOP_FIXED ? SS_NEIGHBOUR_KNOWN : SS_NEIGHBOUR_ABSENT;
    if (hop.kind == SS_HOP_ON_LINK) {
        state = ss_neighbours_look_up(sender->neighbours, pending, now, &hop.next_mac);
    }
    if (state == SS_NEIGHBOUR_KNOWN) {
        sender->probes[sender->count] = pending;
        ss_packet_build(sender->format, &hop, pending.probe, pending.copy,
                        &sender->frames[sender->count++]);
    } else if (state == SS_NEIGHBOUR_NEW) {
        add_request(sender, pending.probe.address);
    } else if (state == SS_NEIGHBOUR_ABSENT) {
        log_sent(sender, &pending, 1, now);
        ss_schedule_finish(sender->schedule, &pending, 1, false, now);
    }
}

// Probes that have waited for a MAC would leave in a burst, so they pass the ceiling once more.
static size_t take_released(ss_sender *sender, int64_t now, ss_pending *taken, size_t limit) {
    size_t released = ss_neighbours_release(sender->neighbours, taken, limit);
    size_t count = 0;
    for (size_t i = 0; i < released; i++) {
        if (!ss_neighbours_knows(sender->neighbours, taken[i].probe.address) ||
            ss_schedule_readmit(sender->schedule, taken[i], now)) {
            taken[count++] = taken[i];
        }
    }
    return count;
}

// Requests for MACs count against the rate as probes do.
static void build_batch(ss_sender *sender, int64_t now) {
    size_t allowance = ss_pacer_allowance(&sender->pacer, now);
    sender->next = sender->count = 0;
    uint32_t address = 0;
    while (sender->count < allowance &&
           ss_neighbours_next_request(sender->neighbours, now, &address)) {
        add_request(sender, address);
    }
    ss_pending taken[SS_BATCH_LIMIT];
    size_t room = allowance - sender->count;
    size_t count = take_released(sender, now, taken, room);
    count += ss_schedule_take(sender->schedule, now, taken + count, room - count);
    ss_pacer_spend(&sender->pacer, sender->count + count);
    for (size_t i = 0; i < count; i++) {
        add_probe(sender, taken[i], now);
    }
}

// How many frames can go in one call: all probes or all requests, for one interface.
static size_t next_run(const ss_sender *sender) {
    size_t first = sender->next, end = first + 1;
    size_t limit = sender->batch ? MIN(sender->count, first + sender->batch) : sender->count;
    while (end < limit && sender->frames[end].egress == sender->frames[first].egress &&
           !sender->probes[end].flight == !sender->probes[first].flight) {
        end++;
    }
    return end - first;
}

static void finish(ss_sender *sender, size_t count, size_t lost, int64_t now) {
    if (sender->probes[sender->next].flight) {
        ss_schedule_finish(sender->schedule, sender->probes + sender->next, count, lost > 0, now);
    } else if (lost) {
        ss_neighbours_note_loss(sender->neighbours);
        ss_schedule_note_drops(sender->schedule);
    }
    sender->next += count;
    sender->attempts = sender->waits = 0;
    if (lost) {
        sender->news->traffic.send_failures += lost;
        ss_pacer_slow_down(&sender->pacer, now);
    }
}

static void record_sent(ss_sender *sender, ss_send_result result, int64_t now) {
    if (sender->probes[sender->next].flight) {
        log_sent(sender, sender->probes + sender->next, result.taken, now);
    }
    finish(sender, result.taken, result.dropped, now);
}

// A busy link is waited for; a frame that it refuses is given up after the last retry.
static void plan_retry(ss_sender *sender, int cause, int64_t now) {
    if (cause == EAGAIN) {
        sender->retry_at = now + (FIRST_PAUSE << MIN(sender->waits, BUSY_DOUBLINGS));
        sender->waits++;
    } else if (sender->attempts + 1 < (sender->send_tries ? sender->send_tries : DEFAULT_TRIES)) {
        sender->retry_at = now + (FIRST_PAUSE << MIN(sender->attempts, MOST_DOUBLINGS));
        sender->attempts++;
    } else {
        finish(sender, 1, 1, now);
    }
}

static bool check_progress(ss_sender *sender, ss_send_result result, int64_t now, GError **error) {
    if (result.taken > result.dropped) {
        sender->failing_since = 0;
        return true;
    }
    if (result.error == ENETDOWN || result.error == ENXIO || result.error == ENODEV) {
        return ss_fail(error, "the interface is down or gone (%s); restore it and scan again",
                       g_strerror(result.error));
    }
    if (!sender->failing_since) {
        sender->failing_since = now;
    }
    return now - sender->failing_since < PATIENCE ||
           ss_fail(error,
                   "no probe has left for %d seconds (%s); check the interface and its tc rules",
                   (int)(PATIENCE / SS_SECOND),
                   result.error ? g_strerror(result.error) : "the driver drops them");
}

bool ss_sender_step(ss_sender *sender, GError **error) {
    int64_t now = sender->clock();
    if (now < sender->retry_at) {
        return true;
    }
    if (sender->next == sender->count) {
        build_batch(sender, now);
    }
    while (sender->next < sender->count) {
        const ss_frame *frames = sender->frames + sender->next;
        ss_link *link = sender->egresses[frames->egress].link;
        ss_send_result result = link->send(link, frames, next_run(sender));
        now = sender->clock();
        if (!check_progress(sender, result, now, error)) {
            return false;
        }
        if (!result.taken) {
            plan_retry(sender, result.error, now);
            break;
        }
        record_sent(sender, result, now);
    }
    uint64_t failures = sender->news->traffic.send_failures;
    return !sender->failures_to_end || failures < sender->failures_to_end ||
           ss_fail(error,
                   "%" PRIu64 " sends failed, more than --max-sendto-failures allows; lower the "
                   "rate, or check the interface",
                   failures);
}

int64_t ss_sender_step_at(const ss_sender *sender) {
    if (sender->next < sender->count) {
        return sender->retry_at;
    }
    int64_t paced_at = ss_pacer_ready_at(&sender->pacer);
    int64_t available_at = ss_schedule_take_at(sender->schedule);
    int64_t neighbour_at = ss_neighbours_due_at(sender->neighbours);
    return MAX(paced_at, MIN(available_at, neighbour_at));
}
