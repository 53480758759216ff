// Each step follows from the model's seed and step count alone, so a saved model is a checkpoint.
#include "smartscan/base/parallel.h"
#include "smartscan/base/random.h"
#include "transformer.h"

#include <math.h>

// Seeds are shuffled in runs of neighbours, which often share a /64 and hence their rows.
enum { RUN = 10, WARM_UP_STEPS = 400 };
// The authors' code peaks at 0.005, but it normalises before each sublayer, which bears more.
static const double PEAK_RATE = 0.001;

typedef struct {
    veclm_pass *pass;
    float *gradient;
    double loss;
} worker;

struct ss_veclm_trainer {
    ss_veclm *model;
    const GArray *seeds;
    worker *workers;
    size_t worker_count, share; // each takes up to `share` addresses of a batch
    ss_ipv6 *batch;
    size_t batch_count;
};

ss_veclm_trainer *ss_veclm_trainer_new(ss_veclm *model, const GArray *seeds, size_t threads,
                                       GError **error) {
    ss_digest digest = veclm_seeds_digest(seeds);
    if (!g_str_equal(digest.hex, model->seeds.hex)) {
        ss_fail(error, "the model was begun on other seeds; give those, or start a new model");
        return NULL;
    }
    size_t batch = model->settings.batch, share = (batch + threads - 1) / threads;
    ss_veclm_trainer *trainer = g_new(ss_veclm_trainer, 1);
    *trainer = (ss_veclm_trainer){
        model, seeds, g_new(worker, threads), threads, share, g_new(ss_ipv6, batch), 0};
    for (size_t i = 0; i < threads; i++) {
        trainer->workers[i] = (worker){veclm_pass_new(model, share, share * SS_HALF, true),
                                       ss_floats_new(model->size), 0};
    }
    return trainer;
}

void ss_veclm_trainer_free(ss_veclm_trainer *trainer) {
    if (trainer) {
        for (size_t i = 0; i < trainer->worker_count; i++) {
            veclm_pass_free(trainer->workers[i].pass);
            ss_floats_free(trainer->workers[i].gradient);
        }
        g_free(trainer->workers);
        g_free(trainer->batch);
        g_free(trainer);
    }
}

uint64_t ss_veclm_epoch_steps(const ss_veclm_trainer *trainer) {
    uint64_t batch = trainer->model->settings.batch;
    return (trainer->seeds->len + batch - 1) / batch;
}

static void choose_batch(ss_veclm_trainer *trainer) {
    const ss_veclm *model = trainer->model;
    uint64_t count = trainer->seeds->len, epoch_steps = ss_veclm_epoch_steps(trainer);
    uint64_t key =
        ss_hash(ss_derive_key(model->settings.seed, "6veclm order"), model->steps / epoch_steps);
    ss_permutation runs = ss_permutation_make(count / RUN, key);
    uint64_t first = model->steps % epoch_steps * model->settings.batch;
    trainer->batch_count = MIN(model->settings.batch, count - first);
    for (uint64_t i = first; i < first + trainer->batch_count; i++) {
        uint64_t run = i / RUN < runs.size ? ss_permutation_at(&runs, i / RUN) : runs.size;
        // Runs are cut at other places in each epoch.
        uint64_t index = (run * RUN + i % RUN + key % count) % count;
        trainer->batch[i - first] = g_array_index(trainer->seeds, ss_ipv6, index);
    }
}

static bool work(void *context, size_t index, GError **error G_GNUC_UNUSED) {
    const ss_veclm_trainer *trainer = context;
    const ss_veclm *model = trainer->model;
    worker *self = &trainer->workers[index];
    size_t first = index * trainer->share;
    uint64_t key = ss_derive_key(model->settings.seed, "6veclm dropout");
    veclm_pass_set_key(self->pass, ss_hash(ss_hash(key, model->steps), index));
    self->loss = veclm_batch_loss(model, self->pass, trainer->batch + first,
                                  MIN(trainer->share, trainer->batch_count - first),
                                  1 / (float)(trainer->batch_count * SS_HALF), self->gradient);
    return true;
}

bool ss_veclm_train_step(ss_veclm_trainer *trainer, double *loss, GError **error) {
    ss_veclm *model = trainer->model;
    choose_batch(trainer);
    size_t busy = (trainer->batch_count + trainer->share - 1) / trainer->share;
    if (!ss_parallel_for(busy, work, trainer, error)) {
        return false;
    }
    float *gradient = trainer->workers[0].gradient;
    *loss = trainer->workers[0].loss;
    for (const worker *other = trainer->workers + 1; other < trainer->workers + busy; other++) {
        *loss += other->loss;
        ss_floats_add(gradient, other->gradient, model->size);
        memset(other->gradient, 0, model->size * sizeof(float));
    }
    if (!isfinite(*loss)) {
        return ss_fail(error, "training has diverged; start again with another --seed");
    }
    double warmth = (double)++model->steps / WARM_UP_STEPS;
    ss_adam adam = {0.9F, 0.98F, 1e-9F, model->mean, model->square};
    ss_adam_step(&adam, model->steps, PEAK_RATE * MIN(warmth, 1 / sqrt(warmth)), model->size,
                 model->weights, gradient);
    return true;
}
