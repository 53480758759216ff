#include "chain.h"

#include "smartscan/base/parallel.h"
#include "smartscan/learn/booster.h"

#include <math.h>

// One booster's task: the port index to predict, and those whose replies it may see.
typedef struct {
    uint32_t target;
    uint32_t inputs[CHAIN_PORT_LIMIT];
    chain_link *link;
} task;

typedef struct {
    const port_chain *chain;
    const geo_vectors *vectors;
    const GArray *examples;
    task tasks[CHAIN_PORT_LIMIT];
} training;

typedef struct {
    float score;
    double addresses, responders;
} scored_example;

static void write_row(const port_chain *chain, const chain_link *link, const geo_vectors *vectors,
                      uint32_t vector, uint64_t replies, uint8_t *row, uint8_t value) {
    geo_vectors_write(vectors, vector, row, value);
    for (uint32_t i = 0; i < link->input_count; i++) {
        row[chain->schema->len + i] = (uint8_t)(replies >> i & value);
    }
}

float chain_score(const port_chain *chain, const chain_link *link, const geo_vectors *vectors,
                  uint32_t vector, uint64_t replies, uint8_t *row) {
    write_row(chain, link, vectors, vector, replies, row, 1);
    float margin = ss_forest_margin(link->forest, row, 0);
    write_row(chain, link, vectors, vector, replies, row, 0);
    return ss_probability(margin);
}

static uint64_t visible_replies(const task *job, const chain_example *example) {
    uint64_t replies = 0;
    for (uint32_t i = 0; i < job->link->input_count; i++) {
        replies |= (example->open_ports >> job->inputs[i] & 1) << i;
    }
    return replies;
}

static int by_falling_score(const void *a, const void *b) {
    float x = ((const scored_example *)a)->score;
    float y = ((const scored_example *)b)->score;
    return (x < y) - (x > y);
}

// Points lie closer together towards full recall, where scans operate.
static GArray *operating_points(const training *work, const task *job, uint8_t *row) {
    g_autoptr(GArray) scored = g_array_new(FALSE, FALSE, sizeof(scored_example));
    scored_example all = {0};
    for (guint i = 0; i < work->examples->len; i++) {
        const chain_example *example = &g_array_index(work->examples, chain_example, i);
        if (example->held_out > 0) {
            scored_example entry = {
                chain_score(work->chain, job->link, work->vectors, example->vector,
                            visible_replies(job, example), row),
                example->held_out, example->open_ports >> job->target & 1 ? example->held_out : 0};
            g_array_append_val(scored, entry);
            all.addresses += entry.addresses;
            all.responders += entry.responders;
        }
    }
    g_array_sort(scored, by_falling_score);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(operating_point));
    scored_example taken = {0};
    double next_missing = 0.9;
    for (guint i = 0; all.responders > 0 && i < scored->len && next_missing >= 0; i++) {
        const scored_example *entry = &g_array_index(scored, scored_example, i);
        taken.addresses += entry->addresses;
        taken.responders += entry->responders;
        double missing = 1 - taken.responders / all.responders;
        if (missing <= next_missing && (i + 1 == scored->len || entry[1].score != entry->score)) {
            operating_point point = {entry->score, 1 - missing, taken.addresses / all.addresses};
            g_array_append_val(points, point);
            next_missing = missing > 0 ? missing * 0.9 : -1;
        }
    }
    return points;
}

