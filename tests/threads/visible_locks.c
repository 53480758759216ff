// Linked in by scripts/check-threads. GLib locks with futexes of its own, which ThreadSanitizer
// cannot see, so each call that orders two threads is wrapped here to say that it does.
#include "smartscan/base/parallel.h"

#include <sanitizer/tsan_interface.h>

enum { THREADS = 8, POP_PAUSE_US = 200 };

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(g_mutex_lock) __real_g_mutex_lock, __real_g_mutex_unlock;
__typeof__(g_cond_wait) __real_g_cond_wait;
__typeof__(g_cond_wait_until) __real_g_cond_wait_until;
__typeof__(g_intern_string) __real_g_intern_string;

void __wrap_g_mutex_lock(GMutex *mutex) {
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex) {
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(GCond *condition, GMutex *mutex) {
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 deadline) {
    __tsan_release(mutex);
    gboolean in_time = __real_g_cond_wait_until(condition, mutex, deadline);
    __tsan_acquire(mutex);
    return in_time;
}

void __wrap_g_async_queue_push(GAsyncQueue *queue, void *item) {
    g_async_queue_lock(queue);
    __tsan_acquire(queue);
    g_async_queue_push_unlocked(queue, item);
    __tsan_release(queue);
    g_async_queue_unlock(queue);
}

// Waits in steps, since the real wait would take the item before the order could be noted.
void *__wrap_g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout_us) {
    int64_t deadline = g_get_monotonic_time() + (int64_t)timeout_us;
    for (;; g_usleep(POP_PAUSE_US)) {
        g_async_queue_lock(queue);
        __tsan_acquire(queue);
        void *item = g_async_queue_try_pop_unlocked(queue);
        __tsan_release(queue);
        g_async_queue_unlock(queue);
        if (item || g_get_monotonic_time() >= deadline) {
            return item;
        }
    }
}

const char *__wrap_g_intern_string(const char *text) {
    static GMutex table;
    __wrap_g_mutex_lock(&table);
    const char *interned = __real_g_intern_string(text);
    __wrap_g_mutex_unlock(&table);
    return interned;
}

// The sanitizer's own thread blocks every signal, so it cannot be asked to drop its privileges.
bool __wrap_ss_privileges_drop(GError **error G_GNUC_UNUSED) {
    return true;
}

typedef struct {
    ss_job *job;
    void *context;
    size_t first, count;
    GError **errors;
} share;

static void *run_share(void *data) {
    const share *own = data;
    for (size_t i = own->first; i < own->count; i += THREADS) {
        own->job(own->context, i, &own->errors[i]);
    }
    return NULL;
}

// In place of GLib's pool. Two jobs that one thread runs cannot race, so neighbouring jobs get
// threads of their own, however few the cores.
bool __wrap_ss_parallel_for(size_t count, ss_job *job, void *context, GError **error) {
    g_autofree GError **errors = g_new0(GError *, count);
    share shares[THREADS];
    GThread *threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        shares[i] = (share){job, context, i, count, errors};
        threads[i] = g_thread_new("job", run_share, &shares[i]);
    }
    for (size_t i = 0; i < THREADS; i++) {
        g_thread_join(threads[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (errors[i]) {
            g_propagate_error(error, errors[i]);
            return false;
        }
    }
    return true;
}
// NOLINTEND(bugprone-reserved-identifier)
