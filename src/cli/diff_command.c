#include "call.h"
#include "smartscan/base/address.h"
#include "smartscan/study/diff.h"

enum { SAME, DIFFERENT, TROUBLE };

typedef struct {
    cli_call call;
    ss_diff_options diff;
    bool different;
} diff_settings;

#define AT(member) offsetof(diff_settings, member)

static const cli_option OPTIONS[] = {
    {"metadata-file", 'm', OPTION_TEXT, AT(diff.metadata), "FILE",
     "The newer scan's metadata (default: X.json beside X.csv)"},
    {"probe-log", 0, OPTION_TEXT, AT(diff.probe_log), "FILE", "The newer scan's probe log"},
    {"exhaustive", 0, OPTION_FLAG, AT(diff.exhaustive), NULL,
     "The newer scan probed every pair of OLD"},
    {"protocol", 0, OPTION_TEXT, AT(diff.protocol), "NAME",
     "tcp (default), udp or icmp: which rows to compare, where the files name their protocol"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan diff", "OLD NEW",
    "Lists the pairs that are in only one of two result files, as new, gone or not-probed; or as "
    "absent, when nothing says whether the newer scan probed them.\n\n"
    "  smartscan diff monday.csv tuesday.csv\n"
    "  smartscan diff --exhaustive nmap-march.xml nmap-april.xml"
    "\vThe exit status is 0 for no difference, 1 for some, and 2 after an error.",
    OPTIONS};

static const char *const LABELS[] = {
    [SS_CHANGE_NEW] = "new,",
    [SS_CHANGE_GONE] = "gone,",
    [SS_CHANGE_NOT_PROBED] = "not-probed,",
    [SS_CHANGE_ABSENT] = "absent,",
};

static bool print_changes(const ss_diff *diff, GPtrArray *files, GError **error) {
    ss_output_file *out = ss_output_file_open("-", diff->sources, files, error);
    if (!out || !cli_begin_writing(out, error)) {
        return false;
    }
    for (guint i = 0; i < diff->changes->len; i++) {
        const ss_change *change = &g_array_index(diff->changes, ss_change, i);
        char row[SS_IPV6_TEXT + 32];
        char *end = ss_diff_format_address(diff, change, g_stpcpy(row, LABELS[change->kind]));
        if (change->port != SS_BARE_ADDRESS) {
            *end++ = ',';
            end = ss_decimal_format(end, change->port);
        }
        *end++ = '\n';
        ss_output_file_write(out, row, (size_t)(end - row));
    }
    return ss_output_file_flush(out, error);
}

static bool complete_options(ss_diff_options *options, char **files, GError **error) {
    if (!files || g_strv_length(files) != 2) {
        return ss_fail(error, "name two result files: smartscan diff OLD NEW");
    }
    options->old_source = files[0];
    options->new_source = files[1];
    if (options->exhaustive && options->probe_log) {
        return ss_fail(error, "give --exhaustive or --probe-log, not both");
    }
    return !options->protocol ||
           g_strv_contains((const char *[]){"tcp", "udp", "icmp", NULL}, options->protocol) ||
           ss_fail(error, "--protocol takes tcp, udp or icmp, not '%s'", options->protocol);
}

static bool compare(void *context, GError **error) {
    diff_settings *settings = context;
    g_autoptr(ss_diff) diff = complete_options(&settings->diff, settings->call.arguments, error)
                                  ? ss_diff_new(&settings->diff, error)
                                  : NULL;
    if (!diff || !print_changes(diff, settings->call.files, error)) {
        return false;
    }
    if (diff->doubt) {
        cli_note(
            &settings->call,
            "absent pairs are gone or were not probed: %s; see -m, --probe-log and --exhaustive",
            diff->doubt);
    }
    settings->different = diff->changes->len;
    return true;
}

static int diff_command(int argc, char **argv, GError **error) {
    diff_settings settings = {0};
    if (cli_run(&SYNTAX, compare, &settings, argc, argv, error) != EXIT_SUCCESS) {
        return TROUBLE;
    }
    return settings.different ? DIFFERENT : SAME;
}

const cli_command DIFF_COMMAND = {"diff", "List what changed between two scans", &SYNTAX,
                                  .run = diff_command};
