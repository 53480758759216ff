#include "model.h"

#include "smartscan/learn/booster.h"

enum {
    HIDDEN_ONE_IN = 4,
    MOST_HIDDEN_HITS = 10000,
    SEED_MISSES = 40000, // sampled from the training pool
    LEAST_HITS = 20,     // fewer teach nothing
    SEED_TREES = 50,
    UPDATE_TREES = 10,
    UPDATE_HITS = 8000, // sampled from the answers
    UPDATE_MISSES = 16000,
    LEAST_NEW_ANSWERS = 1000,
    UPDATE_GROWTH = 5, // an update waits until the answers have grown by one part in this many
};

typedef struct {
    ss_ipv6 address;
    feature_row features;
    bool hit;
    float weight;
} example;

struct ranking_model {
    GPtrArray *forests;
    GArray *examples;
    uint64_t key, answers, answers_at_update;
};

// Where the trees start, and the whole ranking when the seeds are too few to train on.
static float prior_margin(const ss_column *columns, size_t row) {
    const ss_column *votes = &columns[VOTE_FEATURES];
    float support = (float)votes[RULE_REGION].rows[row] / 64;
    for (unsigned i = 0; i < RULE_REGION; i++) {
        support += (float)votes[i].rows[row];
    }
    return 3 * support / (support + 4) - 6;
}

static void add_margins(const ranking_model *model, scored_batch *batch) {
    for (size_t row = 0; row < SS_COLUMN_ROWS; row++) {
        batch->margins[row] = prior_margin(batch->columns, row);
    }
    for (guint i = 0; i < model->forests->len; i++) {
        ss_forest_add_margins(model->forests->pdata[i], batch->columns, batch->margins);
    }
}

void model_score(const ranking_model *model, const survey *known, const GArray *indexes,
                 size_t first, scored_batch *batch) {
    batch->count = MIN(SS_COLUMN_ROWS, indexes->len - first);
    survey_describe(known, &g_array_index(indexes, uint32_t, first), batch->count, batch->columns);
    add_margins(model, batch);
}

feature_row batch_row(const scored_batch *batch, size_t row) {
    feature_row features;
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        features.bytes[i] = batch->columns[i].rows[row];
    }
    return features;
}

// Fits more trees to what the present ones get wrong.
static bool boost(ranking_model *model, int trees, double rate, double l2, GError **error) {
    g_autoptr(ss_examples) rows = ss_examples_new(SS_DENSE_BYTES, FEATURE_COUNT);
    scored_batch batch = {0};
    for (guint first = 0; first < model->examples->len; first += SS_COLUMN_ROWS) {
        const example *examples = &g_array_index(model->examples, example, first);
        batch.count = MIN(SS_COLUMN_ROWS, model->examples->len - first);
        for (size_t row = 0; row < batch.count; row++) {
            for (size_t i = 0; i < FEATURE_COUNT; i++) {
                batch.columns[i].rows[row] = examples[row].features.bytes[i];
            }
        }
        add_margins(model, &batch);
        for (size_t row = 0; row < batch.count; row++) {
            ss_examples_add(rows, examples[row].features.bytes, examples[row].hit,
                            examples[row].weight, batch.margins[row]);
        }
    }
    ss_boosting settings = {trees,
                            SS_VECTOR_DEPTH,
                            rate,
                            .positive_weight = 1,
                            .min_child_weight = 2,
                            .l2 = l2,
                            .max_step = 2,
                            .column_share = 0.5,
                            .bins = 64};
    ss_forest *forest = ss_booster_train(rows, &settings, error);
    if (forest) {
        g_ptr_array_add(model->forests, forest);
    }
    return forest;
}

static void add_examples(ranking_model *model, const survey *known, const GArray *indexes, bool hit,
                         double weight) {
    scored_batch batch = {0};
    for (size_t first = 0; first < indexes->len; first += batch.count) {
        model_score(model, known, indexes, first, &batch);
        for (size_t row = 0; row < batch.count; row++) {
            example added = {.features = batch_row(&batch, row), hit, (float)weight};
            g_array_append_val(model->examples, added);
        }
    }
}

