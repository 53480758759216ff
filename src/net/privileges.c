#include "privileges.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

static const uint32_t FILE_ACCESS =
    1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH | 1U << CAP_FOWNER;
enum { ATTEMPTS = 500, PAUSE_STEP_US = 40 };

// Only system calls, since it runs in a signal handler too.
static bool drop_in_this_thread(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
    if (capget(&header, held) != 0) {
        return false;
    }
    struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {
        {.effective = held->effective & FILE_ACCESS, .permitted = held->permitted & FILE_ACCESS}};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 && capset(&header, kept) == 0;
}

static void drop_on_signal(int number G_GNUC_UNUSED) {
    int saved = errno;
    drop_in_this_thread();
    errno = saved;
}

// Returns how many threads it had to ask.
static unsigned ask_privileged_threads(GDir *threads) {
    unsigned asked = 0;
    g_dir_rewind(threads);
    for (const char *name = g_dir_read_name(threads); name; name = g_dir_read_name(threads)) {
        pid_t thread = (pid_t)g_ascii_strtoll(name, NULL, 10);
        struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, thread};
        struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
        if (capget(&header, held) == 0 && held->permitted & ~FILE_ACCESS) {
            asked += tgkill(getpid(), thread, SIGRTMAX) == 0;
        }
    }
    return asked;
}

// A thread can change only its own capabilities, and libpsx misses those that libraries start.
bool ss_privileges_drop(GError **error) {
    if (!drop_in_this_thread()) {
        return ss_fail_errno(error, "cannot drop CAP_NET_RAW");
    }
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, error);
    if (!threads) {
        return false;
    }
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = drop_on_signal, .sa_flags = SA_RESTART},
              NULL);
    // A look misses a thread that was started after the listing, by one that has since obeyed.
    int clean_looks = 0;
    for (gulong attempt = 1; attempt <= ATTEMPTS; attempt++) {
        if (ask_privileged_threads(threads)) {
            clean_looks = 0;
            g_usleep(attempt * PAUSE_STEP_US); // five seconds in all
        } else if (++clean_looks == 2) {
            return true;
        }
    }
    return ss_fail(error, "cannot drop CAP_NET_RAW in a thread that blocks signals");
}
