// Independent jobs on all cores.
#pragma once

#include "smartscan/base/error.h"

typedef bool ss_job(void *context, size_t index, GError **error);

// Runs the job for each index below `count`. Reports the failure with the lowest index.
bool ss_parallel_for(size_t count, ss_job *job, void *context, GError **error);
