#include "smartscan/base/parallel.h"

typedef struct {
    ss_job *job;
    void *context;
    GError **errors;
} batch;

static void run_job(void *error_slot, void *context) {
    batch *jobs = context;
    jobs->job(jobs->context, (size_t)((GError **)error_slot - jobs->errors), error_slot);
}

bool ss_parallel_for(size_t count, ss_job *job, void *context, GError **error) {
    g_autofree GError **errors = g_new0(GError *, count);
    batch jobs = {job, context, errors};
    GThreadPool *pool = g_thread_pool_new(
        run_job, &jobs, (int)CLAMP(count, 1, g_get_num_processors()), TRUE, error);
    if (!pool) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        g_thread_pool_push(pool, &errors[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (errors[i]) {
            g_propagate_error(ok ? error : NULL, errors[i]);
            ok = false;
        }
    }
    return ok;
}
