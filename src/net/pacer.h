// Spreads packets evenly over time, and slows down after loss.
#pragma once

#include "clock.h"

#include <stddef.h>

enum { SS_BATCH_LIMIT = 256 };

typedef struct {
    double full_rate, rate; // packets a second
    double credit;          // packets that may leave, as of `credited_at`
    int64_t credited_at;
    int64_t slowed_at, adjusted_at;
    double peak_rate; // the most achieved so far
    int64_t meter_start;
    uint64_t meter_packets;
} ss_pacer;

// A rate of 0 is unlimited.
ss_pacer ss_pacer_make(uint64_t rate, int64_t now);

// How many packets may leave now, at most SS_BATCH_LIMIT; 0 until a batch is worth a system call.
size_t ss_pacer_allowance(ss_pacer *pacer, int64_t now);

// Uses up part of the last allowance.
void ss_pacer_spend(ss_pacer *pacer, size_t packets);

// When the allowance will next be above 0.
int64_t ss_pacer_ready_at(const ss_pacer *pacer);

// Multiplies the limit, which stays at 1 or more.
void ss_pacer_scale(ss_pacer *pacer, double factor);

// Halves the rate, which then climbs back while nothing more is lost.
void ss_pacer_slow_down(ss_pacer *pacer, int64_t now);
