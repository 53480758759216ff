#include "smartscan/plan/chain.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/sort.h"

typedef struct {
    ss_chain *chain;
    const ss_dataset *dataset;
    const ss_hardware *hardware;
} training;

typedef struct {
    float score;
    double addresses, responders;
} scored_example;

static void write_row(const ss_chain *chain, const ss_link *link, const ss_vectors *vectors,
                      uint32_t vector, uint64_t replies, uint8_t *row, uint8_t value) {
    ss_vectors_write(vectors, vector, row, value);
    for (uint32_t i = 0; i < link->input_count; i++) {
        row[chain->schema->len + i] = (uint8_t)(replies >> i & value);
    }
}

static void write_example(const ss_chain *chain, const ss_link *link, const ss_dataset *dataset,
                          const ss_example *example, uint64_t seen, uint8_t *row, uint8_t value) {
    uint64_t replies = 0;
    uint64_t visible = 0;
    for (uint32_t i = 0; seen && i < link->input_count; i++) {
        uint32_t port = dataset->space->port_indexes[link->inputs[i]];
        replies |= (seen >> port & 1) << i;
        visible |= seen & UINT64_C(1) << port;
    }
    write_row(chain, link, dataset->vectors, dataset->vectors->of_place[example->place], replies,
              row, value);
    const ss_banners *banners = dataset->sampling.banners;
    const GArray *said = example->banner ? banners->sets->pdata[example->banner] : NULL;
    for (guint i = 0; said && i < said->len; i++) {
        uint32_t feature = g_array_index(said, uint32_t, i);
        row[chain->schema->len + link->input_count + feature] =
            (uint8_t)(visible >> g_array_index(banners->ports, uint32_t, feature) & value);
    }
}

float ss_chain_score(const ss_chain *chain, const ss_link *link, const ss_vectors *vectors,
                     uint32_t vector, uint64_t replies, uint8_t *row) {
    write_row(chain, link, vectors, vector, replies, row, 1);
    float margin = ss_forest_margin(link->forest, row, 0);
    write_row(chain, link, vectors, vector, replies, row, 0);
    return ss_probability(margin);
}

float ss_chain_score_example(const ss_chain *chain, const ss_link *link, const ss_dataset *dataset,
                             const ss_example *example, uint64_t seen, uint8_t *row) {
    write_example(chain, link, dataset, example, seen, row, 1);
    float margin = ss_forest_margin(link->forest, row, 0);
    write_example(chain, link, dataset, example, seen, row, 0);
    return ss_probability(margin);
}

static int by_falling_score(const void *a, const void *b) {
    float x = ((const scored_example *)a)->score;
    float y = ((const scored_example *)b)->score;
    return (x < y) - (x > y);
}

// Thinned points lie closer together towards full recall, where scans operate.
GArray *ss_chain_measure(const ss_chain *chain, const ss_link *link, const ss_dataset *dataset,
                         const uint64_t *seen, bool thinned) {
    g_autofree uint8_t *row = g_malloc0(ss_chain_width(chain, link->input_count));
    g_autoptr(GArray) scored = g_array_new(FALSE, FALSE, sizeof(scored_example));
    uint32_t port = dataset->space->port_indexes[link->port];
    scored_example all = {0};
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        if (example->held_out > 0) {
            scored_example entry = {
                ss_chain_score_example(chain, link, dataset, example,
                                       seen ? seen[i] : example->open_ports, row),
                example->held_out, example->wanted_ports >> port & 1 ? example->held_out : 0};
            g_array_append_val(scored, entry);
            all.addresses += entry.addresses;
            all.responders += entry.responders;
        }
    }
    g_array_sort(scored, by_falling_score);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(ss_operating_point));
    scored_example taken = {0};
    double next_missing = thinned ? 0.9 : 1;
    for (guint i = 0; all.responders > 0 && i < scored->len && next_missing >= 0; i++) {
        const scored_example *entry = &g_array_index(scored, scored_example, i);
        taken.addresses += entry->addresses;
        taken.responders += entry->responders;
        double missing = 1 - taken.responders / all.responders;
        if (missing <= next_missing && (i + 1 == scored->len || entry[1].score != entry->score)) {
            ss_operating_point point = {entry->score, 1 - missing,
                                        MIN(1, taken.addresses / all.addresses)};
            g_array_append_val(points, point);
            next_missing = missing > 0 ? missing * (thinned ? 0.9 : 1) : -1;
        }
    }
    return points;
}

ss_operating_point ss_point_for(const GArray *points, double tpr) {
    for (guint i = 0; i < points->len; i++) {
        if (g_array_index(points, ss_operating_point, i).tpr >= tpr - 1e-12) {
            return g_array_index(points, ss_operating_point, i);
        }
    }
    return (ss_operating_point){0, 1, 1};
}

