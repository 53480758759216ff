#include "commands.h"
#include "options.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/ipv6/veclm.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>

enum { DEFAULT_EPOCHS = 10, MOST_EPOCHS = 100000, MOST_DEFAULT_THREADS = 4, MOST_THREADS = 64 };
enum { REPORT_SECONDS = 10, CHECKPOINT_SECONDS = 120 };

typedef struct {
    const char *seeds, *model;
    cli_count epochs, threads, seed, layers, hidden;
    bool resume, cbow, quiet;
} train_settings;

#define AT(member) offsetof(train_settings, member)

static const cli_option OPTIONS[] = {
    {"seeds", 0, OPTION_TEXT, AT(seeds), "FILE", "Known addresses, one a line"},
    {"output", 'o', OPTION_TEXT, AT(model), "MODEL", "Write the model to this file"},
    {"resume", 0, OPTION_FLAG, AT(resume), NULL, "Go on training MODEL, with its own settings"},
    {"epochs", 0, OPTION_COUNT, AT(epochs), "N", "Passes over the seeds, in all (10)"},
    {"cbow", 0, OPTION_FLAG, AT(cbow), NULL, "Learn word vectors by CBOW, not skip-gram"},
    {"layers", 0, OPTION_COUNT, AT(layers), "N", "Layers of the encoder and of the decoder (6)"},
    {"feed-forward", 0, OPTION_COUNT, AT(hidden), "N", "Hidden units in each layer (2048)"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the first weights and the order (0)"},
    {"threads", 0, OPTION_COUNT, AT(threads), "N", "Threads (one for each core, up to 4)"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only errors"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan ipv6 train", "--seeds FILE -o MODEL",
    "Trains 6VecLM on known addresses, for the generator 6veclm. Sends nothing."
    "\vMODEL is saved every two minutes and on Ctrl-C, and can be used at any time.",
    OPTIONS};

static volatile sig_atomic_t interrupted;

static void interrupt(int number G_GNUC_UNUSED) {
    interrupted = 1;
}

static uint32_t size_or(cli_count count, uint32_t otherwise) {
    return count.given ? (uint32_t)MIN(count.value, UINT32_MAX) : otherwise;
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
    wanted.seed = settings->seed.given ? settings->seed.value : base->seed;
    if (!model) {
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
        double loss = 0;
        if (!ss_veclm_train_step(trainer, &loss, error)) {
            return false;
        }
        loss_sum += loss;
        losses++;
        double seconds = g_timer_elapsed(since_report, NULL);
        if (!settings->quiet && (seconds >= REPORT_SECONDS || (step + 1) % epoch_steps == 0)) {
            cli_say("epoch %" PRIu64 "/%" PRIu64 ", batch %" PRIu64 "/%" PRIu64
                    ": loss %.4f, %.0f min left",
                    step / epoch_steps + 1, epochs, step % epoch_steps + 1, epoch_steps,
                    loss_sum / losses, seconds / losses * (double)(last - step - 1) / 60);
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

static bool train(const train_settings *settings, char **arguments, GError **error) {
    if (!settings->seeds || !settings->model || arguments) {
        return ss_fail(error, "give --seeds FILE and -o MODEL; see smartscan ipv6 train --help");
    }
    uint32_t epochs = size_or(settings->epochs, DEFAULT_EPOCHS);
    uint32_t threads =
        size_or(settings->threads, MIN(g_get_num_processors(), MOST_DEFAULT_THREADS));
    if (epochs > MOST_EPOCHS) {
        return ss_fail(error, "--epochs takes a number up to %d", MOST_EPOCHS);
    }
    if (threads < 1 || threads > MOST_THREADS) {
        return ss_fail(error, "--threads takes a number from 1 to %d", MOST_THREADS);
    }
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) seeds = ss_ipv6_addresses_load(settings->seeds, "seeds", sources, error);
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
    if (!settings->quiet) {
        cli_say("wrote %s", settings->model);
    }
    return true;
}

static int ipv6_train_command(int argc, char **argv, GError **error) {
    train_settings settings = {0};
    g_auto(GStrv) arguments = NULL;
    bool ok = cli_parse(&SYNTAX, argc, argv, &settings, &arguments, error) &&
              train(&settings, arguments, error);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const cli_command IPV6_TRAIN_COMMAND = {"train", "Train 6VecLM on known addresses", &SYNTAX,
                                        .run = ipv6_train_command};
