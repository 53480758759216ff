// Times a sample of the probes, to learn how long replies are worth waiting for.
#pragma once

#include "clock.h"
#include "smartscan/base/round.h"

typedef struct ss_round_trips ss_round_trips;

ss_round_trips *ss_round_trips_new(int64_t cooldown);
void ss_round_trips_free(ss_round_trips *trips);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_round_trips, ss_round_trips_free)

// Starts timing a probe, if there is room.
void ss_round_trips_start(ss_round_trips *trips, ss_probe probe, int64_t now);

// Notes a reply. Repeats, and replies to probes that were not timed, are ignored.
void ss_round_trips_stop(ss_round_trips *trips, ss_probe probe, int64_t now);

// When to stop waiting for a probe sent at `sent_at`: never later than the cooldown's end.
int64_t ss_round_trips_deadline(const ss_round_trips *trips, int64_t sent_at);
