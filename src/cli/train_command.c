#include "commands.h"
#include "corpus_options.h"
#include "smartscan/study/train.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    ss_corpus_options corpus;
    const char *output, *method, *positives, *device;
    cli_count seed;
} train_settings;

// clang-format off
static const cli_option OPTIONS[] = {
    CORPUS_OPTIONS(train_settings),
    {"output", 'o', OPTION_TEXT, offsetof(train_settings, output), "DIR", "Save the bundle here"},
    {"method", 0, OPTION_TEXT, offsetof(train_settings, method), "NAME", "adaptive (default), sequential or parallel"},
    {"positives", 0, OPTION_TEXT, offsetof(train_settings, positives), "FILE", "Seek only these responders"},
    {"device", 0, OPTION_TEXT, offsetof(train_settings, device), "NAME", "cpu (default) or cuda"},
    {"seed", 'e', OPTION_COUNT, offsetof(train_settings, seed), "N", "Seed of the sample and the split (default 0)"},
    {0},
};
// clang-format on

static const cli_syntax SYNTAX = {
    "smartscan train", "-p PORTS -w UNIVERSE RESULTS... -o DIR",
    "Makes a model bundle from the results of a finished scan. Sends nothing.", OPTIONS};

static void show_progress(double share) {
    fprintf(stderr, "\rtraining: %.0f%%\033[K", 100 * share);
}

static bool read_options(const train_settings *settings, ss_train_options *options,
                         GError **error) {
    *options = (ss_train_options){
        .method = settings->method ? ss_method_named(settings->method) : &SS_METHODS[0],
        .seed = settings->seed.value,
        .hardware = {g_get_num_processors(), g_strcmp0(settings->device, "cuda") == 0},
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    if (!options->method) {
        return ss_fail(error, "there is no method '%s'; see smartscan train --help",
                       settings->method);
    }
    if (settings->device && !options->hardware.cuda && !g_str_equal(settings->device, "cpu")) {
        return ss_fail(error, "--device takes cpu or cuda, not '%s'", settings->device);
    }
    return (settings->output || ss_fail(error, "give the folder for the model with -o")) &&
           ss_train_check(options, error) && ss_bundle_check_destination(settings->output, error);
}

// An adaptive bundle has no thresholds, and needs none.
static void warn_of_rare_ports(const ss_bundle *bundle) {
    json_object *tables = ss_json_get(bundle->manifest, "/thresholds", json_type_object);
    if (!tables) {
        return;
    }
    json_object_object_foreach(tables, port, table) {
        if (!json_object_array_length(table)) {
            cli_say("port %s has no responder in the held-out part, so its blocklist skips nothing",
                    port);
        }
    }
}

static bool train(const train_settings *settings, GError **error) {
    ss_train_options options;
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(ss_corpus) corpus = read_options(settings, &options, error)
                                      ? ss_corpus_load(&settings->corpus, sources, error)
                                      : NULL;
    if (!corpus) {
        return false;
    }
    const ss_snapshot *newest = ss_corpus_snapshot(corpus, corpus->snapshots->len - 1);
    g_autoptr(ss_pairset) positives = NULL;
    if (settings->positives &&
        !(positives = ss_subpopulation_load(settings->positives, newest->open, sources, error))) {
        return false;
    }
    if (corpus->snapshots->len > 1) {
        cli_say("training on the newest of %u snapshots, that of %s", corpus->snapshots->len,
                newest->date);
    }
    if (!options.method->adapts && corpus->geo->places->len == 1) {
        cli_say("no database tells these addresses apart by location or AS; add one with --mmdb");
    }
    if (options.progress) {
        show_progress(0);
    }
    g_autoptr(ss_bundle) bundle = ss_train(corpus, positives, &options, error);
    if (options.progress) {
        fputs("\r\033[K", stderr);
    }
    if (!bundle || !ss_bundle_save(bundle, settings->output, error)) {
        return false;
    }
    warn_of_rare_ports(bundle);
    cli_say("saved %s: method %s, from %" G_GUINT64_FORMAT " responders among %" G_GUINT64_FORMAT
            " pairs",
            settings->output, options.method->name, (positives ? positives : newest->open)->total,
            corpus->space->pair_count);
    return true;
}

static int train_command(int argc, char **argv, GError **error) {
    train_settings settings = {0};
    g_auto(GStrv) results = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &results, error);
    settings.corpus.results = results;
    ok = ok && train(&settings, error);
    cli_settings_clear(&SYNTAX, &settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command TRAIN_COMMAND = {"train", "Train a model bundle on scan results", &SYNTAX,
                                   .run = train_command};
