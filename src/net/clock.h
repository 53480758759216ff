// Times in this layer are monotonic nanoseconds.
#pragma once

#include <stdint.h>
#include <time.h>

#define SS_MICROSECOND INT64_C(1000)
#define SS_MILLISECOND INT64_C(1000000)
#define SS_SECOND INT64_C(1000000000)
#define SS_NEVER INT64_MAX

// The clock of g_get_monotonic_time, in finer units.
static inline int64_t ss_clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SS_SECOND + now.tv_nsec;
}
