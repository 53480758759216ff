#include "sender.h"

#include "smartscan/base/error.h"

#include <errno.h>

enum { RETRY_LIMIT = 10, BUSY_DOUBLINGS = 4 };
static const int64_t FIRST_PAUSE = 50 * SS_MICROSECOND;
static const int64_t PATIENCE = 10 * SS_SECOND;

static void build_batch(ss_sender *sender, int64_t now) {
    size_t allowance = ss_pacer_allowance(&sender->pacer, now);
    sender->next = 0;
    sender->count = ss_schedule_take(sender->schedule, now, sender->probes, allowance);
    ss_pacer_spend(&sender->pacer, sender->count);
    for (size_t i = 0; i < sender->count; i++) {
        ss_packet_build(sender->format, sender->probes[i].probe, &sender->frames[i]);
    }
}

static void finish(ss_sender *sender, size_t count, size_t lost, int64_t now) {
    ss_schedule_finish(sender->schedule, sender->probes + sender->next, count, lost > 0, now);
    sender->next += count;
    sender->attempts = 0;
    if (lost) {
        sender->news->traffic.send_failures += lost;
        ss_pacer_slow_down(&sender->pacer, now);
    }
}

static void record_sent(ss_sender *sender, ss_send_result result, int64_t now) {
    ss_probe probes[SS_BATCH_LIMIT];
    for (size_t i = 0; i < result.taken; i++) {
        probes[i] = sender->probes[sender->next + i].probe;
    }
    g_array_append_vals(sender->news->sent, probes, (guint)result.taken);
    sender->news->traffic.last_send_us = now / SS_MICROSECOND;
    sender->news->traffic.starved_us = ss_schedule_starved(sender->schedule) / SS_MICROSECOND;
    finish(sender, result.taken, result.dropped, now);
}

// A busy link is waited for; a frame that it refuses is given up after the last retry.
static void plan_retry(ss_sender *sender, int cause, int64_t now) {
    if (cause == EAGAIN) {
        sender->attempts = MIN(sender->attempts, BUSY_DOUBLINGS);
    } else if (sender->attempts == RETRY_LIMIT) {
        finish(sender, 1, 1, now);
        return;
    }
    sender->retry_at = now + (FIRST_PAUSE << sender->attempts++);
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
        ss_send_result result =
            sender->link->send(sender->link, sender->frames + sender->next,
                               sender->count - sender->next, sender->format->frame_size);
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
    return true;
}

int64_t ss_sender_step_at(const ss_sender *sender) {
    if (sender->next < sender->count) {
        return sender->retry_at;
    }
    int64_t paced_at = ss_pacer_ready_at(&sender->pacer);
    int64_t available_at = ss_schedule_take_at(sender->schedule);
    return MAX(paced_at, available_at);
}
