#include "gradient.h"
#include "smartscan/ipv6/generator.h"
#include "veclm/sampler.h"

#include <stdio.h>

static const ss_veclm_settings TINY = {.width = 16,
                                       .heads = 4,
                                       .layers = 1,
                                       .hidden = 16,
                                       .word_steps = 5,
                                       .batch = 12,
                                       .dropout = 0.1F};
enum { SUBNETS = 10 };

// Even subnets number their hosts ::1 and ::2, and odd ones ::a0 and ::b0. The first two lack one.
static GArray *make_seeds(void) {
    GArray *seeds = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (uint64_t subnet = 0; subnet < SUBNETS; subnet++) {
        for (uint64_t host = subnet < 2; host < 2; host++) {
            ss_ipv6 seed = SS_IPV6(0x20010db800000000 + subnet * 16 + subnet % 2,
                                   subnet % 2 ? 0xa0 + 16 * host : 1 + host);
            g_array_append_val(seeds, seed);
        }
    }
    return seeds;
}

static void train(ss_veclm *model, const GArray *seeds, size_t threads, int steps) {
    g_autoptr(ss_veclm_trainer) trainer = ss_veclm_trainer_new(model, seeds, threads, NULL);
    for (double loss = 0; steps > 0; steps--) {
        assert_true(ss_veclm_train_step(trainer, &loss, NULL));
    }
}

typedef struct {
    ss_veclm *model;
    veclm_pass *pass;
    const ss_ipv6 *addresses;
} trial;

static double trial_loss(void *context) {
    trial *self = context;
    return veclm_batch_loss(self->model, self->pass, self->addresses, 3, 0.25F, NULL);
}

TEST(whole_model_gradient) {
    g_autoptr(GArray) seeds = make_seeds();
    ss_veclm_settings settings = TINY;
    settings.layers = 2;
    settings.width = settings.hidden = 8;
    g_autoptr(ss_veclm) model = ss_veclm_new(&settings, seeds, NULL);
    g_autoptr(veclm_pass) pass = veclm_pass_new(model, 3, (size_t)3 * SS_HALF, true);
    g_autofree float *gradient = g_new0(float, model->size);
    trial self = {model, pass, (ss_ipv6 *)seeds->data + 1};
    veclm_batch_loss(model, pass, self.addresses, 3, 0.25F, gradient);
    assert_gradient(trial_loss, &self, model->weights, gradient, model->size, 29);
}

TEST(shared_rows_leave_the_loss_alone) {
    g_autoptr(GArray) seeds = make_seeds();
    g_autoptr(ss_veclm) model = ss_veclm_new(&TINY, seeds, NULL);
    double apart = 0;
    for (size_t i = 0; i < seeds->len; i++) {
        apart += ss_veclm_loss(model, (ss_ipv6 *)seeds->data + i, 1) / seeds->len;
    }
    assert_float_equal(ss_veclm_loss(model, (ss_ipv6 *)seeds->data, seeds->len), apart, 1e-6);
}

TEST(resuming_gives_the_same_weights) {
    g_autoptr(GArray) seeds = make_seeds();
    g_autoptr(ss_veclm) whole = ss_veclm_new(&TINY, seeds, NULL);
    train(whole, seeds, 2, 3);
    assert_true(ss_veclm_save(whole, scratch_path("begun"), NULL));
    train(whole, seeds, 2, 4);
    g_autoptr(ss_veclm) resumed = ss_veclm_load(scratch_path("begun"), NULL, NULL);
    assert_memory_not_equal(whole->weights, resumed->weights, whole->size * sizeof(float));
    train(resumed, seeds, 2, 4);
    assert_memory_equal(whole->weights, resumed->weights, whole->size * sizeof(float));
}

TEST(threads_share_the_batch) {
    g_autoptr(GArray) seeds = make_seeds();
    ss_veclm_settings settings = TINY;
    settings.dropout = 0;
    settings.cbow = 1;
    g_autoptr(ss_veclm) one = ss_veclm_new(&settings, seeds, NULL);
    g_autoptr(ss_veclm) five = ss_veclm_new(&settings, seeds, NULL);
    train(one, seeds, 1, 2);
    train(five, seeds, 5, 2);
    for (size_t i = 0; i < one->size; i++) {
        assert_float_equal(one->mean[i], five->mean[i], 1e-5);
    }
}

TEST(damage_anywhere_is_refused) {
    g_autoptr(GArray) seeds = make_seeds();
    g_autoptr(ss_veclm) model = ss_veclm_new(&TINY, seeds, NULL);
    const char *path = scratch_path("damaged");
    g_autofree char *bytes = NULL;
    size_t length = 0;
    assert_true(ss_veclm_save(model, path, NULL) &&
                g_file_get_contents(path, &bytes, &length, NULL));
    for (size_t at = 0; at < length; at += 1 + at / 4) {
        bytes[at] ^= 0x41;
        for (int cut = 0; cut < 2; cut++) {
            GError *error = NULL;
            remove(path);
            assert_true(g_file_set_contents(path, bytes, (gssize)(cut ? at : length), NULL));
            assert_null(ss_veclm_load(path, NULL, &error));
            assert_error_has(&error, (cut ? at < 136 : at < 16) ? "not a 6VecLM model"
                                     : at < 24                  ? "format"
                                                                : "corrupt");
        }
        bytes[at] ^= 0x41;
    }
}

