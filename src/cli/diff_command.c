#include "commands.h"
#include "options.h"
#include "smartscan/base/address.h"
#include "smartscan/base/output_file.h"
#include "smartscan/study/diff.h"

enum { SAME, DIFFERENT, TROUBLE };

static const cli_option OPTIONS[] = {
    {"metadata-file", 'm', OPTION_TEXT, offsetof(ss_diff_options, metadata), "FILE",
     "The newer scan's metadata (default: X.json beside X.csv)"},
    {"probe-log", 0, OPTION_TEXT, offsetof(ss_diff_options, probe_log), "FILE",
     "The newer scan's probe log"},
    {"exhaustive", 0, OPTION_FLAG, offsetof(ss_diff_options, exhaustive), NULL,
     "The newer scan probed every pair of OLD"},
    {"protocol", 0, OPTION_TEXT, offsetof(ss_diff_options, protocol), "NAME",
     "Compare the tcp, udp or icmp rows of files that name it (default: tcp)"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan diff", "OLD NEW",
    "Lists the pairs that are in only one of two result files.\v"
    "A pair is new, gone, not-probed, or absent when nothing says whether the newer scan probed "
    "it. The exit status is 0 for no difference, 1 for some, and 2 for trouble.",
    OPTIONS};

static const char *const LABELS[] = {
    [SS_CHANGE_NEW] = "new,",
    [SS_CHANGE_GONE] = "gone,",
    [SS_CHANGE_NOT_PROBED] = "not-probed,",
    [SS_CHANGE_ABSENT] = "absent,",
};

static bool print_changes(const ss_diff *diff, GError **error) {
    g_autoptr(GPtrArray) files = ss_output_files_new();
    ss_output_file *out = ss_output_file_open("-", diff->sources, files, error);
    for (guint i = 0; out && i < diff->changes->len; i++) {
        const ss_change *change = &g_array_index(diff->changes, ss_change, i);
        char row[64];
        char *end = ss_address_format(g_stpcpy(row, LABELS[change->kind]), change->address);
        if (change->port != SS_BARE_ADDRESS) {
            *end++ = ',';
            end = ss_decimal_format(end, change->port);
        }
        *end++ = '\n';
        ss_output_file_write(out, row, (size_t)(end - row));
    }
    return out && ss_output_file_flush(out, error);
}

static bool parse(int argc, char **argv, ss_diff_options *options, char ***files, GError **error) {
    if (!cli_parse(&SYNTAX, argc, argv, options, files, error)) {
        return false;
    }
    if (!*files || g_strv_length(*files) != 2) {
        return ss_fail(error, "name two result files: smartscan diff OLD NEW");
    }
    options->old_source = (*files)[0];
    options->new_source = (*files)[1];
    if (options->exhaustive && options->probe_log) {
        return ss_fail(error, "give --exhaustive or --probe-log, not both");
    }
    return !options->protocol ||
           g_strv_contains((const char *[]){"tcp", "udp", "icmp", NULL}, options->protocol) ||
           ss_fail(error, "--protocol takes tcp, udp or icmp, not '%s'", options->protocol);
}

static int diff_command(int argc, char **argv, GError **error) {
    ss_diff_options options = {0};
    g_auto(GStrv) files = NULL;
    g_autoptr(ss_diff) diff =
        parse(argc, argv, &options, &files, error) ? ss_diff_new(&options, error) : NULL;
    if (!diff || !print_changes(diff, error)) {
        return TROUBLE;
    }
    if (diff->doubt) {
        cli_say(
            "absent pairs are gone or were not probed: %s; see -m, --probe-log and --exhaustive",
            diff->doubt);
    }
    return diff->changes->len ? DIFFERENT : SAME;
}

const cli_command DIFF_COMMAND = {"diff", "Compare two scans", &SYNTAX, .run = diff_command};
