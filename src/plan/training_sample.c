#include "training_sample.h"

#include "classes.h"

#include <math.h>

// The paper trains on 17.5 million addresses, 0.6% of the routed Internet. A smaller space needs
// a larger share.
static const double FIRST_SHARE = 0.01;
static const double LARGEST_SHARE = 0.07;
static const double MOST_ADDRESSES = 17.5e6;
static const double LEAST_ADDRESSES = 512;
static const double ENOUGH_RESPONDERS = 4000;
static const double PART_OF_BUDGET = 0.2;
static const double HELD_OUT_SHARE = 0.2;
enum { PICKS_PER_ROUND = 1 << 19, SUSPICIOUS_HITS = 2 };

typedef struct {
    const training_sample *sample;
    GHashTable *examples; // set of chain_example, with the place standing in for the vector
} collector;

static double largest_share(const ss_plan_options *options) {
    const ss_space *space = options->space;
    double share = fmax(fmin(LARGEST_SHARE, MOST_ADDRESSES / (double)space->address_count),
                        fmin(1, LEAST_ADDRESSES / (double)space->address_count));
    return options->budget
               ? fmin(share, PART_OF_BUDGET * (double)options->budget / (double)space->pair_count)
               : share;
}

training_sample training_sample_make(const ss_plan_options *options, const ss_pairset *hits) {
    const ss_space *space = options->space;
    return (training_sample){
        .options = options,
        .hits = hits,
        .key = ss_derive_key(options->seed, "training sample"),
        .share = fmin(largest_share(options),
                      fmax(FIRST_SHARE, LEAST_ADDRESSES / (double)space->address_count)),
        .parts = (uint32_t)((uint64_t)space->block_count * space->port_count / PICKS_PER_ROUND + 1),
    };
}

static ss_mask sampled(const training_sample *sample, uint32_t block, double part) {
    return ss_sample_block(sample->key, sample->options->space->prefixes[block],
                           sample->share * part);
}

void training_sample_plan(training_sample *sample, ss_round *round) {
    const ss_space *space = sample->options->space;
    for (; !round->pair_count && sample->next_part < sample->parts; sample->next_part++) {
        for (uint32_t block = sample->next_part; block < space->block_count;
             block += sample->parts) {
            ss_mask addresses = sampled(sample, block, 1);
            for (uint32_t port = 0; port < space->port_count; port++) {
                ss_round_add(
                    round, block, port,
                    ss_mask_and(addresses, ss_pairset_rest(sample->options->reached, block, port)));
            }
        }
    }
}

bool training_sample_grow(training_sample *sample) {
    uint64_t fewest = UINT64_MAX;
    for (uint32_t port = 0; port < sample->options->space->port_count; port++) {
        fewest = MIN(fewest, sample->hits->counts[port]);
    }
    double share = fmin(sample->share * ENOUGH_RESPONDERS / ((double)fewest + 1),
                        largest_share(sample->options));
    if (share < 1.5 * sample->share) {
        return false;
    }
    sample->share = share;
    sample->next_part = 0;
    return true;
}

void training_sample_plan_checks(const training_sample *sample, ss_round *round) {
    const ss_space *space = sample->options->space;
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; block < space->block_count; block++) {
            if (!ss_pairset_any(sample->hits, block, port)) {
                continue;
            }
            ss_mask hits = ss_pairset_get(sample->hits, block, port);
            ss_mask rest = ss_pairset_rest(sample->options->reached, block, port);
            unsigned count = ss_mask_count(hits);
            if (count >= SUSPICIOUS_HITS && ss_mask_answers_all(ss_mask_or(hits, rest))) {
                // A few more probes first: most such blocks soon show a silent address.
                unsigned step = MAX(16, 4 * count);
                ss_round_add(round, block, port,
                             step < ss_mask_count(rest)
                                 ? ss_mask_and(rest, ss_mask_below(ss_mask_select(&rest, step)))
                                 : rest);
            }
        }
    }
}

static guint hash_example(const void *key) {
    const chain_example *example = key;
    return (guint)ss_hash(example->open_ports, example->vector);
}

