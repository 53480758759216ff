#include "call.h"
#include "shared_options.h"
#include "smartscan/study/train.h"

typedef struct {
    cli_call call;
    ss_corpus_options corpus;
    const char *output, *method, *positives, *device;
    cli_count seed;
} train_settings;

#define AT(member) offsetof(train_settings, member)

static const cli_option OPTIONS[] = {
    CORPUS_OPTIONS,
    {"output", 'o', OPTION_TEXT, AT(output), "DIR", "Save the bundle here"},
    {"method", 0, OPTION_TEXT, AT(method), "NAME",
     "adaptive (default), sequential or parallel; smartscan blocklist needs one of the last two"},
    {.help = "More:"},
    PARTIAL_CORPUS_OPTIONS,
    {"positives", 0, OPTION_TEXT, AT(positives), "FILE", "Seek only these responders"},
    {"device", 0, OPTION_TEXT, AT(device), "NAME", "cpu (default) or cuda"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the sample and the split (0)"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {"smartscan train", "-p PORTS -w UNIVERSE RESULTS... -o DIR",
                                  "Makes a model bundle from the results of a finished scan, for a "
                                  "later scan's --model. Sends nothing.\n\n"
                                  "  smartscan train -p 80,443 -w nets.txt results.csv -o model"
                                  "\v" CORPUS_NOTE " The newest is used.",
                                  OPTIONS};

static void show_progress(double share) {
    progress_line_set("training: %.0f%%", 100 * share);
}

static bool read_options(const train_settings *settings, ss_train_options *options,
                         GError **error) {
    *options = (ss_train_options){
        .method = settings->method ? ss_method_named(settings->method) : &SS_METHODS[0],
        .seed = settings->seed.value,
        .hardware = {g_get_num_processors(), g_strcmp0(settings->device, "cuda") == 0},
        .progress = show_progress};
    if (!options->method) {
        return ss_fail(error, "there is no method '%s'; see smartscan train --help",
                       settings->method);
    }
    if (settings->device && !options->hardware.cuda && !g_str_equal(settings->device, "cpu")) {
        return ss_fail(error, "--device takes cpu or cuda, not '%s'", settings->device);
    }
    return (settings->output ||
            ss_fail(error, "name the bundle's folder with -o; see smartscan train --help")) &&
           ss_train_check(options, error) && ss_bundle_check_destination(settings->output, error);
}

// An adaptive bundle has no thresholds, and needs none.
static void warn_of_rare_ports(const cli_call *call, const ss_bundle *bundle) {
    json_object *tables = ss_json_get(bundle->manifest, "/thresholds", json_type_object);
    if (!tables) {
        return;
    }
    json_object_object_foreach(tables, port, table) {
        if (!json_object_array_length(table)) {
            cli_note(
                call,
                "port %s has no responder in the held-out part, so its blocklist skips nothing",
                port);
        }
    }
}

static bool train(void *context, GError **error) {
    train_settings *settings = context;
    const cli_call *call = &settings->call;
    settings->corpus.results = call->arguments;
    ss_train_options options;
    g_autoptr(ss_corpus) corpus = read_options(settings, &options, error)
                                      ? ss_corpus_load(&settings->corpus, call->sources, error)
                                      : NULL;
    if (!corpus) {
        return false;
    }
    const ss_snapshot *newest = ss_corpus_snapshot(corpus, corpus->snapshots->len - 1);
    g_autoptr(ss_pairset) positives = NULL;
    if (settings->positives && !(positives = ss_subpopulation_load(
                                     settings->positives, newest->open, call->sources, error))) {
        return false;
    }
    if (corpus->snapshots->len > 1) {
        cli_note(call, "training on the newest of %u snapshots, that of %s", corpus->snapshots->len,
                 newest->date);
    }
    if (!options.method->adapts && corpus->geo->places->len == 1) {
        cli_note(call,
                 "no database tells these addresses apart by location or AS; add one with --mmdb");
    }
    show_progress(0);
    g_autoptr(ss_bundle) bundle = ss_train(corpus, positives, &options, error);
    if (!bundle || !ss_bundle_save(bundle, settings->output, error)) {
        return false;
    }
    warn_of_rare_ports(call, bundle);
    cli_note(call,
             "saved %s: method %s, from %" G_GUINT64_FORMAT " responders among %" G_GUINT64_FORMAT
             " pairs",
             settings->output, options.method->name, (positives ? positives : newest->open)->total,
             corpus->space->pair_count);
    return true;
}

static int train_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, train, &(train_settings){0}, argc, argv, error);
}

const cli_command TRAIN_COMMAND = {"train", "Train a model bundle on scan results", &SYNTAX,
                                   .run = train_command};