// Builds a pool from most of the seeds, and marks the others in it. Returns how many it holds.
static guint hide_seeds(ranking_model *model, const GArray *seeds, uint64_t region_candidates) {
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    g_autoptr(GArray) hidden = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (guint i = 0; i < seeds->len; i++) {
        ss_ipv6 seed = g_array_index(seeds, ss_ipv6, i);
        g_array_append_val(address_hash(seed, model->key) % HIDDEN_ONE_IN ? shown : hidden, seed);
    }
    survey known;
    survey_init(&known, shown);
    region_queue_fill(known.regions, &known.pool, region_candidates);
    uint32_t proposed = known.pool.candidates->len;
    double hit_share = MIN(1, (double)MOST_HIDDEN_HITS / MAX(hidden->len, 1));
    double miss_share = MIN(1, (double)SEED_MISSES / MAX(proposed, 1));
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) misses = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < hidden->len; i++) {
        uint32_t index = pool_index(&known.pool, g_array_index(hidden, ss_ipv6, i));
        pool_spend(&known.pool, index);
        if (index < proposed && ss_uniform(model->key, index) < hit_share) {
            g_array_append_val(hits, index);
        }
    }
    for (uint32_t index = 0; index < proposed; index++) {
        if (ss_uniform(model->key, index) < miss_share && *pool_score(&known.pool, index)) {
            g_array_append_val(misses, index);
        }
    }
    // Hidden seeds stand for the many more hosts that are not seeds at all.
    add_examples(model, &known, hits, true, 1);
    add_examples(model, &known, misses, false, hit_share / miss_share / (4 * HIDDEN_ONE_IN));
    survey_clear(&known);
    return hits->len;
}

ranking_model *model_new(const GArray *seeds, uint64_t region_candidates, uint64_t key,
                         GError **error) {
    ranking_model *model = g_new(ranking_model, 1);
    *model = (ranking_model){g_ptr_array_new_with_free_func((GDestroyNotify)ss_forest_free),
                             g_array_new(FALSE, FALSE, sizeof(example)), .key = key};
    if (hide_seeds(model, seeds, region_candidates) >= LEAST_HITS &&
        !boost(model, SEED_TREES, 0.2, 20, error)) {
        model_free(model);
        return NULL;
    }
    g_array_set_size(model->examples, 0);
    return model;
}

void model_free(ranking_model *model) {
    g_ptr_array_unref(model->forests);
    g_array_unref(model->examples);
    g_free(model);
}

void model_note(ranking_model *model, ss_ipv6 address, const feature_row *features, bool hit) {
    g_array_append_vals(model->examples, &(example){address, *features, hit, 1}, 1);
    model->answers++;
}

void model_forget(ranking_model *model, const ss_ranges6 *ranges) {
    example *examples = (example *)model->examples->data;
    guint kept = 0;
    for (guint i = 0; i < model->examples->len; i++) {
        if (!ss_ranges6_has(ranges, examples[i].address)) {
            examples[kept++] = examples[i];
        }
    }
    g_array_set_size(model->examples, kept);
}

// Bounds the cost of an update. The examples that stay take on the weight of the others.
static void thin_examples(ranking_model *model) {
    example *examples = (example *)model->examples->data;
    double weights[2] = {0};
    for (guint i = 0; i < model->examples->len; i++) {
        weights[examples[i].hit] += examples[i].weight;
    }
    const double least[2] = {weights[false] / UPDATE_MISSES, weights[true] / UPDATE_HITS};
    guint kept = 0;
    for (guint i = 0; i < model->examples->len; i++) {
        double weight = MAX(examples[i].weight, least[examples[i].hit]);
        if (ss_uniform(model->key + model->answers, i) * weight < examples[i].weight) {
            examples[kept] = examples[i];
            examples[kept++].weight = (float)weight;
        }
    }
    g_array_set_size(model->examples, kept);
}

bool model_update(ranking_model *model, GError **error) {
    uint64_t wanted = MAX(LEAST_NEW_ANSWERS, model->answers_at_update / UPDATE_GROWTH);
    if (model->answers - model->answers_at_update < wanted || !model->examples->len) {
        return true;
    }
    model->answers_at_update = model->answers;
    thin_examples(model);
    bool ok = boost(model, UPDATE_TREES, 0.25, 30, error);
    // Old answers fade, since what is left to find changes.
    float fade = (float)0.8;
    for (guint i = 0; i < model->examples->len; i++) {
        g_array_index(model->examples, example, i).weight *= fade;
    }
    return ok;
}
