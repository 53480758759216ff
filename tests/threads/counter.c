// Shows that scripts/check-threads tells a race from a GLib lock. Given an argument, it locks.
#include "smartscan/base/parallel.h"

static GMutex lock;
static unsigned counter;

static bool count(void *locks, size_t index G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = locks ? g_mutex_locker_new(&lock) : NULL;
    counter++;
    return true;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    return !ss_parallel_for(2, count, argv[1], NULL) || !counter;
}
