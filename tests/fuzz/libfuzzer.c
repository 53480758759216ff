// Joins a harness to libFuzzer. The seeds go into the folder FUZZ_CORPUS, and the run ends after
// FUZZ_SECONDS of CPU time: libFuzzer's own limit counts the time that other jobs take too.
#include "fuzz.h"
#include "json_mutator.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

void fuzz_seed(const void *data, size_t size) {
    static unsigned count;
    g_autofree char *path = g_strdup_printf("%s/seed-%u", g_getenv("FUZZ_CORPUS"), count++);
    remove(path);
    g_assert_true(g_file_set_contents_full(path, data, (gssize)size, 0, 0644, NULL));
}

bool fuzz_sometimes(const uint8_t *data, size_t size, unsigned period) {
    return !g_getenv("FUZZ_SECONDS") || crc32_z(0, data, size) % period == 0;
}

// At SIGUSR1, libFuzzer prints its counts and exits.
static void stop_after(time_t cpu_seconds) {
    timer_t timer;
    struct sigevent stop = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    g_assert_true(timer_create(CLOCK_PROCESS_CPUTIME_ID, &stop, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = cpu_seconds}, NULL);
}

int LLVMFuzzerInitialize(int *count G_GNUC_UNUSED, char ***arguments G_GNUC_UNUSED) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    if (g_getenv("FUZZ_CORPUS")) {
        fuzz_make_seeds();
    }
    if (g_getenv("FUZZ_SECONDS")) {
        stop_after(atol(g_getenv("FUZZ_SECONDS")));
    }
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t changed = seed % 4 ? json_mutate((char *)data, size, room, seed) : 0;
    return changed ? changed : LLVMFuzzerMutate(data, size, room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size) {
        fuzz_one(data, size);
    }
    return 0;
}
