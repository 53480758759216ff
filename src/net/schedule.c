#include "schedule.h"

#include "round_trip.h"

enum {
    DRAW_SIZE = 64,
    DRAWS_PER_TAKE = 64,  // keeps a run of held probes from starving the capture
    HELD_LIMIT = 1 << 22, // bounds memory; beyond it, later probes do wait their turn
    TIMED_PER_BATCH = 4,
};

typedef struct ss_flight {
    ss_round *round;
    uint64_t unfinished;
    bool lossy;
    uint64_t drops_at_start;
    int64_t sent_at;
} ss_flight;

struct ss_schedule {
    const ss_space *space;
    int64_t cooldown;
    GArray *changes;
    ss_ceiling *ceiling; // NULL when there is none
    ss_round_trips *trips;

    // A flight is in one of these at a time. The last two are in order of settling.
    GQueue unstarted, sending, listening, listening_patiently;
    ss_flight *drawing; // the flight that `order` walks
    ss_order *order;
    uint64_t undrawn; // copies included
    unsigned copies, next_copy;
    ss_probe copied;

    uint64_t drop_events;
    int64_t starved, starved_since;
};

ss_schedule *ss_schedule_new(const ss_space *space, uint64_t rate, int64_t cooldown,
                             GArray *changes) {
    ss_schedule *schedule = g_new0(ss_schedule, 1);
    schedule->space = space;
    schedule->cooldown = cooldown;
    schedule->changes = changes;
    schedule->copies = 1;
    schedule->ceiling = rate ? ss_ceiling_new(space, rate) : NULL;
    schedule->trips = ss_round_trips_new(cooldown);
    schedule->starved_since = SS_NEVER;
    return schedule;
}

void ss_schedule_set_copies(ss_schedule *schedule, unsigned copies) {
    schedule->copies = copies;
}

void ss_schedule_set_rate(ss_schedule *schedule, uint64_t rate) {
    if (schedule->ceiling) {
        ss_ceiling_set_rate(schedule->ceiling, rate);
    }
}

static void forget_unsent_probes(ss_schedule *schedule) {
    g_clear_pointer(&schedule->order, ss_order_free);
    g_clear_pointer(&schedule->ceiling, ss_ceiling_free);
}

void ss_schedule_free(ss_schedule *schedule) {
    forget_unsent_probes(schedule);
    g_queue_clear_full(&schedule->unstarted, g_free);
    g_queue_clear_full(&schedule->sending, g_free);
    g_queue_clear_full(&schedule->listening, g_free);
    g_queue_clear_full(&schedule->listening_patiently, g_free);
    ss_round_trips_free(schedule->trips);
    g_free(schedule);
}

static void announce(ss_schedule *schedule, const ss_flight *flight, ss_round_state state) {
    bool saw_drops = schedule->drop_events > flight->drops_at_start;
    ss_round_change change = {flight->round, state, flight->lossy || saw_drops};
    g_array_append_val(schedule->changes, change);
}

static void retire(ss_schedule *schedule, ss_flight *flight, ss_round_state state) {
    announce(schedule, flight, state);
    g_free(flight);
}

static void start_listening(ss_schedule *schedule, ss_flight *flight, int64_t now) {
    flight->sent_at = now;
    g_queue_push_tail(
        flight->round->patient ? &schedule->listening_patiently : &schedule->listening, flight);
    announce(schedule, flight, SS_ROUND_SENT);
}

void ss_schedule_add(ss_schedule *schedule, ss_round *round, int64_t now) {
    ss_flight *flight = g_new(ss_flight, 1);
    *flight =
        (ss_flight){round, round->pair_count * schedule->copies, .drops_at_start = UINT64_MAX};
    if (round->pair_count) {
        g_queue_push_tail(&schedule->unstarted, flight);
    } else if (round->patient) {
        start_listening(schedule, flight, now);
    } else {
        retire(schedule, flight, SS_ROUND_SETTLED);
    }
}

static bool can_draw(const ss_schedule *schedule) {
    return (schedule->order || schedule->unstarted.length) &&
           (!schedule->ceiling || ss_ceiling_held(schedule->ceiling) < HELD_LIMIT);
}

static void start_next_round(ss_schedule *schedule, int64_t now) {
    ss_flight *flight = g_queue_pop_head(&schedule->unstarted);
    g_queue_push_tail(&schedule->sending, flight);
    flight->drops_at_start = schedule->drop_events;
    schedule->drawing = flight;
    schedule->order = ss_order_new(flight->round, schedule->space);
    schedule->undrawn = flight->unfinished;
    if (schedule->starved_since != SS_NEVER) {
        schedule->starved += now - schedule->starved_since;
        schedule->starved_since = SS_NEVER;
    }
}

