#include "commands.h"
#include "options.h"
#include "scan_settings.h"
#include "smartscan/base/ports.h"
#include "smartscan/study/blocklist.h"

typedef struct {
    ss_blocklist_options list;
    const char *port, *model, *output;
    cli_real tpr;
} blocklist_settings;

// clang-format off
static const cli_option OPTIONS[] = {
    {"target-ports", 'p', OPTION_TEXT, offsetof(blocklist_settings, port), "PORT", "The port to be scanned"},
    {"model", 0, OPTION_TEXT, offsetof(blocklist_settings, model), "DIR", "A parallel or sequential bundle"},
    {"tpr", 0, OPTION_REAL, offsetof(blocklist_settings, tpr), "T", "The share of responders to keep, such as 0.99"},
    {"allowlist-file", 'w', OPTION_LIST, offsetof(blocklist_settings, list.targets.allowlists), "FILE", "Block everything outside these ranges"},
    {"blocklist-file", 'b', OPTION_LIST, offsetof(blocklist_settings, list.targets.blocklists), "FILE", "Block these ranges too; repeatable"},
    {"after", 0, OPTION_LIST, offsetof(blocklist_settings, list.after), "PORT=FILE", "The results of an earlier port; repeatable"},
    {"calibrate", 0, OPTION_LIST, offsetof(blocklist_settings, list.sample), "SAMPLE", "Set the threshold from the results of a fresh random sample"},
    {"probed", 0, OPTION_TEXT, offsetof(blocklist_settings, list.probed), "PROBE_LOG", "The pairs that the sample probed"},
    {"mmdb", 0, OPTION_LIST, offsetof(blocklist_settings, list.databases), "FILE", "Location or AS database; repeatable (default: those in the GeoIP folders)"},
    {"output-file", 'o', OPTION_TEXT, offsetof(blocklist_settings, output), "FILE", "Write here (default: standard output)"},
    {0},
};
// clang-format on

static const cli_syntax SYNTAX = {"smartscan blocklist", "-p PORT --model DIR --tpr T",
                                  "Writes the CIDRs that a model would skip, for ZMap's -b or "
                                  "masscan's --excludefile. Sends nothing.",
                                  OPTIONS};

static bool check_settings(blocklist_settings *settings, GError **error) {
    ss_blocklist_options *list = &settings->list;
    if (!settings->port || !settings->model || !settings->tpr.given) {
        return ss_fail(error,
                       "give the port (-p), the bundle (--model) and the share to find (--tpr)");
    }
    if (!ss_port_parse(settings->port, &list->port)) {
        return ss_fail(error, "a blocklist is for one port, not '%s'", settings->port);
    }
    list->tpr = settings->tpr.value;
    if (!(list->tpr > 0 && list->tpr <= 1)) {
        return ss_fail(error, "--tpr is a share above 0 and at most 1, such as 0.99");
    }
    if (list->probed && !list->sample) {
        return ss_fail(error, "--probed describes a sample; add its results with --calibrate");
    }
    return !list->sample || list->probed || list->targets.allowlists ||
           ss_fail(error, "--calibrate needs the sample's probe log; add --probed");
}

static void describe(const ss_blocklist *list, const ss_blocklist_options *options) {
    cli_say("port %u: skips %.2f%% of %" G_GUINT64_FORMAT " targets", options->port,
            100 * (double)list->skipped / (double)list->targets, list->targets);
    if (list->skipped) {
        g_autofree char *basis =
            options->sample ? g_strdup_printf("the sample's %" G_GUINT64_FORMAT " responders",
                                              list->sample_responders)
                            : g_strdup("the data held out in training");
        cli_say("the TPR of %.2f%% is an estimate from %s, not a promise", 100 * list->point.tpr,
                basis);
    }
}

static bool write_blocklist(const blocklist_settings *settings, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GPtrArray) files = ss_output_files_new();
    g_autoptr(ss_bundle) bundle = ss_bundle_load(settings->model, sources, error);
    g_autoptr(ss_blocklist) list =
        bundle ? ss_blocklist_new(bundle, &settings->list, sources, error) : NULL;
    ss_output_file *out =
        list ? ss_output_file_open(settings->output ? settings->output : "-", sources, files, error)
             : NULL;
    if (!out || !ss_output_file_start(out, 0, error) || !ss_blocklist_write(list, out, error)) {
        return false;
    }
    describe(list, &settings->list);
    return true;
}

// ZMap's -b replaces the lists that it is configured with, so the export takes them in, as a scan
// does.
static bool write_with_zmap_lists(blocklist_settings settings, GError **error) {
    ss_target_options *targets = &settings.list.targets;
    scan_settings zmap = {.targets.blocklists = g_strdupv(targets->blocklists)};
    bool ok = scan_settings_configure(&zmap, error);
    targets->blocklists = zmap.targets.blocklists;
    targets->stock_blocklists = zmap.targets.stock_blocklists;
    ok = ok && write_blocklist(&settings, error);
    scan_settings_clear(&zmap);
    return ok;
}

static int blocklist_command(int argc, char **argv, GError **error) {
    blocklist_settings settings = {0};
    g_auto(GStrv) targets = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &targets, error) &&
              (!targets || ss_fail(error, "unexpected '%s'; give the targets with -w", *targets)) &&
              check_settings(&settings, error) && write_with_zmap_lists(settings, error);
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command BLOCKLIST_COMMAND = {"blocklist",
                                       "Export what a model would skip, for ZMap or masscan",
                                       &SYNTAX, .run = blocklist_command};
