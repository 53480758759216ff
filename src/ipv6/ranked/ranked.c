// The default generator: rules fill a pool, and boosted trees rank it.
#include "model.h"

#include "smartscan/base/sort.h"
#include "smartscan/ipv6/generator.h"

#include <math.h>

enum {
    LEAST_SEEDS = 4,
    LEAST_REGION_CANDIDATES = 20000,
    REGION_CANDIDATES_PER_PROBE = 3,
    MOST_EXTRA_RESCORED = 4096,
    LEVELS_PER_MARGIN = 128,
};

typedef struct {
    ss_generator generator;
    ss_generator_options options;
    survey known;
    ranking_model *model;
    GHashTable *unanswered; // from a candidate's index to its feature_row
    ss_ranges6 *excluded;
    bool newly_excluded, newly_learned;
    uint64_t given;
    uint32_t sweep; // the next candidate to be scored again whatever its rank
} ranker;

// Favours small networks, and those that have not answered yet.
static float spread_bonus(const tally *network) {
    return (network->hits ? 0 : 2.5F) - 0.25F * logf((float)network->hosts + 1);
}

static void score(ranker *self, const GArray *indexes) {
    candidate_pool *pool = &self->known.pool;
    scored_batch batch = {0};
    for (size_t first = 0; first < indexes->len; first += batch.count) {
        model_score(self->model, &self->known, indexes, first, &batch);
        for (size_t row = 0; row < batch.count; row++) {
            uint32_t index = g_array_index(indexes, uint32_t, first + row);
            candidate *entry = pool_at(pool, index);
            float margin = batch.margins[row];
            if (self->options.spread) {
                margin += spread_bonus(survey_network(&self->known, entry->address));
            }
            float level = 0.625F * SCORE_LEVELS + margin * LEVELS_PER_MARGIN;
            *pool_score(pool, index) = (uint16_t)CLAMP(level, SPENT + 1, SCORE_LEVELS - 1);
            entry->stale = false;
        }
    }
}

static void score_proposals(ranker *self) {
    score(self, self->known.pool.stale);
    g_array_set_size(self->known.pool.stale, 0);
}

// Scoring the whole pool each round would cost too much, so only the best and a slice of the rest
// are brought up to date. Small rounds can afford a larger multiple of their size.
static void rescore(ranker *self, size_t count) {
    candidate_pool *pool = &self->known.pool;
    g_autoptr(GArray) slice = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    size_t extra = MIN(count, MOST_EXTRA_RESCORED);
    for (size_t left = MIN(count + 3 * extra, pool->scores->len); left; left--) {
        self->sweep = (self->sweep + 1) % pool->scores->len;
        if (*pool_score(pool, self->sweep) != SPENT) {
            g_array_append_val(slice, self->sweep);
        }
    }
    score(self, slice);
    g_autoptr(GArray) best = pool_best(pool, count + 2 * extra);
    score(self, best);
    g_autoptr(GArray) risen = pool_best(pool, count);
    score(self, risen);
}

static void remember_features(ranker *self, const GArray *indexes) {
    scored_batch batch = {0};
    for (size_t first = 0; first < indexes->len; first += batch.count) {
        model_score(self->model, &self->known, indexes, first, &batch);
        for (size_t row = 0; row < batch.count; row++) {
            feature_row features = batch_row(&batch, row);
            g_hash_table_insert(self->unanswered,
                                GUINT_TO_POINTER(g_array_index(indexes, uint32_t, first + row)),
                                g_memdup2(&features, sizeof features));
        }
    }
}

static bool is_allowed(const ranker *self, uint32_t index) {
    ss_ipv6 address = pool_at(&self->known.pool, index)->address;
    return ss_ranges6_has(self->options.scope, address) && !ss_ranges6_has(self->excluded, address);
}

// Spends those that may not be given, and leaves the rest in `indexes`.
static void drop_forbidden(ranker *self, GArray *indexes) {
    guint kept = 0;
    for (guint i = 0; i < indexes->len; i++) {
        uint32_t index = g_array_index(indexes, uint32_t, i);
        if (is_allowed(self, index)) {
            g_array_index(indexes, uint32_t, kept++) = index;
        } else {
            pool_spend(&self->known.pool, index);
        }
    }
    g_array_set_size(indexes, kept);
}

static void apply_exclusions(ranker *self) {
    ss_ranges6_normalize(self->excluded);
    survey_forget(&self->known, self->excluded);
    model_forget(self->model, self->excluded);
    self->newly_excluded = false;
}