// Writes more copies of the current pair, or of the next, and returns how many.
static size_t next_copies(ss_schedule *schedule, ss_probe *probes, size_t limit) {
    if (!schedule->next_copy) {
        ss_order_next(schedule->order, &schedule->copied, 1);
    }
    size_t count = MIN(limit, schedule->copies - schedule->next_copy);
    for (size_t i = 0; i < count; i++) {
        probes[i] = schedule->copied;
    }
    schedule->next_copy = (schedule->next_copy + (unsigned)count) % schedule->copies;
    return count;
}

// Draws new probes, and returns those of them that the ceiling lets through.
static size_t draw(ss_schedule *schedule, int64_t now, ss_pending *taken, size_t limit) {
    if (!schedule->order) {
        start_next_round(schedule, now);
    }
    ss_probe probes[DRAW_SIZE];
    bool copying = schedule->copies > 1;
    unsigned first_copy = schedule->next_copy;
    limit = MIN(limit, DRAW_SIZE);
    size_t drawn = copying ? next_copies(schedule, probes, limit)
                           : ss_order_next(schedule->order, probes, limit);
    bool exempt = !schedule->ceiling || schedule->drawing->round->shuffled;
    size_t count = 0;
    for (size_t i = 0; i < drawn; i++) {
        taken[count] =
            (ss_pending){probes[i], schedule->drawing, copying ? first_copy + (unsigned)i : 0};
        count += exempt || ss_ceiling_admit(schedule->ceiling, taken[count], now);
    }
    schedule->undrawn -= drawn;
    if (!schedule->undrawn) {
        g_clear_pointer(&schedule->order, ss_order_free);
    }
    return count;
}

size_t ss_schedule_take(ss_schedule *schedule, int64_t now, ss_pending *taken, size_t limit) {
    size_t count = schedule->ceiling ? ss_ceiling_release(schedule->ceiling, now, taken, limit) : 0;
    for (int i = 0; i < DRAWS_PER_TAKE && count < limit && can_draw(schedule); i++) {
        count += draw(schedule, now, taken + count, limit - count);
    }
    return count;
}

bool ss_schedule_readmit(ss_schedule *schedule, ss_pending pending, int64_t now) {
    return !schedule->ceiling || ss_ceiling_admit(schedule->ceiling, pending, now);
}

int64_t ss_schedule_take_at(const ss_schedule *schedule) {
    if (can_draw(schedule)) {
        return 0;
    }
    return schedule->ceiling ? ss_ceiling_release_at(schedule->ceiling) : SS_NEVER;
}

void ss_schedule_finish(ss_schedule *schedule, const ss_pending *probes, size_t count, bool lost,
                        int64_t now) {
    for (size_t i = 0; i < count; i++) {
        if (i < TIMED_PER_BATCH && !lost) {
            ss_round_trips_start(schedule->trips, probes[i].probe, now);
        }
        ss_flight *flight = probes[i].flight;
        flight->lossy |= lost;
        if (--flight->unfinished) {
            continue;
        }
        g_queue_remove(&schedule->sending, flight);
        start_listening(schedule, flight, now);
        if (!schedule->sending.length && !schedule->unstarted.length) {
            schedule->starved_since = now;
        }
    }
}

void ss_schedule_note_reply(ss_schedule *schedule, const ss_reply *reply, int64_t now) {
    // A router reports an absent host only after seconds of ARP, and nobody waits for that.
    if (reply->kind != SS_REPLY_ICMP) {
        ss_round_trips_stop(schedule->trips, (ss_probe){reply->target, reply->target_port}, now);
    }
}

void ss_schedule_note_drops(ss_schedule *schedule) {
    schedule->drop_events++;
}

static int64_t first_deadline(const ss_schedule *schedule, const GQueue *flights) {
    if (!flights->head) {
        return SS_NEVER;
    }
    const ss_flight *flight = flights->head->data;
    return flight->round->patient ? flight->sent_at + schedule->cooldown
                                  : ss_round_trips_deadline(schedule->trips, flight->sent_at);
}

int64_t ss_schedule_settle_at(const ss_schedule *schedule) {
    int64_t ordinary = first_deadline(schedule, &schedule->listening);
    int64_t patient = first_deadline(schedule, &schedule->listening_patiently);
    return MIN(ordinary, patient);
}

static void settle_due(ss_schedule *schedule, GQueue *flights, int64_t now) {
    while (first_deadline(schedule, flights) <= now) {
        retire(schedule, g_queue_pop_head(flights), SS_ROUND_SETTLED);
    }
}

void ss_schedule_settle(ss_schedule *schedule, int64_t now) {
    settle_due(schedule, &schedule->listening, now);
    settle_due(schedule, &schedule->listening_patiently, now);
}

static void halt_all(ss_schedule *schedule, GQueue *flights) {
    while (flights->length) {
        retire(schedule, g_queue_pop_head(flights), SS_ROUND_HALTED);
    }
}

void ss_schedule_halt(ss_schedule *schedule) {
    forget_unsent_probes(schedule);
    halt_all(schedule, &schedule->sending);
    halt_all(schedule, &schedule->unstarted);
}

int64_t ss_schedule_starved(const ss_schedule *schedule) {
    return schedule->starved;
}
