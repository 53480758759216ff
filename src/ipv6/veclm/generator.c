// The first round draws once for each seed, as the paper does. Later rounds draw ever more.
#include "smartscan/ipv6/generator.h"
#include "sampler.h"
#include "smartscan/base/parallel.h"
#include "smartscan/base/random.h"

enum {
    GROWTH = 8,
    PATIENT_DRAWS = 4096, // a seed's draws in the first round that may show the model to be dry
    MOST_DRAWS = 1 << 30,
    WAVE_JOBS = 8,
    SURPLUS = 2, // a round pauses once it has this many times the addresses still wanted
};

typedef struct {
    ss_generator base;
    ss_generator_options options;
    ss_veclm *model;
    ss_ranges6 *scope;
    GArray *prefixes; // of veclm_draw, those with most seeds first
    veclm_sampler samplers[WAVE_JOBS];
    size_t sampler_count;
    GArray *drawn[WAVE_JOBS];
    GHashTable *seen;
    GArray *pool; // of veclm_draw, best last
    uint64_t given;
    uint64_t draws; // for each seed in this round; 0 when dry
    size_t next_prefix;
    bool fruitful; // this round has found something new
} veclm_generator;

static int compare_weights(const void *left, const void *right) {
    const veclm_draw *a = left, *b = right;
    int order = (a->weight > b->weight) - (a->weight < b->weight);
    if (order) {
        return order;
    }
    // Scrambled, so that ties favour no part of the address space.
    uint64_t x = ss_mix((uint64_t)(a->address >> 64)), y = ss_mix((uint64_t)(b->address >> 64));
    return x != y ? (x > y) - (x < y) : ss_ipv6_compare(&b->address, &a->address);
}

static int heaviest_first(const void *left, const void *right) {
    return compare_weights(right, left);
}

static bool sample_jobs(void *context, size_t worker, GError **error G_GNUC_UNUSED) {
    veclm_generator *self = context;
    uint64_t key = ss_hash(ss_derive_key(self->options.seed, "6veclm draws"), self->draws);
    for (size_t job = worker; job < WAVE_JOBS; job += self->sampler_count) {
        size_t first = self->next_prefix + job * SAMPLER_PREFIXES, count = 0;
        veclm_draw prefixes[SAMPLER_PREFIXES];
        for (size_t i = first; i < MIN(first + SAMPLER_PREFIXES, self->prefixes->len); i++) {
            prefixes[count] = g_array_index(self->prefixes, veclm_draw, i);
            prefixes[count].draws *= self->draws;
            count += veclm_in_scope(self->scope, prefixes[count].address, SS_HALF);
        }
        g_array_set_size(self->drawn[job], 0);
        if (count > 0) {
            veclm_sample(&self->samplers[worker], prefixes, count, key, self->drawn[job]);
        }
    }
    return true;
}

static bool see(veclm_generator *self, const ss_ipv6 *address) {
    return !g_hash_table_contains(self->seen, address) &&
           g_hash_table_add(self->seen, g_memdup2(address, sizeof *address));
}

// Goes on with the round until it ends, or the pool holds `enough`.
static bool fill_pool(veclm_generator *self, uint64_t enough, GError **error) {
    while (self->next_prefix < self->prefixes->len && self->pool->len < enough) {
        if (!ss_parallel_for(self->sampler_count, sample_jobs, self, error)) {
            return false;
        }
        for (size_t job = 0; job < WAVE_JOBS; job++) {
            for (size_t i = 0; i < self->drawn[job]->len; i++) {
                const veclm_draw *draw = &g_array_index(self->drawn[job], veclm_draw, i);
                if (see(self, &draw->address)) {
                    g_array_append_val(self->pool, *draw);
                    self->fruitful = true;
                }
            }
        }
        self->next_prefix += (size_t)WAVE_JOBS * SAMPLER_PREFIXES;
    }
    g_array_sort(self->pool, compare_weights);
    if (self->next_prefix >= self->prefixes->len) {
        bool dry = self->options.temperature == 0 || self->draws >= MOST_DRAWS ||
                   (!self->fruitful && self->draws >= PATIENT_DRAWS);
        self->draws = dry ? 0 : self->draws * GROWTH;
        self->next_prefix = 0;
        self->fruitful = false;
    }
    return true;
}

static bool next(ss_generator *generator, size_t count, GArray *out, GError **error) {
    veclm_generator *self = (veclm_generator *)generator;
    while (count > 0 && (self->pool->len > 0 || self->draws > 0)) {
        if (self->pool->len == 0) {
            uint64_t wanted =
                MAX(count, self->options.budget - MIN(self->options.budget, self->given));
            if (!fill_pool(self, MIN(wanted, UINT32_MAX) * SURPLUS, error)) {
                return false;
            }
            continue;
        }
        ss_ipv6 address = g_array_index(self->pool, veclm_draw, self->pool->len - 1).address;
        g_array_set_size(self->pool, self->pool->len - 1);
        if (ss_ranges6_has(self->scope, address)) {
            g_array_append_val(out, address);
            self->given++;
            count--;
        }
    }
    return true;
}

static void exclude(ss_generator *generator, ss_range6 prefix) {
    veclm_generator *self = (veclm_generator *)generator;
    g_autoptr(ss_ranges6) before = self->scope;
    g_autoptr(ss_ranges6) removed = ss_ranges6_new();
    ss_ranges6_add(removed, prefix);
    self->scope = ss_ranges6_subtract(before, removed);
    for (size_t i = 0; i < self->sampler_count; i++) {
        self->samplers[i].scope = self->scope;
    }
}

static void free_generator(ss_generator *generator) {
    veclm_generator *self = (veclm_generator *)generator;
    for (size_t i = 0; i < WAVE_JOBS; i++) {
        veclm_pass_free(self->samplers[i].pass);
        g_array_unref(self->drawn[i]);
    }
    ss_veclm_free(self->model);
    g_array_unref(self->scope);
    g_array_unref(self->prefixes);
    g_array_unref(self->pool);
    g_hash_table_unref(self->seen);
    g_free(self);
}

ss_generator *ss_6veclm_new(const ss_generator_options *options, GError **error) {
    if (!options->model) {
        ss_fail(error, "6veclm needs --model; make one with smartscan ipv6 train");
        return NULL;
    }
    ss_veclm *model = ss_veclm_load(options->model, NULL, error);
    if (!model) {
        return NULL;
    }
    veclm_generator *self = g_new(veclm_generator, 1);
    *self = (veclm_generator){
        .base = {.next = next, .exclude = exclude, .free = free_generator},
        .options = *options,
        .model = model,
        .scope = g_array_copy((GArray *)options->scope),
        .prefixes = veclm_prefixes_of(options->seeds),
        .sampler_count = MIN(g_get_num_processors(), WAVE_JOBS),
        .seen = g_hash_table_new_full(ss_ipv6_hash, ss_ipv6_equal, g_free, NULL),
        .pool = g_array_new(FALSE, FALSE, sizeof(veclm_draw)),
        .draws = 1,
    };
    for (size_t i = 0; i < WAVE_JOBS; i++) {
        self->drawn[i] = g_array_new(FALSE, FALSE, sizeof(veclm_draw));
    }
    for (size_t i = 0; i < self->sampler_count; i++) {
        self->samplers[i] = veclm_sampler_new(model, self->scope, options->temperature);
    }
    for (size_t i = 0; i < options->seeds->len; i++) {
        see(self, &g_array_index(options->seeds, ss_ipv6, i));
    }
    g_array_sort(self->prefixes, heaviest_first);
    return &self->base;
}