// The best `count` that may be given, or all that the rules can propose.
static GArray *choose(ranker *self, size_t count) {
    candidate_pool *pool = &self->known.pool;
    for (size_t wanted = count;; wanted *= 2) {
        while (pool->unspent < wanted && region_queue_fill_one(self->known.regions, pool)) {
        }
        score_proposals(self);
        GArray *best = pool_best(pool, wanted);
        bool dry = best->len < wanted;
        drop_forbidden(self, best);
        if (dry || best->len >= count) {
            return best;
        }
        g_array_unref(best);
    }
}

static void give_best(ranker *self, const GArray *chosen, size_t count, GArray *out) {
    candidate_pool *pool = &self->known.pool;
    g_autofree uint32_t *order = g_new(uint32_t, chosen->len);
    g_autofree double *scores = g_new(double, chosen->len);
    for (guint i = 0; i < chosen->len; i++) {
        order[i] = i;
        scores[i] = *pool_score(pool, g_array_index(chosen, uint32_t, i));
    }
    ss_sort_by_falling_weight(order, chosen->len, scores);
    for (size_t i = 0; i < MIN(count, chosen->len); i++) {
        uint32_t index = g_array_index(chosen, uint32_t, order[i]);
        g_array_append_val(out, pool_at(pool, index)->address);
        pool_spend(pool, index);
        self->given++;
    }
}

static uint64_t region_candidates(const ranker *self, uint64_t given) {
    return LEAST_REGION_CANDIDATES + self->options.budget + REGION_CANDIDATES_PER_PROBE * given;
}

static bool next(ss_generator *generator, size_t count, GArray *out, GError **error) {
    ranker *self = (ranker *)generator;
    if (self->newly_excluded) {
        apply_exclusions(self);
    }
    if (!model_update(self->model, error)) {
        return false;
    }
    region_queue_fill(self->known.regions, &self->known.pool,
                      region_candidates(self, self->given + count));
    score_proposals(self);
    if (self->newly_learned) {
        rescore(self, count);
        self->newly_learned = false;
    }
    g_autoptr(GArray) chosen = choose(self, count);
    if (!self->options.one_shot) {
        remember_features(self, chosen);
    }
    give_best(self, chosen, count, out);
    return true;
}

static void note_answers(ranker *self, const GArray *addresses, bool hit) {
    g_autoptr(GArray) indexes = pool_indexes(&self->known.pool, addresses);
    for (guint i = 0; i < addresses->len; i++) {
        ss_ipv6 address = g_array_index(addresses, ss_ipv6, i);
        void *index = GUINT_TO_POINTER(g_array_index(indexes, uint32_t, i));
        const feature_row *features = g_hash_table_lookup(self->unanswered, index);
        if (features) {
            model_note(self->model, address, features, hit);
            g_hash_table_remove(self->unanswered, index);
        }
    }
}

static void learn(ss_generator *generator, const GArray *hits, const GArray *misses) {
    ranker *self = (ranker *)generator;
    note_answers(self, hits, true);
    note_answers(self, misses, false);
    survey_learn(&self->known, hits, misses);
    self->newly_learned = true;
}

static void exclude(ss_generator *generator, ss_range6 prefix) {
    ranker *self = (ranker *)generator;
    ss_ranges6_add(self->excluded, prefix);
    self->newly_excluded = true;
}

// Early answers teach the most, so rounds start small.
static size_t round_size(const ss_generator *generator) {
    const ranker *self = (const ranker *)generator;
    uint64_t budget = self->options.budget;
    return 1 + MIN(budget / 60, MAX(self->given / 20, budget / 400));
}

static void free_ranker(ss_generator *generator) {
    ranker *self = (ranker *)generator;
    survey_clear(&self->known);
    model_free(self->model);
    g_hash_table_unref(self->unanswered);
    g_array_unref(self->excluded);
    g_free(self);
}

ss_generator *ss_ranked_new(const ss_generator_options *options, GError **error) {
    if (options->seeds->len < LEAST_SEEDS) {
        ss_fail(error, "too few seeds: ranked needs at least %d, and got %u", LEAST_SEEDS,
                options->seeds->len);
        return NULL;
    }
    ranking_model *model = model_new(options->seeds, LEAST_REGION_CANDIDATES + options->budget,
                                     ss_derive_key(options->seed, "hidden seeds"), error);
    if (!model) {
        return NULL;
    }
    ranker *self = g_new(ranker, 1);
    *self = (ranker){{next, learn, exclude, round_size, free_ranker},
                     *options,
                     .model = model,
                     .unanswered = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     .excluded = ss_ranges6_new()};
    survey_init(&self->known, options->seeds);
    return &self->generator;
}
