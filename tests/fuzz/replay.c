// Runs a harness on its seeds, on the first half of each, and on the files that are named.
#include "fuzz.h"

#include <stdio.h>

static unsigned input_count;

// In a heap block of its own, so that the sanitizer sees any read past the input.
static void replay(const void *data, size_t size) {
    g_autofree uint8_t *copy = g_memdup2(data, size);
    if (size) {
        fuzz_one(copy, size);
        input_count++;
    }
}

void fuzz_seed(const void *data, size_t size) {
    replay(data, size);
    replay(data, size / 2);
}

bool fuzz_sometimes(const uint8_t *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                    unsigned period G_GNUC_UNUSED) {
    return true;
}

int main(int count G_GNUC_UNUSED, char **arguments) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    fuzz_make_seeds();
    for (char **path = arguments + 1; *path; path++) {
        g_autofree char *data = NULL;
        size_t size;
        fprintf(stderr, "%s\n", *path);
        g_assert_true(g_file_get_contents(*path, &data, &size, NULL));
        replay(data, size);
    }
    printf("%u inputs replayed\n", input_count);
    return !input_count;
}
