// Independent jobs on all cores.
#pragma once

#include "smartscan/base/error.h"

typedef bool ss_job(void *context, size_t index, GError **error);

// Runs the job for each index below `count`. Reports the failure with the lowest index.
// It can hang in a forked child, where GLib counts on threads that the parent kept.
bool ss_parallel_for(size_t count, ss_job *job, void *context, GError **error);
