// What every test program needs: cmocka, scratch files and the shared data sets.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "smartscan/base/space.h"
#include <cmocka.h>

// A path in a folder that is removed at exit. The string lives until then.
const char *scratch_path(const char *name);

// Writes `text` to scratch_path(name) and returns that path.
const char *scratch_file(const char *name, const char *text);

// A path under the shared data folder; skips the test when the file is not there.
const char *shared_path(const char *relative);

// Fails unless `*error` is set and contains `text`; then clears it.
void assert_error_has(GError **error, const char *text);

// The space of one prefix, such as "10.0.0.0/16", on ports such as "80,443".
ss_space *make_space(const char *prefix, const char *ports);

#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
#define TEST(name) static void name(void **state G_GNUC_UNUSED)
#define T cmocka_unit_test
