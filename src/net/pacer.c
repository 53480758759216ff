#include "pacer.h"

#include <glib.h>

static const double UNLIMITED_RATE = 1e9;
static const double SLOWEST_RATE = 1000;
static const double BATCH_SECONDS = 0.001;
// Enough to make up for a late wake-up. Time lost beyond this stays lost, so there is no burst.
static const double CREDIT_SECONDS = 0.005;
static const double RECOVERY_FACTOR = 1.25;
static const int64_t RECOVERY_STEP = SS_SECOND;
// Replies to packets sent at the old rate keep coming for a while, and say nothing of the new.
static const int64_t SLOW_DOWN_GAP = 250 * SS_MILLISECOND;
static const int64_t METER_SPAN = 10 * SS_MILLISECOND;

static double seconds(int64_t duration) {
    return (double)duration / (double)SS_SECOND;
}

static double batch_size(const ss_pacer *pacer) {
    return CLAMP(pacer->rate * BATCH_SECONDS, 1, SS_BATCH_LIMIT);
}

ss_pacer ss_pacer_make(uint64_t rate, int64_t now) {
    double full_rate = rate ? MIN((double)rate, UNLIMITED_RATE) : UNLIMITED_RATE;
    ss_pacer pacer = {
        .full_rate = full_rate,
        .rate = full_rate,
        .credited_at = now,
        .slowed_at = now - SLOW_DOWN_GAP,
        .meter_start = now,
    };
    pacer.credit = batch_size(&pacer);
    return pacer;
}

static void measure_peak(ss_pacer *pacer, int64_t now) {
    if (now - pacer->meter_start >= METER_SPAN) {
        double achieved = (double)pacer->meter_packets / seconds(now - pacer->meter_start);
        pacer->peak_rate = MAX(pacer->peak_rate, achieved);
        pacer->meter_start = now;
        pacer->meter_packets = 0;
    }
}

size_t ss_pacer_allowance(ss_pacer *pacer, int64_t now) {
    measure_peak(pacer, now);
    if (pacer->rate < pacer->full_rate && now - pacer->adjusted_at >= RECOVERY_STEP) {
        pacer->rate = MIN(pacer->rate * RECOVERY_FACTOR, pacer->full_rate);
        pacer->adjusted_at = now;
    }
    double credit = pacer->credit + pacer->rate * seconds(now - pacer->credited_at);
    pacer->credit = MIN(credit, MAX(pacer->rate * CREDIT_SECONDS, 1));
    pacer->credited_at = now;
    return pacer->credit < batch_size(pacer) ? 0 : (size_t)MIN(pacer->credit, SS_BATCH_LIMIT);
}

void ss_pacer_spend(ss_pacer *pacer, size_t packets) {
    pacer->credit -= (double)packets;
    pacer->meter_packets += packets;
}

int64_t ss_pacer_ready_at(const ss_pacer *pacer) {
    double lacking = batch_size(pacer) - pacer->credit;
    if (lacking <= 0) {
        return pacer->credited_at;
    }
    return pacer->credited_at + (int64_t)(lacking / pacer->rate * (double)SS_SECOND) + 1;
}

void ss_pacer_scale(ss_pacer *pacer, double factor) {
    pacer->full_rate = CLAMP(pacer->full_rate * factor, 1, UNLIMITED_RATE);
    pacer->rate = CLAMP(pacer->rate * factor, 1, pacer->full_rate);
}

void ss_pacer_slow_down(ss_pacer *pacer, int64_t now) {
    pacer->adjusted_at = now;
    if (now - pacer->slowed_at < SLOW_DOWN_GAP) {
        return;
    }
    pacer->slowed_at = now;
    // Halving a limit that was never reached would change nothing.
    double in_effect = pacer->peak_rate > 0 ? MIN(pacer->rate, pacer->peak_rate) : pacer->rate;
    pacer->rate = MAX(in_effect / 2, MIN(SLOWEST_RATE, pacer->full_rate));
}
