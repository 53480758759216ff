#include "call.h"
#include "checks.h"
#include "scan_settings.h"
#include "shared_options.h"
#include "smartscan/base/ports.h"
#include "smartscan/study/blocklist.h"

typedef struct {
    cli_call call;
    ss_blocklist_options list;
    const char *port, *model, *output;
    cli_real tpr;
} blocklist_settings;

#define AT(member) offsetof(blocklist_settings, member)

static const cli_option OPTIONS[] = {
    {"target-ports", 'p', OPTION_TEXT, AT(port), "PORT", "The port to be scanned"},
    {"model", 0, OPTION_TEXT, AT(model), "DIR", "A parallel or sequential bundle"},
    {"tpr", 0, OPTION_REAL, AT(tpr), "T", "The share of responders to keep, such as 0.99"},
    {"allowlist-file", 'w', OPTION_LIST, AT(list.targets.allowlists), "FILE",
     "Block everything outside these ranges"},
    {"blocklist-file", 'b', OPTION_LIST, AT(list.targets.blocklists), "FILE",
     "Block these ranges too; repeatable"},
    {"output-file", 'o', OPTION_TEXT, AT(output), "FILE", "Write here, not to stdout"},
    PLACE_OPTIONS(list.places.databases, list.places.ribs),
    {.help = "More:"},
    {"after", 0, OPTION_LIST, AT(list.after), "PORT=FILE",
     "For a sequential bundle: the results of an earlier port; repeatable"},
    {"calibrate", 0, OPTION_LIST, AT(list.sample), "FILE",
     "Set the threshold from the results of a fresh random sample"},
    {"probed", 0, OPTION_TEXT, AT(list.probed), "PROBE_LOG", "The pairs that the sample probed"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan blocklist", "-p PORT --model DIR --tpr T",
    "Writes the CIDRs that a model would skip, for ZMap's -b or masscan's --excludefile. Sends "
    "nothing.\n\n"
    "  smartscan blocklist -p 443 -w nets.txt --model model --tpr 0.99 -o skip.txt"
    "\vThe list also holds the reserved ranges and ZMap's installed blocklists. Its TPR is an "
    "estimate: only a scan with --tpr certifies one.",
    OPTIONS};

static bool check_settings(blocklist_settings *settings, GError **error) {
    ss_blocklist_options *list = &settings->list;
    if (settings->call.arguments) {
        return ss_fail(error, "unexpected '%s'; give the targets with -w",
                       *settings->call.arguments);
    }
    if (!settings->port || !settings->model || !settings->tpr.given) {
        return ss_fail(error,
                       "give the port (-p), the bundle (--model) and the share to find (--tpr)");
    }
    if (!ss_port_parse(settings->port, &list->port)) {
        return ss_fail(error, "a blocklist is for one port, not '%s'", settings->port);
    }
    list->tpr = settings->tpr.value;
    if (!check_tpr(list->tpr, error)) {
        return false;
    }
    if (list->probed && !list->sample) {
        return ss_fail(error, "--probed describes a sample; add its results with --calibrate");
    }
    return !list->sample || list->probed || list->targets.allowlists ||
           ss_fail(error, "--calibrate needs the sample's probe log; add --probed");
}

static void describe(const cli_call *call, const ss_blocklist *list,
                     const ss_blocklist_options *options) {
    cli_note(call, "port %u: skips %.2f%% of %" G_GUINT64_FORMAT " targets", options->port,
             100 * (double)list->skipped / (double)list->targets, list->targets);
    if (list->skipped) {
        g_autofree char *basis =
            options->sample ? g_strdup_printf("the sample's %" G_GUINT64_FORMAT " responders",
                                              list->sample_responders)
                            : g_strdup("the data held out in training");
        cli_note(call, "the TPR of %.2f%% is an estimate from %s, not a promise",
                 100 * list->point.tpr, basis);
    } else if (options->tpr < 1) {
        cli_note(call, "at this --tpr the model rules out no target; a lower one, or a bundle "
                       "trained with --mmdb, may");
    }
}

static bool write_blocklist(const blocklist_settings *settings, GError **error) {
    const cli_call *call = &settings->call;
    g_autoptr(ss_bundle) bundle = ss_bundle_load(settings->model, call->sources, error);
    g_autoptr(ss_blocklist) list =
        bundle ? ss_blocklist_new(bundle, &settings->list, call->sources, error) : NULL;
    ss_output_file *out = list ? cli_open_output(call, settings->output, error) : NULL;
    if (!out || !cli_begin_writing(out, error) || !ss_blocklist_write(list, out, error)) {
        return false;
    }
    describe(call, list, &settings->list);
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

static bool export_blocklist(void *context, GError **error) {
    blocklist_settings *settings = context;
    return check_settings(settings, error) && write_with_zmap_lists(*settings, error);
}

static int blocklist_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, export_blocklist, &(blocklist_settings){0}, argc, argv, error);
}

const cli_command BLOCKLIST_COMMAND = {"blocklist",
                                       "Export what a model would skip, for ZMap or masscan",
                                       &SYNTAX, .run = blocklist_command};
