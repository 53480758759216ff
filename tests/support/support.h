// What every test program needs: cmocka, scratch files and the shared data sets.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

// A path in a folder that is removed at exit. The string lives until then.
const char *scratch_path(const char *name);

// Writes `text` to scratch_path(name) and returns that path.
const char *scratch_file(const char *name, const char *text);

// A path under the shared data folder; skips the test when the file is not there.
const char *shared_path(const char *relative);

// Fails unless `*error` is set and contains `text`; then clears it.
void assert_error_has(GError **error, const char *text);
