#include "bgp_windows_options.h"
#include "call.h"
#include "json_line.h"
#include "smartscan/base/random.h"
#include "smartscan/bgp/classify.h"

typedef struct {
    cli_call call;
    ss_windows_options windows;
    const char *output, *classifier;
    cli_count seed;
} train_settings;

#define AT(member) offsetof(train_settings, member)

static const cli_option OPTIONS[] = {
    WINDOWS_OPTIONS,
    {"output", 'o', OPTION_TEXT, AT(output), "FILE", "Write the model here"},
    {"classifier", 0, OPTION_TEXT, AT(classifier), "NAME", "nb (default), dt, rf, svm or mlp"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the trees and the MLP (0)"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan bgp train", "TABLE... [--events FILE] -o FILE",
    "Trains a classifier for bgp detect --model, on z-scores that use only the past.\n\n"
    "  smartscan bgp train --events events.csv ttnet.csv indosat.csv -o model.json" WINDOWS_HELP,
    OPTIONS};

static void describe(const ss_window_model *model, const ss_windows *windows) {
    g_autofree char *features = ss_window_model_features(model, windows->features);
    cli_say("trained %s on %u events, with an F1 of %.2f across the folds; it reads %s",
            model->classifier->name, windows->events->len, model->search_f1, features);
    g_autoptr(ss_samples) quiet = ss_windows_of(windows, SS_CAUSAL, SS_QUIET);
    if (quiet->rows > 0) {
        ss_confusion confusion = ss_window_model_classify(model, quiet, NULL);
        cli_say("it flags %.1f%% of the %zu quiet windows", 100 * ss_false_alarm_rate(&confusion),
                quiet->rows);
    } else {
        cli_say("the tables hold no quiet period, so its false alarms are unmeasured");
    }
}

static bool save(const ss_window_model *model, char **features, ss_output_file *file,
                 GError **error) {
    g_autoptr(json_object) json = ss_window_model_json(model, features);
    return cli_begin_writing(file, error) && write_json_line(file, json, error);
}

static bool train(void *context, GError **error) {
    train_settings *settings = context;
    const cli_call *call = &settings->call;
    settings->windows.tables = call->arguments;
    if (!settings->output) {
        return ss_fail(error, "name the model's file with -o; see smartscan bgp train --help");
    }
    const ss_classifier *classifier =
        settings->classifier ? ss_classifier_find(settings->classifier, error) : &SS_NAIVE_BAYES;
    g_autoptr(ss_windows) windows =
        classifier ? ss_windows_load(&settings->windows, call->sources, error) : NULL;
    if (!windows) {
        return false;
    }
    ss_output_file *file = cli_open_output(call, settings->output, error);
    g_autoptr(ss_samples) samples = ss_windows_without(windows, SS_CAUSAL, SS_QUIET);
    if (!file || !ss_window_model_can_train(samples, error) ||
        (classifier->prepare && !classifier->prepare(error))) {
        return false;
    }
    progress_line_set("training %s", classifier->name);
    g_autoptr(GArray) subsets = ss_subsets_select(samples, SS_SUBSET_SIZES);
    g_autoptr(ss_window_model) model =
        ss_window_model_search(classifier, samples, &g_array_index(subsets, ss_subset, 0),
                               subsets->len, ss_derive_key(settings->seed.value, "classifiers"));
    if (!save(model, windows->features, file, error)) {
        return false;
    }
    if (!call->quiet) {
        describe(model, windows);
    }
    return true;
}

static int bgp_train_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, train, &(train_settings){0}, argc, argv, error);
}

const cli_command BGP_TRAIN_COMMAND = {"train", "Train a classifier on labelled features", &SYNTAX,
                                       .run = bgp_train_command};
