// The rounds in the wire's hands: which probe leaves next, and when each round settles.
#pragma once

#include "ceiling.h"
#include "smartscan/base/reply.h"

typedef struct {
    ss_round *round;
    ss_round_state state;
    bool lossy;
} ss_round_change;

typedef struct ss_schedule ss_schedule;

// A rate of 0 lifts the ceiling. Rounds are only read: their progress is appended to `changes`,
// an array of ss_round_change. That and the space must outlive the result.
ss_schedule *ss_schedule_new(const ss_space *space, uint64_t rate, int64_t cooldown,
                             GArray *changes);
void ss_schedule_free(ss_schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_schedule, ss_schedule_free)

// Sends each pair so many times, one after another. Comes before any round.
void ss_schedule_set_copies(ss_schedule *schedule, unsigned copies);

// Moves the ceiling, if there is one.
void ss_schedule_set_rate(ss_schedule *schedule, uint64_t rate);

void ss_schedule_add(ss_schedule *schedule, ss_round *round, int64_t now);

// Hands out at most `limit` probes that may leave now. Its work is bounded, so it may return 0
// and yet have more: see ss_schedule_take_at.
size_t ss_schedule_take(ss_schedule *schedule, int64_t now, ss_pending *taken, size_t limit);

// Whether a probe that was taken, and has then waited elsewhere, may leave now. If not, it will be
// handed out again.
bool ss_schedule_readmit(ss_schedule *schedule, ss_pending pending, int64_t now);

// When taking is next worth trying, or SS_NEVER.
int64_t ss_schedule_take_at(const ss_schedule *schedule);

// Takes back probes that have left or, when `lost`, that may not have.
void ss_schedule_finish(ss_schedule *schedule, const ss_pending *probes, size_t count, bool lost,
                        int64_t now);

void ss_schedule_note_reply(ss_schedule *schedule, const ss_reply *reply, int64_t now);

// Marks as lossy every round that has started and not settled.
void ss_schedule_note_drops(ss_schedule *schedule);

// When the next round settles, or SS_NEVER.
int64_t ss_schedule_settle_at(const ss_schedule *schedule);

// Replies and drops up to `now` must have been noted.
void ss_schedule_settle(ss_schedule *schedule, int64_t now);

// Halts every round that is not wholly sent. Probes handed out must not be finished afterwards.
void ss_schedule_halt(ss_schedule *schedule);

// The time between the first probe and the last during which there was none to send.
int64_t ss_schedule_starved(const ss_schedule *schedule);