// Alike addresses are one weighted row, which gives XGBoost the same sums as they would.
static bool train_link(void *context, size_t index, GError **error) {
    const training *work = context;
    const ss_dataset *dataset = work->dataset;
    ss_link *link = &work->chain->links[index];
    uint32_t port = dataset->space->port_indexes[link->port];
    uint32_t width = ss_chain_width(work->chain, link->input_count);
    g_autofree uint8_t *row = g_malloc0(width);
    g_autoptr(ss_examples) rows = ss_examples_new(SS_SPARSE_BITS, width);
    double weights[2] = {0};
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        if (example->training > 0) {
            bool wanted = example->wanted_ports >> port & 1;
            write_example(work->chain, link, dataset, example, example->open_ports, row, 1);
            ss_examples_add(rows, row, wanted, (float)example->training, 0);
            write_example(work->chain, link, dataset, example, example->open_ports, row, 0);
            weights[wanted] += example->training;
        }
    }
    if (!rows->values->len) {
        // XGBoost needs one value to train on. This row weighs next to nothing.
        row[0] = 1;
        ss_examples_add(rows, row, 0, 1e-6F, 0);
    }
    ss_boosting paper = {.trees = 100,
                         .depth = 20,
                         .learning_rate = 0.2,
                         .positive_weight =
                             weights[0] * weights[1] > 0 ? weights[0] / weights[1] : 1,
                         .min_child_weight = 1,
                         .l2 = 1,
                         .column_share = 1,
                         .bins = 256,
                         .hardware = work->hardware};
    link->forest = ss_booster_train(rows, &paper, error);
    if (link->forest) {
        link->points = ss_chain_measure(work->chain, link, dataset, NULL, true);
    }
    return link->forest;
}

void ss_chain_importance(const ss_chain *all_others, double *importance) {
    uint32_t count = all_others->length;
    for (uint32_t target = 0; target < count; target++) {
        const double *gains = ss_forest_gains(all_others->links[target].forest);
        double total = 0;
        for (uint32_t i = 0; i < ss_chain_width(all_others, count - 1); i++) {
            total += gains[i];
        }
        double of_ports = 0;
        for (uint32_t i = 0; i + 1 < count; i++) {
            double share = total > 0 ? gains[all_others->schema->len + i] / total : 0;
            importance[(i + (i >= target)) * count + target] = share;
            of_ports += share;
        }
        importance[target * count + target] = total > 0 ? MAX(0, 1 - of_ports) : 0;
    }
}

void ss_order_ports(const double *importance, uint32_t count, ss_ordering rule, uint32_t *order) {
    double weights[SS_CHAIN_PORTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        for (uint32_t j = 0; j < count; j++) {
            weights[i] += i == j                        ? 0
                          : rule == SS_MOST_GIVEN_FIRST ? importance[i * count + j]
                                                        : -importance[j * count + i];
        }
    }
    ss_sort_by_falling_weight(order, count, weights);
}

static bool learn_order(const ss_dataset *dataset, const ss_hardware *hardware, uint32_t *order,
                        GError **error) {
    g_autoptr(ss_chain) all_others = ss_chain_train(dataset, SS_ALL_OTHERS, NULL, hardware, error);
    if (all_others) {
        g_autofree double *importance =
            g_new(double, (size_t)all_others->length * all_others->length);
        ss_chain_importance(all_others, importance);
        ss_order_ports(importance, all_others->length, SS_MOST_GIVEN_FIRST, order);
    }
    return all_others;
}

ss_chain *ss_chain_train(const ss_dataset *dataset, ss_chain_kind kind, const uint32_t *order,
                         const ss_hardware *hardware, GError **error) {
    const ss_space *space = dataset->space;
    uint32_t learned[SS_CHAIN_PORTS];
    if (!order && kind == SS_SEQUENTIAL && space->port_count > 1) {
        if (!learn_order(dataset, hardware, learned, error)) {
            return NULL;
        }
        order = learned;
    }
    g_autoptr(ss_chain) chain = g_new0(ss_chain, 1);
    const ss_banners *banners = dataset->sampling.banners;
    *chain = (ss_chain){kind, g_array_ref(dataset->schema), banners ? banners->ports->len : 0,
                        .length = space->port_count};
    for (uint32_t i = 0; i < chain->length; i++) {
        chain->links[i].port = space->ports[order ? order[i] : i];
    }
    ss_chain_connect(chain);
    return ss_parallel_for(chain->length, train_link, &(training){chain, dataset, hardware}, error)
               ? g_steal_pointer(&chain)
               : NULL;
}

void ss_chain_connect(ss_chain *chain) {
    for (uint32_t i = 0; i < chain->length; i++) {
        ss_link *link = &chain->links[i];
        link->input_count = 0;
        for (uint32_t j = 0; j < chain->length; j++) {
            if (chain->kind == SS_ALL_OTHERS ? j != i : chain->kind == SS_SEQUENTIAL && j < i) {
                link->inputs[link->input_count++] = chain->links[j].port;
            }
        }
    }
}

void ss_chain_free(ss_chain *chain) {
    for (uint32_t i = 0; i < chain->length; i++) {
        ss_forest_free(chain->links[i].forest);
        g_clear_pointer(&chain->links[i].points, g_array_unref);
    }
    g_clear_pointer(&chain->schema, g_array_unref);
    g_free(chain);
}
