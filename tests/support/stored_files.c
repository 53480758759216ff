#include "stored_files.h"

#include "support.h"

const char *fixture_path(const char *relative) {
    const char *path = scratch_path(relative);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *archive =
            g_build_filename(g_getenv("SOURCE"), "tests/fixtures/version-1.tar.xz", NULL);
        char *command[] = {"tar", "-xf", archive, NULL};
        int status = -1;
        g_spawn_sync(scratch_path("."), command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                     &status, NULL);
        assert_int_equal(status, 0);
    }
    return path;
}
