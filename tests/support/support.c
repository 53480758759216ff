#include "support.h"

#include "smartscan/base/ports.h"
#include "smartscan/base/target_list.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *scratch_folder;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *lasting_path(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("smartscan-test-XXXXXX", NULL);
        assert_non_null(scratch_folder);
        atexit(remove_scratch);
    }
    return lasting_path(scratch_folder, name);
}

const char *scratch_file(const char *name, const char *text) {
    const char *path = scratch_path(name);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

const char *shared_path(const char *relative) {
    const char *folder = g_getenv("SHARED");
    const char *path = lasting_path(folder ? folder : "../shared", relative);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        print_message("skipped: needs the shared data file %s\n", relative);
        skip();
    }
    return path;
}

void assert_error_has(GError **error, const char *text) {
    const char *message = *error ? (*error)->message : "no error";
    if (!*error || !strstr(message, text)) {
        fail_msg("expected an error with \"%s\", got \"%s\"", text, message);
    }
    g_clear_error(error);
}

ss_space *make_space(const char *prefix, const char *ports) {
    g_autoptr(ss_target_list) list = ss_target_list_new();
    g_autofree char *line = g_strdup(prefix);
    assert_true(ss_target_list_add_line(list, line, 1, NULL));
    ss_ranges_normalize(list->ranges);
    g_autoptr(GArray) numbers = ss_ports_parse(ports, NULL);
    return ss_space_new(list->ranges, (const uint16_t *)numbers->data, numbers->len);
}
