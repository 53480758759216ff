#include "round_trip.h"

#include <math.h>

enum {
    TIMER_COUNT = 1 << 16,
    BINS_PER_DOUBLING = 4,
    BIN_COUNT = 16 * BINS_PER_DOUBLING, // from a millisecond to about a minute
    TRUSTED_SAMPLES = 32,
    REMEMBERED_SAMPLES = 8192,
};

static const double COVERED_SHARE = 0.99;
static const double WAIT_FACTOR = 1.5;
static const int64_t LEAST_WAIT = 50 * SS_MILLISECOND;
static const int64_t UNMEASURED_WAIT = SS_SECOND;

typedef struct {
    uint64_t pair;
    int64_t expires_at; // a cooldown after sending; 0 when idle
} timer;

struct ss_round_trips {
    int64_t cooldown;
    int64_t first_sent_at;
    int64_t wait;
    double weights[BIN_COUNT];
    double total_weight;
    timer timers[TIMER_COUNT];
};

static uint64_t pair_of(ss_probe probe) {
    return (uint64_t)probe.address << 16 | probe.port;
}

static timer *timer_for(ss_round_trips *trips, ss_probe probe) {
    return &trips->timers[ss_mix(pair_of(probe)) % TIMER_COUNT];
}

ss_round_trips *ss_round_trips_new(int64_t cooldown) {
    ss_round_trips *trips = g_new0(ss_round_trips, 1);
    trips->cooldown = cooldown;
    trips->first_sent_at = SS_NEVER;
    trips->wait = UNMEASURED_WAIT;
    return trips;
}

void ss_round_trips_free(ss_round_trips *trips) {
    g_free(trips);
}

// A running timer is never taken over, or only quick replies would be measured.
void ss_round_trips_start(ss_round_trips *trips, ss_probe probe, int64_t now) {
    trips->first_sent_at = MIN(trips->first_sent_at, now);
    timer *slot = timer_for(trips, probe);
    if (slot->expires_at <= now) {
        *slot = (timer){pair_of(probe), now + trips->cooldown};
    }
}

static void add_sample(ss_round_trips *trips, int64_t duration) {
    double milliseconds = MAX((double)duration / (double)SS_MILLISECOND, 1);
    double bin = ceil(log2(milliseconds) * BINS_PER_DOUBLING);
    trips->weights[(size_t)MIN(bin, BIN_COUNT - 1)]++;
    if (++trips->total_weight >= REMEMBERED_SAMPLES) {
        trips->total_weight /= 2;
        for (size_t i = 0; i < BIN_COUNT; i++) {
            trips->weights[i] /= 2;
        }
    }
}

static int64_t wait_from_samples(const ss_round_trips *trips) {
    int bin = BIN_COUNT - 1;
    double slower = trips->weights[bin];
    while (bin > 0 && slower <= trips->total_weight * (1 - COVERED_SHARE)) {
        slower += trips->weights[--bin];
    }
    double covered = exp2((double)bin / BINS_PER_DOUBLING) * (double)SS_MILLISECOND;
    int64_t wait = LEAST_WAIT + (int64_t)(covered * WAIT_FACTOR);
    return trips->total_weight < TRUSTED_SAMPLES ? MAX(wait, UNMEASURED_WAIT) : wait;
}

void ss_round_trips_stop(ss_round_trips *trips, ss_probe probe, int64_t now) {
    timer *slot = timer_for(trips, probe);
    if (slot->pair == pair_of(probe) && now < slot->expires_at) {
        add_sample(trips, now - (slot->expires_at - trips->cooldown));
        trips->wait = wait_from_samples(trips);
        slot->expires_at = 0;
    }
}

int64_t ss_round_trips_deadline(const ss_round_trips *trips, int64_t sent_at) {
    // At the start only near hosts have had time to answer, so the samples flatter the network.
    int64_t warmed_up_at = MIN(trips->first_sent_at, sent_at) + UNMEASURED_WAIT;
    return MIN(MAX(sent_at + trips->wait, warmed_up_at), sent_at + trips->cooldown);
}
