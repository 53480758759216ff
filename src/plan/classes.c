#include "classes.h"

typedef struct {
    uint64_t replies;
    uint32_t vector;
    float score;
    uint64_t tie_breaker;
    GArray *runs; // of target_run
} target_class;

struct ranking {
    const ss_plan_options *options;
    const ss_vectors *vectors;
    GPtrArray *runs_by_vector;

    uint32_t port;
    uint32_t first_port; // of the chain; SS_NONE where this port does not depend on it
    GPtrArray *classes;  // by falling score
    ss_pairset *replied; // under `port`: addresses that answered on an earlier port
    guint next_class;
    uint64_t next_run;
};

void visit_runs(const ss_space *space, const ss_geo *geo, run_visitor *visitor, void *context) {
    for (guint i = 0; i < geo->segments->len; i++) {
        const ss_segment *segment = ss_geo_segment(geo, i);
        ss_range range = segment->range;
        uint32_t block = ss_space_block(space, range.first);
        for (uint32_t prefix = range.first >> 8; prefix <= range.last >> 8; prefix++) {
            target_run run = {block++, (uint8_t)MAX(range.first, prefix << 8),
                              (uint8_t)MIN(range.last, prefix << 8 | 255)};
            visitor(context, run, segment->place);
        }
    }
}

uint64_t reply_bits(const ss_mask *hits_by_port, uint32_t count, unsigned bit) {
    uint64_t replies = 0;
    for (uint32_t i = 0; i < count; i++) {
        replies |= (uint64_t)ss_mask_has(&hits_by_port[i], bit) << i;
    }
    return replies;
}

static GArray *new_runs(void) {
    return g_array_new(FALSE, FALSE, sizeof(target_run));
}

static void file_run(void *context, target_run run, uint32_t place) {
    ranking *self = context;
    g_array_append_val(self->runs_by_vector->pdata[self->vectors->of_place[place]], run);
}

static void free_class(void *entry) {
    g_array_unref(((target_class *)entry)->runs);
    g_free(entry);
}

ranking *ranking_new(const ss_plan_options *options, const ss_vectors *vectors) {
    ranking *self = g_new0(ranking, 1);
    self->options = options;
    self->vectors = vectors;
    self->classes = g_ptr_array_new_with_free_func(free_class);
    self->runs_by_vector = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < vectors->features->len; i++) {
        g_ptr_array_add(self->runs_by_vector, new_runs());
    }
    visit_runs(options->space, options->geo, file_run, self);
    return self;
}

void ranking_free(ranking *self) {
    g_ptr_array_unref(self->classes);
    g_ptr_array_unref(self->runs_by_vector);
    g_clear_pointer(&self->replied, ss_pairset_free);
    g_free(self);
}

static target_class *add_class(ranking *self, uint32_t vector, uint64_t replies, GArray *runs) {
    target_class *entry = g_new(target_class, 1);
    *entry = (target_class){replies, vector, .runs = runs,
                            .tie_breaker = ss_hash(ss_hash(self->options->seed, replies), vector)};
    g_ptr_array_add(self->classes, entry);
    return entry;
}

static void add_replied_classes(ranking *self, uint32_t vector, const uint32_t *order,
                                uint32_t input_count, const ss_pairset *hits) {
    g_autoptr(GHashTable) by_replies = g_hash_table_new(g_int64_hash, g_int64_equal);
    const GArray *runs = self->runs_by_vector->pdata[vector];
    for (guint i = 0; i < runs->len; i++) {
        target_run run = g_array_index(runs, target_run, i);
        ss_mask earlier[SS_CHAIN_PORTS];
        ss_mask replied = SS_MASK_EMPTY;
        for (uint32_t input = 0; input < input_count; input++) {
            earlier[input] = ss_pairset_get(hits, run.block, order[input]);
            replied = ss_mask_or(replied, earlier[input]);
        }
        replied = ss_mask_and(replied, ss_mask_span(run.first, run.last));
        ss_pairset_add(self->replied, run.block, self->port, replied);
        SS_MASK_FOR_EACH(bit, replied) {
            uint64_t replies = reply_bits(earlier, input_count, bit);
            target_class *entry = g_hash_table_lookup(by_replies, &replies);
            if (!entry) {
                entry = add_class(self, vector, replies, new_runs());
                g_hash_table_add(by_replies, entry);
            }
            target_run address = {run.block, (uint8_t)bit, (uint8_t)bit};
            g_array_append_val(entry->runs, address);
        }
    }
}

static int best_first(const void *a, const void *b) {
    const target_class *x = *(target_class *const *)a;
    const target_class *y = *(target_class *const *)b;
    return x->score != y->score
               ? (x->score < y->score) - (x->score > y->score)
               : (x->tie_breaker > y->tie_breaker) - (x->tie_breaker < y->tie_breaker);
}

void ranking_start(ranking *self, const ss_chain *chain, const ss_chain_link *link,
                   const uint32_t *order, const ss_pairset *hits) {
    const ss_space *space = self->options->space;
    self->port = space->port_indexes[link->port];
    self->first_port = link->input_count ? order[0] : SS_NONE;
    self->next_class = 0;
    self->next_run = 0;
    g_ptr_array_set_size(self->classes, 0);
    g_clear_pointer(&self->replied, ss_pairset_free);
    self->replied = ss_pairset_new(space);
    for (guint vector = 0; vector < self->runs_by_vector->len; vector++) {
        add_class(self, vector, 0, g_array_ref(self->runs_by_vector->pdata[vector]));
        if (link->input_count) {
            add_replied_classes(self, vector, order, link->input_count, hits);
        }
    }
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(ss_view));
    for (guint i = 0; i < self->classes->len; i++) {
        const target_class *entry = self->classes->pdata[i];
        ss_view view = {.replies = entry->replies, .vector = entry->vector};
        g_array_append_val(views, view);
    }
    g_autofree float *scores = ss_chain_score_views(chain, link, self->vectors, NULL, views);
    for (guint i = 0; i < self->classes->len; i++) {
        ((target_class *)self->classes->pdata[i])->score = scores[i];
    }
    g_ptr_array_sort(self->classes, best_first);
}

// Within a class, addresses skipped on the chain's first port go first: their 0 there is no
// answer. The rest of the order is random, since the scan may stop inside the class.
void ranking_take(ranking *self, ss_round *round, uint64_t pairs) {
    const ss_pairset *reached = self->options->reached;
    for (; self->next_class < self->classes->len; self->next_class++, self->next_run = 0) {
        const target_class *entry = self->classes->pdata[self->next_class];
        ss_permutation order = ss_permutation_make(entry->runs->len, entry->tie_breaker);
        for (; self->next_run < 2 * order.size; self->next_run++) {
            if (round->pair_count >= pairs) {
                return;
            }
            bool first_pass = self->next_run < order.size;
            uint64_t place = first_pass ? self->next_run : self->next_run - order.size;
            target_run run =
                g_array_index(entry->runs, target_run, ss_permutation_at(&order, place));
            ss_mask mask = ss_mask_minus(ss_mask_span(run.first, run.last),
                                         ss_pairset_get(reached, run.block, self->port));
            if (!entry->replies) {
                mask = ss_mask_minus(mask, ss_pairset_get(self->replied, run.block, self->port));
            }
            ss_mask tried = self->first_port == SS_NONE
                                ? SS_MASK_FULL
                                : ss_pairset_get(reached, run.block, self->first_port);
            ss_round_add(round, run.block, self->port,
                         first_pass ? ss_mask_minus(mask, tried) : ss_mask_and(mask, tried));
        }
    }
}