// Equal rows are merged and weighted, which gives XGBoost the same sums as the addresses would.
static bool train_link(void *context, size_t index, GError **error) {
    const training *work = context;
    const task *job = &work->tasks[index];
    uint32_t width = chain_width(work->chain, job->link->input_count);
    g_autofree uint8_t *row = g_malloc0(width);
    g_autoptr(ss_examples) rows = ss_examples_new(SS_SPARSE_BITS, width);
    double weights[2] = {0};
    for (guint i = 0; i < work->examples->len; i++) {
        const chain_example *example = &g_array_index(work->examples, chain_example, i);
        if (example->training > 0) {
            bool open = example->open_ports >> job->target & 1;
            uint64_t replies = visible_replies(job, example);
            write_row(work->chain, job->link, work->vectors, example->vector, replies, row, 1);
            ss_examples_add(rows, row, open, (float)example->training, 0);
            write_row(work->chain, job->link, work->vectors, example->vector, replies, row, 0);
            weights[open] += example->training;
        }
    }
    if (!rows->values->len) {
        // XGBoost needs one value to train on. This row weighs next to nothing.
        row[0] = 1;
        ss_examples_add(rows, row, 0, 1e-6F, 0);
        row[0] = 0;
    }
    ss_boosting paper = {.trees = 100,
                         .depth = 20,
                         .learning_rate = 0.2,
                         .positive_weight =
                             weights[0] * weights[1] > 0 ? weights[0] / weights[1] : 1,
                         .min_child_weight = 1,
                         .l2 = 1,
                         .column_share = 1,
                         .bins = 256};
    job->link->forest = ss_booster_train(rows, &paper, error);
    if (job->link->forest) {
        job->link->points = operating_points(work, job, row);
    }
    return job->link->forest;
}

static void clear_links(port_chain *chain) {
    for (uint32_t i = 0; i < chain->length; i++) {
        g_clear_pointer(&chain->links[i].forest, ss_forest_free);
        g_clear_pointer(&chain->links[i].points, g_array_unref);
    }
}

static int by_falling_importance(const void *a, const void *b, void *importance) {
    double x = ((const double *)importance)[*(const uint32_t *)a];
    double y = ((const double *)importance)[*(const uint32_t *)b];
    return (x < y) - (x > y);
}

// Section 21.4.2.1: predict each port from all the others, and put first the ports that
// contribute most to the others' models.
static bool order_ports(port_chain *chain, training *work, uint32_t *order, GError **error) {
    for (uint32_t port = 0; port < chain->length; port++) {
        work->tasks[port] = (task){port, .link = &chain->links[port]};
        chain->links[port].input_count = chain->length - 1;
        for (uint32_t i = 0; i + 1 < chain->length; i++) {
            work->tasks[port].inputs[i] = i + (i >= port);
        }
    }
    if (!ss_parallel_for(chain->length, train_link, work, error)) {
        return false;
    }
    double importance[CHAIN_PORT_LIMIT] = {0};
    for (uint32_t port = 0; port < chain->length; port++) {
        const double *gains = ss_forest_gains(chain->links[port].forest);
        double total = 0;
        for (uint32_t i = 0; i < chain_width(chain, chain->length - 1); i++) {
            total += gains[i];
        }
        for (uint32_t i = 0; total > 0 && i + 1 < chain->length; i++) {
            importance[work->tasks[port].inputs[i]] += gains[chain->schema->len + i] / total;
        }
    }
    clear_links(chain);
    g_qsort_with_data(order, (int)chain->length, sizeof *order, by_falling_importance, importance);
    return true;
}

port_chain *chain_train(bool sequential, GArray *schema, const geo_vectors *vectors,
                        const GArray *examples, const uint16_t *ports, uint32_t port_count,
                        GError **error) {
    g_autoptr(port_chain) chain = g_new0(port_chain, 1);
    *chain = (port_chain){sequential, g_array_ref(schema), .length = port_count};
    training work = {chain, vectors, .examples = examples};
    uint32_t order[CHAIN_PORT_LIMIT];
    for (uint32_t i = 0; i < CHAIN_PORT_LIMIT; i++) {
        order[i] = i;
    }
    if (sequential && port_count > 1 && !order_ports(chain, &work, order, error)) {
        return NULL;
    }
    for (uint32_t i = 0; i < port_count; i++) {
        chain->links[i] = (chain_link){ports[order[i]], .input_count = sequential ? i : 0};
        work.tasks[i] = (task){order[i], .link = &chain->links[i]};
        memcpy(work.tasks[i].inputs, order, sizeof order);
    }
    return ss_parallel_for(port_count, train_link, &work, error) ? g_steal_pointer(&chain) : NULL;
}

void chain_free(port_chain *chain) {
    clear_links(chain);
    g_clear_pointer(&chain->schema, g_array_unref);
    g_free(chain);
}
