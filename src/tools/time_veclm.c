// Our side of scripts/bench_veclm.py, on one thread. Prints the model's loss on BATCHES, and the
// CPU seconds for a draw for each of them, and for a step of training on each hundred.
//
//   time-veclm MODEL BATCHES
#include "../ipv6/veclm/sampler.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/ipv6/generator.h"

#include <stdio.h>
#include <time.h>

static double seconds_since(clock_t start) {
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static double time_generation(const ss_veclm *model, const GArray *seeds) {
    g_autoptr(ss_ranges6) scope = ss_ranges6_new();
    ss_ranges6_add(scope, (ss_range6){0, ~(ss_ipv6)0});
    g_autoptr(GArray) out = g_array_new(FALSE, FALSE, sizeof(veclm_draw));
    clock_t start = clock();
    g_autoptr(GArray) prefixes = veclm_prefixes_of(seeds);
    veclm_sampler sampler = veclm_sampler_new(model, scope, SS_DEFAULT_TEMPERATURE);
    for (size_t i = 0; i < prefixes->len; i += SAMPLER_PREFIXES) {
        veclm_sample(&sampler, &g_array_index(prefixes, veclm_draw, i),
                     MIN(SAMPLER_PREFIXES, prefixes->len - i), 0, out);
    }
    veclm_pass_free(sampler.pass);
    return seconds_since(start);
}

static bool measure(const char *model_path, const char *seeds_path, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) seeds = ss_ipv6_addresses_load(seeds_path, "seeds", sources, error);
    g_autoptr(ss_veclm) model = seeds ? ss_veclm_load(model_path, NULL, error) : NULL;
    if (!model) {
        return false;
    }
    double first_loss = ss_veclm_loss(model, (const ss_ipv6 *)seeds->data, seeds->len), loss = 0;
    double generation = time_generation(model, seeds);
    model->seeds = veclm_seeds_digest(seeds);
    g_autoptr(ss_veclm_trainer) trainer = ss_veclm_trainer_new(model, seeds, 1, error);
    bool ok = trainer && ss_veclm_train_step(trainer, &loss, error); // a warm-up
    clock_t start = clock();
    for (uint64_t i = 0; ok && i < ss_veclm_epoch_steps(trainer); i++) {
        ok = ss_veclm_train_step(trainer, &loss, error);
    }
    printf("%.7f %f %f\n", first_loss, generation, seconds_since(start));
    return ok;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc == 3 && measure(argv[1], argv[2], &error)) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "time-veclm: %s\n", error ? error->message : "give MODEL and BATCHES");
    return EXIT_FAILURE;
}
