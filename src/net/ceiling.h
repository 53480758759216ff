// Keeps each /24, or /48 in IPv6, to at most 100 probes in any second, or four times its even share
// of the rate if that is more. Probes over the limit wait here, in order.
#pragma once

#include "clock.h"
#include "smartscan/base/round.h"

// A probe that has yet to leave.
typedef struct {
    ss_probe probe;
    struct ss_flight *flight; // its round; see schedule.h
    unsigned copy;            // under -P
} ss_pending;

typedef struct ss_ceiling ss_ceiling;

// The rate must not be 0, and the space must outlive the result.
ss_ceiling *ss_ceiling_new(const ss_space *space, uint64_t rate);
void ss_ceiling_free(ss_ceiling *ceiling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_ceiling, ss_ceiling_free)

void ss_ceiling_set_rate(ss_ceiling *ceiling, uint64_t rate);

// Whether the probe may leave now. If not, it is held.
bool ss_ceiling_admit(ss_ceiling *ceiling, ss_pending pending, int64_t now);

// Takes out at most `limit` held probes that may leave now, and returns how many.
size_t ss_ceiling_release(ss_ceiling *ceiling, int64_t now, ss_pending *released, size_t limit);

// When a held probe may next leave, or SS_NEVER.
int64_t ss_ceiling_release_at(const ss_ceiling *ceiling);

size_t ss_ceiling_held(const ss_ceiling *ceiling);
