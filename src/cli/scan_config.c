// ZMap's configuration file and installed blocklist: people keep their opt-outs there.
#include "scan_settings.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define ZMAP_FOLDERS "{/etc,/usr/local/etc}/zmap/"

enum { FILE_LIMIT = 256 << 10 };

typedef struct {
    scan_settings *settings;
    scan_settings typed;
    size_t size;
} configuring;

static char **installed(const char *pattern) {
    glob_t found = {0};
    char **paths = glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? g_strdupv(found.gl_pathv)
                                                                : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

static bool read_setting(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    configuring *work = context;
    work->size += strlen(line) + 1;
    if (work->size > FILE_LIMIT) {
        return ss_fail(error, "past the limit of %d KiB for a configuration", FILE_LIMIT >> 10);
    }
    g_strstrip(line);
    if (!*line || *line == '#') {
        return true;
    }
    char *name_end = line + strcspn(line, " \t=");
    char *sign = name_end + strspn(name_end, " \t");
    if (*sign == '=') {
        *sign = ' ';
    }
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, error)) {
        return false;
    }
    if (words[1] && words[2]) {
        return ss_fail(error, "%s has several values; put quotes around them", words[0]);
    }
    return cli_configure(&SCAN_SYNTAX, work->settings, &work->typed, words[0], words[1], error);
}

static bool same_file(const char *a, const char *b) {
    g_autofree char *x = realpath(a, NULL);
    g_autofree char *y = realpath(b, NULL);
    return x && g_strcmp0(x, y) == 0;
}

// An installed list always counts, and counts as such even where it is also named with -b.
static void sort_blocklists(ss_target_options *targets) {
    g_auto(GStrv) stock = installed(ZMAP_FOLDERS "{blocklist,blacklist}.conf");
    g_auto(GStrv) named = g_steal_pointer(&targets->blocklists);
    for (char **path = named; path && *path; path++) {
        bool is_stock = false;
        for (char **other = stock; *other; other++) {
            is_stock |= same_file(*path, *other);
        }
        if (!is_stock) {
            cli_list_add(&targets->blocklists, *path);
        }
    }
    targets->stock_blocklists = *stock ? g_steal_pointer(&stock) : NULL;
}

bool scan_settings_configure(scan_settings *settings, GError **error) {
    if (!settings->config) {
        g_auto(GStrv) found = installed(ZMAP_FOLDERS "zmap.conf");
        settings->config = g_intern_string(*found);
    }
    configuring work = {settings, .typed = *settings};
    // Blocklists add up, and a typed rate or bandwidth overrides both.
    work.typed.targets.blocklists = NULL;
    work.typed.rate.given |= settings->bandwidth != NULL;
    work.typed.bandwidth = work.typed.rate.given ? "" : NULL;
    if (settings->config && !ss_read_lines(settings->config, read_setting, &work, NULL, error)) {
        return false;
    }
    sort_blocklists(&settings->targets);
    return true;
}
