#include "smartscan/plan/dataset.h"

#include "classes.h"

#include <math.h>

static const double ADDRESSES_OF_EACH_KIND = 1e6;

typedef struct {
    const ss_sampling *sampling;
    ss_example_visitor *visitor;
    void *context;
} visit;

static ss_mask load_ports(const ss_pairset *set, uint32_t block, ss_mask *by_port) {
    ss_mask any = SS_MASK_EMPTY;
    for (uint32_t port = 0; port < set->space->port_count; port++) {
        by_port[port] = ss_pairset_get(set, block, port);
        any = ss_mask_or(any, by_port[port]);
    }
    return any;
}

void ss_sampling_balance(ss_sampling *sampling) {
    const ss_space *space = sampling->open->space;
    double active = 0;
    for (uint32_t block = 0; block < space->block_count; block++) {
        ss_mask open[SS_CHAIN_PORTS];
        active += ss_mask_count(load_ports(sampling->open, block, open));
    }
    sampling->active_share = fmin(1, ADDRESSES_OF_EACH_KIND / active);
    sampling->inactive_share =
        fmin(1, ADDRESSES_OF_EACH_KIND / ((double)space->address_count - active));
}

static void visit_active(const visit *walk, target_run run, uint32_t place, ss_mask active,
                         const ss_mask *open) {
    const ss_sampling *sampling = walk->sampling;
    const ss_space *space = sampling->open->space;
    uint32_t prefix = space->prefixes[run.block];
    ss_mask taken =
        ss_mask_and(active, ss_sample_block(sampling->key, prefix, sampling->active_share));
    ss_mask held_out =
        ss_sample_block(sampling->key, prefix, sampling->active_share * sampling->held_out_share);
    ss_mask wanted[SS_CHAIN_PORTS];
    load_ports(sampling->wanted ? sampling->wanted : sampling->open, run.block, wanted);
    SS_MASK_FOR_EACH(bit, taken) {
        bool held = ss_mask_has(&held_out, bit);
        ss_example example = {reply_bits(open, space->port_count, bit), .place = place,
                              .training = !held, .held_out = held};
        example.wanted_ports = example.open_ports & reply_bits(wanted, space->port_count, bit);
        if (sampling->banners) {
            example.banner = GPOINTER_TO_UINT(g_hash_table_lookup(
                sampling->banners->by_address, GUINT_TO_POINTER(prefix << 8 | bit)));
        }
        walk->visitor(walk->context, run.block, ss_mask_of(bit), &example);
    }
}

static void visit_run(void *context, target_run run, uint32_t place) {
    const visit *walk = context;
    const ss_sampling *sampling = walk->sampling;
    const ss_space *space = sampling->open->space;
    ss_mask open[SS_CHAIN_PORTS];
    ss_mask span = ss_mask_span(run.first, run.last);
    ss_mask active = ss_mask_and(span, load_ports(sampling->open, run.block, open));
    if (ss_mask_any(active)) {
        for (uint32_t port = 0; !sampling->keeps_middleboxes && port < space->port_count; port++) {
            if (ss_mask_answers_all(open[port])) {
                return;
            }
        }
        visit_active(walk, run, place, active, open);
    }
    uint32_t prefix = space->prefixes[run.block];
    ss_mask silent = ss_mask_and(ss_mask_minus(span, active),
                                 ss_sample_block(sampling->key, prefix, sampling->inactive_share));
    if (ss_mask_any(silent)) {
        ss_mask held_out = ss_sample_block(sampling->key, prefix,
                                           sampling->inactive_share * sampling->held_out_share);
        double weight = sampling->active_share / sampling->inactive_share;
        walk->visitor(walk->context, run.block, ss_mask_minus(silent, held_out),
                      &(ss_example){.place = place, .training = weight});
        walk->visitor(walk->context, run.block, ss_mask_and(silent, held_out),
                      &(ss_example){.place = place, .held_out = weight});
    }
}

void ss_sampling_visit(const ss_sampling *sampling, ss_example_visitor *visitor, void *context) {
    visit_runs(sampling->open->space, sampling->geo, visit_run,
               &(visit){sampling, visitor, context});
}

static guint hash_example(const void *key) {
    const ss_example *example = key;
    return (guint)ss_hash(ss_hash(example->open_ports, example->banner), example->place);
}

static gboolean same_example(const void *a, const void *b) {
    return memcmp(a, b, offsetof(ss_example, training)) == 0;
}

typedef struct {
    GHashTable *known;
    GPtrArray *in_order;
} merger;

static void merge(void *context, uint32_t block G_GNUC_UNUSED, ss_mask addresses,
                  const ss_example *example) {
    merger *into = context;
    ss_example *entry = g_hash_table_lookup(into->known, example);
    if (!entry) {
        entry = g_memdup2(example, sizeof *example);
        entry->training = entry->held_out = 0;
        g_hash_table_add(into->known, entry);
        g_ptr_array_add(into->in_order, entry);
    }
    entry->training += example->training * ss_mask_count(addresses);
    entry->held_out += example->held_out * ss_mask_count(addresses);
}

static GArray *learn_schema(const ss_dataset *dataset) {
    const ss_geo *geo = dataset->sampling.geo;
    g_autofree double *addresses = g_new0(double, geo->places->len);
    g_autofree double *active = g_new0(double, geo->places->len);
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        addresses[example->place] += example->training + example->held_out;
        active[example->place] += example->open_ports ? example->training + example->held_out : 0;
    }
    return ss_schema_learn(geo, addresses, active);
}

ss_dataset *ss_dataset_new(const ss_sampling *sampling, GArray *schema) {
    g_autoptr(GHashTable) known = g_hash_table_new(hash_example, same_example);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(g_free);
    ss_sampling_visit(sampling, merge, &(merger){known, in_order});
    ss_dataset *dataset = g_new(ss_dataset, 1);
    *dataset = (ss_dataset){*sampling, sampling->open->space,
                            .examples = g_array_new(FALSE, FALSE, sizeof(ss_example))};
    for (guint i = 0; i < in_order->len; i++) {
        g_array_append_vals(dataset->examples, in_order->pdata[i], 1);
    }
    dataset->schema = schema ? g_array_ref(schema) : learn_schema(dataset);
    dataset->vectors = ss_vectors_new(dataset->schema, sampling->geo);
    return dataset;
}

void ss_dataset_free(ss_dataset *dataset) {
    g_array_unref(dataset->examples);
    g_array_unref(dataset->schema);
    ss_vectors_free(dataset->vectors);
    g_free(dataset);
}

double ss_dataset_positives(const ss_dataset *dataset, uint32_t port) {
    double weight = 0;
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        weight += example->wanted_ports >> port & 1 ? example->training + example->held_out : 0;
    }
    return weight;
}