static GArray *generate(const ss_generator_options *options, size_t count,
                        const ss_range6 *aliased) {
    ss_generator *generator = ss_6veclm_new(options, NULL);
    GArray *out = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    if (aliased) {
        generator->exclude(generator, *aliased);
    }
    assert_true(generator->next(generator, count, out, NULL));
    generator->free(generator);
    return out;
}

TEST(learns_and_generates) {
    g_autoptr(GArray) seeds = make_seeds();
    g_autoptr(ss_veclm) model = ss_veclm_new(&TINY, seeds, NULL);
    double before = ss_veclm_loss(model, (ss_ipv6 *)seeds->data, seeds->len);
    train(model, seeds, 1, 700);
    assert_true(ss_veclm_loss(model, (ss_ipv6 *)seeds->data, seeds->len) < before / 2);
    g_autoptr(ss_ranges6) scope = ss_ranges6_new();
    ss_ranges6_add(scope, (ss_range6){0, SS_IPV6(0x20010db800000080, 0xff)});
    ss_generator_options options = {seeds, scope, 200, .model = scratch_path("trained")};
    assert_true(ss_veclm_save(model, options.model, NULL));
    g_autoptr(GArray) greedy = generate(&options, 200, NULL);
    assert_in_range(greedy->len, 0, SUBNETS);

    // Seen in the seeds are 3 values of each of the last two nybbles, so 9 hosts in a subnet.
    ss_range6 aliased = ss_range6_of_prefix(SS_IPV6(0x20010db800000020, 0), 64);
    options.temperature = INFINITY;
    g_autoptr(GArray) all = generate(&options, 200, &aliased);
    assert_int_equal(all->len, 8 * 9 - (8 * 2 - 2));
    for (size_t i = 0; i < all->len; i++) {
        const ss_ipv6 *address = &g_array_index(all, ss_ipv6, i);
        assert_true(ss_ranges6_has(scope, *address) && *address >> 64 != aliased.first >> 64);
        assert_null(bsearch(address, seeds->data, seeds->len, sizeof *address, ss_ipv6_compare));
        for (size_t j = 0; j < i; j++) {
            assert_true(g_array_index(all, ss_ipv6, j) != *address);
        }
    }

    options.temperature = SS_DEFAULT_TEMPERATURE;
    g_autoptr(GArray) first = generate(&options, 5, NULL);
    g_autoptr(GArray) again = generate(&options, 5, NULL);
    assert_true(first->len > 0 && first->len == again->len);
    assert_memory_equal(first->data, again->data, first->len * sizeof(ss_ipv6));
}

// The sampler decodes a row at a time from its cache, and the loss all rows at once.
TEST(greedy_sampling_agrees_with_a_whole_pass) {
    g_autoptr(GArray) seeds = make_seeds();
    for (size_t i = 0; i < seeds->len; i++) {
        g_array_index(seeds, ss_ipv6, i) ^= (i + 1) * 0x9e3779b97f4a7c15;
    }
    g_autoptr(ss_veclm) model = ss_veclm_new(&TINY, seeds, NULL);
    g_autoptr(ss_ranges6) scope = ss_ranges6_new();
    ss_ranges6_add(scope, (ss_range6){0, ~(ss_ipv6)0});
    g_autoptr(GArray) prefixes = veclm_prefixes_of(seeds);
    g_autoptr(GArray) drawn = g_array_new(FALSE, FALSE, sizeof(veclm_draw));
    veclm_sampler sampler = veclm_sampler_new(model, scope, 0);
    g_autoptr(veclm_pass) pass = sampler.pass;
    veclm_sample(&sampler, (veclm_draw *)prefixes->data, prefixes->len, 0, drawn);
    assert_int_equal(drawn->len, SUBNETS);
    for (size_t i = 0; i < SUBNETS; i++) {
        ss_ipv6 address = g_array_index(drawn, veclm_draw, i).address;
        veclm_batch_loss(model, pass, &address, 1, 1, NULL);
        const float *predicted = veclm_decode(pass, 0, SS_HALF);
        for (size_t word = SS_WORDS / 2; word < SS_WORDS; word++) {
            const float *row = predicted + (word / 16 - SS_HALF) * TINY.width;
            const float *chosen = ss_veclm_word(model, ss_word_at(address, word / 16));
            assert_true(!ss_veclm_word(model, word) ||
                        ss_dot(row, ss_veclm_word(model, word), TINY.width) <=
                            ss_dot(row, chosen, TINY.width) + 1e-5);
        }
    }
}

RUN_TESTS(T(whole_model_gradient), T(shared_rows_leave_the_loss_alone),
          T(resuming_gives_the_same_weights), T(threads_share_the_batch),
          T(damage_anywhere_is_refused), T(learns_and_generates),
          T(greedy_sampling_agrees_with_a_whole_pass))
