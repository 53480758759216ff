#include "call.h"
#include "checks.h"
#include "duration.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/ipv6/veclm.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

enum { DEFAULT_EPOCHS = 10, MOST_EPOCHS = 100000, MOST_DEFAULT_THREADS = 4, MOST_THREADS = 64 };
enum { REPORT_SECONDS = 10, CHECKPOINT_SECONDS = 120 };

typedef struct {
    cli_call call;
    const char *seeds, *model;
    cli_count epochs, threads, seed, layers, hidden;
    bool resume, cbow;
} train_settings;

#define AT(member) offsetof(train_settings, member)

static const cli_option OPTIONS[] = {
    {"seeds", 0, OPTION_TEXT, AT(seeds), "FILE", "Known addresses, one a line"},
    {"output", 'o', OPTION_TEXT, AT(model), "FILE", "Write the model here"},
    {"resume", 0, OPTION_FLAG, AT(resume), NULL,
     "Go on training that model, with its own settings"},
    {"epochs", 0, OPTION_COUNT, AT(epochs), "N", "Passes over the seeds, in all (10)"},
    {.help = "More:"},
    {"cbow", 0, OPTION_FLAG, AT(cbow), NULL, "Learn word vectors by CBOW, not skip-gram"},
    {"layers", 0, OPTION_COUNT, AT(layers), "N", "Layers of the encoder and of the decoder (6)"},
    {"feed-forward", 0, OPTION_COUNT, AT(hidden), "N", "Hidden units in each layer (2048)"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the first weights and the order (0)"},
    {"threads", 0, OPTION_COUNT, AT(threads), "N", "Threads (one for each core, up to 4)"},
    QUIET_OPTION,
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan ipv6 train", "--seeds FILE -o FILE",
    "Trains 6VecLM on known addresses, for the generator 6veclm. Sends nothing. The model is saved "
    "every two minutes and on Ctrl-C, and can be used at any time.\n\n"
    "  smartscan ipv6 train --seeds known.txt -o known.model",
    OPTIONS};

static volatile sig_atomic_t interrupted;

static void interrupt(int number G_GNUC_UNUSED) {
    interrupted = 1;
}

static uint32_t size_or(cli_count count, uint32_t otherwise) {
    return (uint32_t)MIN(count_or(count, otherwise), UINT32_MAX);
}

static ss_veclm *open_model(const train_settings *settings, const GArray *seeds, GError **error) {
    struct stat existing;
    bool exists = lstat(settings->model, &existing) == 0;
    if (exists && !settings->resume) {
        ss_fail(error, "%s exists; add --resume to go on training it, or remove it",
                settings->model);
        return NULL;
    }
    g_autoptr(ss_veclm) model = NULL;
    if (settings->resume && !(model = ss_veclm_load(settings->model, NULL, error))) {
        return NULL;
    }
    const ss_veclm_settings *base = model ? ss_veclm_settings_of(model) : &SS_VECLM_PAPER;
    ss_veclm_settings wanted = *base;
    wanted.layers = size_or(settings->layers, base->layers);
    wanted.hidden = size_or(settings->hidden, base->hidden);
    wanted.cbow |= settings->cbow;
    wanted.seed = count_or(settings->seed, base->seed);
    if (!model) {
        progress_line_set("learning the word vectors");
        // Saved at once, to find out now whether it can be.
        model = ss_veclm_new(&wanted, seeds, error);
        return model && ss_veclm_save(model, settings->model, error) ? g_steal_pointer(&model)
                                                                     : NULL;
    }
    if (wanted.layers != base->layers || wanted.hidden != base->hidden ||
        wanted.cbow != base->cbow || wanted.seed != base->seed) {
        ss_fail(error, "%s was begun with another --layers, --feed-forward, --cbow or --seed",
                settings->model);
        return NULL;
    }
    return g_steal_pointer(&model);
}

static bool run_epochs(const train_settings *settings, ss_veclm *model, ss_veclm_trainer *trainer,
                       uint64_t epochs, GError **error) {
    uint64_t epoch_steps = ss_veclm_epoch_steps(trainer), last = epochs * epoch_steps;
    g_autoptr(GTimer) since_report = g_timer_new();
    g_autoptr(GTimer) since_checkpoint = g_timer_new();
    double loss_sum = 0, losses = 0;
    for (uint64_t step = ss_veclm_steps(model); step < last && !interrupted; step++) {
        progress_line_set("training: batch %" PRIu64 " of %" PRIu64, step + 1, last);
        double loss = 0;
        if (!ss_veclm_train_step(trainer, &loss, error)) {
            return false;
        }
        loss_sum += loss;
        losses++;
        double seconds = g_timer_elapsed(since_report, NULL);
        if (seconds >= REPORT_SECONDS || (step + 1) % epoch_steps == 0) {
            g_autofree char *left = format_duration(seconds / losses * (double)(last - step - 1));
            cli_note(&settings->call,
                     "epoch %" PRIu64 "/%" PRIu64 ", batch %" PRIu64 "/%" PRIu64
                     ": loss %.4f, %s left",
                     step / epoch_steps + 1, epochs, step % epoch_steps + 1, epoch_steps,
                     loss_sum / losses, left);
            loss_sum = losses = 0;
            g_timer_start(since_report);
        }
        if (g_timer_elapsed(since_checkpoint, NULL) >= CHECKPOINT_SECONDS) {
            if (!ss_veclm_save(model, settings->model, error)) {
                return false;
            }
            g_timer_start(since_checkpoint);
        }
    }
    return ss_veclm_save(model, settings->model, error) &&
           (ss_veclm_steps(model) >= last ||
            ss_fail(error, "interrupted; %s is saved, and --resume goes on", settings->model));
}

static bool train(void *context, GError **error) {
    const train_settings *settings = context;
    if (!settings->seeds || !settings->model || settings->call.arguments) {
        return ss_fail(error, "give --seeds and -o; see smartscan ipv6 train --help");
    }
    uint32_t epochs = size_or(settings->epochs, DEFAULT_EPOCHS);
    uint32_t threads =
        size_or(settings->threads, MIN(g_get_num_processors(), MOST_DEFAULT_THREADS));
    if (!check_count(settings->epochs, "--epochs", 0, MOST_EPOCHS, error) ||
        !check_count(settings->threads, "--threads", 1, MOST_THREADS, error)) {
        return false;
    }
    g_autoptr(GArray) seeds =
        ss_ipv6_addresses_load(settings->seeds, "seeds", settings->call.sources, error);
    g_autoptr(ss_veclm) model = seeds ? open_model(settings, seeds, error) : NULL;
    g_autoptr(ss_veclm_trainer) trainer =
        model ? ss_veclm_trainer_new(model, seeds, threads, error) : NULL;
    if (!trainer) {
        return false;
    }
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    if (!run_epochs(settings, model, trainer, epochs, error)) {
        return false;
    }
    cli_note(&settings->call, "wrote %s", settings->model);
    return true;
}

static int ipv6_train_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, train, &(train_settings){0}, argc, argv, error);
}

const cli_command IPV6_TRAIN_COMMAND = {"train", "Train 6VecLM on known addresses", &SYNTAX,
                                        .run = ipv6_train_command};