static gboolean same_example(const void *a, const void *b) {
    const chain_example *x = a;
    const chain_example *y = b;
    return x->open_ports == y->open_ports && x->vector == y->vector;
}

static int by_vector_and_ports(const void *a, const void *b) {
    const chain_example *x = a;
    const chain_example *y = b;
    return x->vector != y->vector
               ? (x->vector > y->vector) - (x->vector < y->vector)
               : (x->open_ports > y->open_ports) - (x->open_ports < y->open_ports);
}

static GHashTable *new_example_set(void) {
    return g_hash_table_new_full(hash_example, same_example, g_free, NULL);
}

static void merge_example(GHashTable *examples, chain_example example) {
    chain_example *entry = g_hash_table_lookup(examples, &example);
    if (entry) {
        entry->training += example.training;
        entry->held_out += example.held_out;
    } else if (example.training + example.held_out > 0) {
        g_hash_table_add(examples, g_memdup2(&example, sizeof example));
    }
}

static void collect_run(void *context, target_run run, uint32_t place) {
    collector *into = context;
    const training_sample *sample = into->sample;
    uint32_t port_count = sample->options->space->port_count;
    ss_mask addresses =
        ss_mask_and(sampled(sample, run.block, 1), ss_mask_span(run.first, run.last));
    if (!ss_mask_any(addresses)) {
        return;
    }
    ss_mask hits[CHAIN_PORT_LIMIT];
    ss_mask active = SS_MASK_EMPTY;
    for (uint32_t port = 0; port < port_count; port++) {
        hits[port] = ss_pairset_get(sample->hits, run.block, port);
        if (ss_mask_answers_all(hits[port])) {
            return;
        }
        active = ss_mask_or(active, ss_mask_and(hits[port], addresses));
    }
    ss_mask held_out = sampled(sample, run.block, HELD_OUT_SHARE);
    SS_MASK_FOR_EACH(bit, active) {
        bool held = ss_mask_has(&held_out, bit);
        merge_example(into->examples,
                      (chain_example){reply_bits(hits, port_count, bit), place, !held, held});
    }
    ss_mask silent = ss_mask_minus(addresses, active);
    merge_example(into->examples,
                  (chain_example){0, place, ss_mask_count(ss_mask_minus(silent, held_out)),
                                  ss_mask_count(ss_mask_and(silent, held_out))});
}

port_chain *training_sample_learn(const training_sample *sample, bool sequential,
                                  geo_vectors **vectors, double *responders, GError **error) {
    const ss_space *space = sample->options->space;
    const ss_geo *geo = sample->options->geo;
    g_autoptr(GHashTable) by_place = new_example_set();
    visit_runs(space, geo, collect_run, &(collector){sample, by_place});

    g_autofree double *addresses = g_new0(double, geo->places->len);
    g_autofree double *active = g_new0(double, geo->places->len);
    g_autoptr(GList) placed = g_hash_table_get_keys(by_place);
    for (GList *item = placed; item; item = item->next) {
        const chain_example *example = item->data;
        double count = example->training + example->held_out;
        addresses[example->vector] += count;
        active[example->vector] += example->open_ports ? count : 0;
        for (uint32_t port = 0; port < space->port_count; port++) {
            responders[port] += example->open_ports >> port & 1 ? count : 0;
        }
    }
    g_autoptr(GArray) schema = schema_learn(geo, addresses, active);
    *vectors = geo_vectors_new(schema, geo);

    g_autoptr(GHashTable) by_vector = new_example_set();
    for (GList *item = placed; item; item = item->next) {
        chain_example example = *(chain_example *)item->data;
        example.vector = (*vectors)->of_place[example.vector];
        merge_example(by_vector, example);
    }
    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(chain_example));
    g_autoptr(GList) merged = g_list_sort(g_hash_table_get_keys(by_vector), by_vector_and_ports);
    for (GList *item = merged; item; item = item->next) {
        g_array_append_vals(examples, item->data, 1);
    }
    return chain_train(sequential, schema, *vectors, examples, space->ports, space->port_count,
                       error);
}
