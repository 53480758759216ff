#include "smartscan/study/train.h"

#include "smartscan/base/random.h"
#include "smartscan/plan/chain.h"
#include "smartscan/scan/replay.h"
#include "smartscan/scan/scan.h"

static const double HELD_OUT_SHARE = 0.4;
// The replay goes deep, so that the models also know the sparse places that a high --tpr reaches.
static const double REPLAY_TPR = 0.99;

typedef struct {
    const ss_train_options *options;
    atomic_uint done;
    double total; // boosters, or responders
} meter;

static void report(const meter *work, double done) {
    if (work->options->progress) {
        work->options->progress(MIN(1, done / work->total));
    }
}

static void count_booster(void *context) {
    meter *work = context;
    report(work, ++work->done);
}

static bool count_responders(void *context, const ss_progress *progress,
                             GError **error G_GNUC_UNUSED) {
    report(context, (double)progress->tally->unique_successes);
    return true;
}

static ss_bundle *train_chain(const ss_geo *geo, const ss_pairset *open,
                              const ss_pairset *positives, const ss_train_options *options,
                              GError **error) {
    ss_sampling sampling = {.geo = geo,
                            .open = open,
                            .wanted = positives,
                            .key = ss_derive_key(options->seed, "split"),
                            .held_out_share = HELD_OUT_SHARE};
    ss_sampling_balance(&sampling);
    g_autoptr(ss_dataset) dataset = ss_dataset_new(&sampling, NULL);
    ss_chain_kind kind = options->method->create == ss_sequential_new ? SS_SEQUENTIAL : SS_PARALLEL;
    uint32_t ports = open->space->port_count;
    // Learning the order takes a booster for each port too.
    meter work = {options, .total = kind == SS_SEQUENTIAL && ports > 1 ? 2 * ports : ports};
    g_autoptr(ss_chain) chain = ss_chain_train_watched(
        dataset, kind, NULL, &options->hardware, &(ss_chain_watcher){count_booster, &work}, error);
    return chain ? ss_chain_to_bundle(chain) : NULL;
}

static ss_bundle *train_by_replay(const ss_geo *geo, const ss_pairset *responders,
                                  const ss_train_options *options, GError **error) {
    ss_scan_options replay = {
        .plan = {.space = responders->space, .geo = geo, .seed = options->seed, .tpr = REPLAY_TPR},
        .method = options->method,
        .control_key = ss_derive_key(options->seed, "training control")};
    g_autoptr(ss_scan) scan = ss_scan_new(&replay, error);
    meter work = {options, .total = (double)responders->total};
    ss_transport *transport = ss_replay_open(responders);
    bool ok =
        scan && ss_scan_run(scan, transport,
                            &(ss_observer){.tick = count_responders, .context = &work}, error);
    transport->close(transport);
    return ok ? ss_scan_model(scan, error) : NULL;
}

bool ss_train_check(const ss_train_options *options, GError **error) {
    if (options->hardware.cuda && options->method->adapts) {
        return ss_fail(error,
                       "--device cuda needs --method parallel or sequential; %s trains its small "
                       "trees on the CPU",
                       options->method->name);
    }
    return ss_hardware_check(&options->hardware, error);
}

ss_bundle *ss_train(const ss_corpus *corpus, const ss_pairset *positives,
                    const ss_train_options *options, GError **error) {
    const ss_pairset *open = ss_corpus_snapshot(corpus, corpus->snapshots->len - 1)->open;
    return options->method->adapts
               ? train_by_replay(corpus->geo, positives ? positives : open, options, error)
               : train_chain(corpus->geo, open, positives, options, error);
}
