#include "smartscan/plan/chain.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/random.h"
#include "smartscan/base/sort.h"

typedef struct {
    ss_chain *chain;
    const ss_dataset *dataset;
    ss_hardware hardware; // for one booster
    const ss_chain_watcher *watcher;
} training;

typedef struct {
    ss_view view;
    double weights[2]; // closed, open
} weighted_view;

typedef struct {
    float score;
    double addresses, responders;
} scored_example;

guint ss_view_hash(const void *view) {
    const ss_view *key = view;
    return (guint)ss_hash(ss_hash(key->replies, key->banner), key->vector);
}

gboolean ss_view_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(ss_view)) == 0;
}

ss_view ss_view_of(const ss_chain_link *link, const ss_dataset *dataset, const ss_example *example,
                   uint64_t seen) {
    ss_view view = {.vector = dataset->vectors->of_place[example->place]};
    for (uint32_t i = 0; seen && i < link->input_count; i++) {
        view.replies |= (seen >> dataset->space->port_indexes[link->inputs[i]] & 1) << i;
    }
    view.banner = view.replies ? example->banner : 0;
    return view;
}

// Turns views into lists of feature numbers.
typedef struct {
    const ss_chain_link *link;
    const ss_vectors *vectors;
    const ss_dataset *dataset; // for banners; may be NULL
    uint32_t first_input;
} encoder;

static void encode(const encoder *code, ss_view view, GArray *features) {
    ss_vectors_list(code->vectors, view.vector, g_array_set_size(features, 0));
    uint64_t visible = 0;
    for (uint64_t rest = view.replies; rest; rest &= rest - 1) {
        uint32_t input = (uint32_t)__builtin_ctzll(rest);
        g_array_append_vals(features, &(uint32_t){code->first_input + input}, 1);
        if (view.banner) {
            visible |= UINT64_C(1) << code->dataset->space->port_indexes[code->link->inputs[input]];
        }
    }
    const ss_banners *banners = visible ? code->dataset->sampling.banners : NULL;
    if (!banners) {
        return;
    }
    const GArray *said = banners->sets->pdata[view.banner];
    for (guint i = 0; i < said->len; i++) {
        uint32_t feature = g_array_index(said, uint32_t, i);
        if (visible >> g_array_index(banners->ports, uint32_t, feature) & 1) {
            feature += code->first_input + code->link->input_count;
            g_array_append_val(features, feature);
        }
    }
}

static GArray *new_features(void) {
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

float *ss_chain_score_views(const ss_chain *chain, const ss_chain_link *link,
                            const ss_vectors *vectors, const ss_dataset *dataset,
                            const GArray *views) {
    encoder code = {link, vectors, dataset, chain->schema->len};
    uint32_t width = ss_chain_width(chain, link->input_count);
    g_autofree ss_mask *columns = g_new(ss_mask, width);
    g_autoptr(GArray) features = new_features();
    float *scores = g_new0(float, views->len + SS_COLUMN_ROWS);
    for (guint first = 0; first < views->len; first += SS_COLUMN_ROWS) {
        guint count = MIN(SS_COLUMN_ROWS, views->len - first);
        memset(columns, 0, width * sizeof *columns);
        for (guint row = 0; row < count; row++) {
            encode(&code, g_array_index(views, ss_view, first + row), features);
            for (guint i = 0; i < features->len; i++) {
                ss_mask_add(&columns[g_array_index(features, uint32_t, i)], row);
            }
        }
        ss_forest_add_bit_margins(link->forest, columns, scores + first);
        for (guint row = first; row < first + count; row++) {
            scores[row] = ss_probability(scores[row]);
        }
    }
    return scores;
}

static void write_bits(uint8_t *row, const GArray *features, uint8_t value) {
    for (guint i = 0; i < features->len; i++) {
        row[g_array_index(features, uint32_t, i)] = value;
    }
}

float ss_chain_score_example(const ss_chain *chain, const ss_chain_link *link,
                             const ss_dataset *dataset, const ss_example *example, uint64_t seen,
                             uint8_t *row) {
    g_autoptr(GArray) features = new_features();
    encode(&(encoder){link, dataset->vectors, dataset, chain->schema->len},
           ss_view_of(link, dataset, example, seen), features);
    write_bits(row, features, 1);
    float margin = ss_forest_margin(link->forest, row, 0);
    write_bits(row, features, 0);
    return ss_probability(margin);
}

// Sums a part's weights by view, since XGBoost and the scorer cannot tell such examples apart.
static GArray *merge_by_view(const ss_chain_link *link, const ss_dataset *dataset,
                             const uint64_t *seen, bool held_out) {
    uint32_t port = dataset->space->port_indexes[link->port];
    // Sized so that it never moves: the table points into it.
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(weighted_view), dataset->examples->len);
    g_autoptr(GHashTable) known = g_hash_table_new(ss_view_hash, ss_view_equal);
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        double weight = held_out ? example->held_out : example->training;
        if (weight > 0) {
            weighted_view fresh = {
                .view = ss_view_of(link, dataset, example, seen ? seen[i] : example->open_ports)};
            weighted_view *row = g_hash_table_lookup(known, &fresh);
            if (!row) {
                g_array_append_val(rows, fresh);
                row = &g_array_index(rows, weighted_view, rows->len - 1);
                g_hash_table_add(known, row);
            }
            row->weights[example->wanted_ports >> port & 1] += weight;
        }
    }
    return rows;
}

static int by_falling_score(const void *a, const void *b) {
    float x = ((const scored_example *)a)->score;
    float y = ((const scored_example *)b)->score;
    return (x < y) - (x > y);
}

// Thinned points lie closer together towards full recall, where scans operate.
GArray *ss_chain_measure(const ss_chain *chain, const ss_chain_link *link,
                         const ss_dataset *dataset, const uint64_t *seen, bool thinned) {
    g_autoptr(GArray) rows = merge_by_view(link, dataset, seen, true);
    g_autoptr(GArray) views = g_array_sized_new(FALSE, FALSE, sizeof(ss_view), rows->len);
    for (guint i = 0; i < rows->len; i++) {
        g_array_append_val(views, g_array_index(rows, weighted_view, i).view);
    }
    g_autofree float *scores = ss_chain_score_views(chain, link, dataset->vectors, dataset, views);
    g_autoptr(GArray) scored = g_array_new(FALSE, FALSE, sizeof(scored_example));
    for (guint i = 0; i < rows->len; i++) {
        const double *weights = g_array_index(rows, weighted_view, i).weights;
        scored_example entry = {scores[i], weights[0] + weights[1], weights[1]};
        g_array_append_val(scored, entry);
    }
    g_array_sort(scored, by_falling_score);
    // Summed in the order of the loop below, so that its last point is at exactly 1.
    scored_example all = {0};
    for (guint i = 0; i < scored->len; i++) {
        all.addresses += g_array_index(scored, scored_example, i).addresses;
        all.responders += g_array_index(scored, scored_example, i).responders;
    }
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

// A view is one row, labelled with its open share once the open side is weighted up to match the
// closed. That gives XGBoost the same sums as single addresses and scale_pos_weight would.
static ss_examples *training_rows(const ss_chain *chain, const ss_chain_link *link,
                                  const ss_dataset *dataset) {
    g_autoptr(GArray) merged = merge_by_view(link, dataset, NULL, false);
    double totals[2] = {0};
    for (guint i = 0; i < merged->len; i++) {
        totals[0] += g_array_index(merged, weighted_view, i).weights[0];
        totals[1] += g_array_index(merged, weighted_view, i).weights[1];
    }
    double positive_weight = totals[0] * totals[1] > 0 ? totals[0] / totals[1] : 1;
    ss_examples *rows = ss_examples_new(SS_SPARSE_BITS, ss_chain_width(chain, link->input_count));
    encoder code = {link, dataset->vectors, dataset, chain->schema->len};
    g_autoptr(GArray) features = new_features();
    for (guint i = 0; i < merged->len; i++) {
        const weighted_view *row = &g_array_index(merged, weighted_view, i);
        double open = positive_weight * row->weights[1];
        double weight = row->weights[0] + open;
        encode(&code, row->view, features);
        ss_examples_add_bits(rows, features, (float)(open / weight), (float)weight);
    }
    if (!rows->values->len) {
        // XGBoost needs one value to train on. This row weighs next to nothing.
        g_array_append_vals(features, &(uint32_t){0}, 1);
        ss_examples_add_bits(rows, features, 0, 1e-6F);
    }
    return rows;
}

static bool train_link(void *context, size_t index, GError **error) {
    const training *work = context;
    ss_chain_link *link = &work->chain->links[index];
    g_autoptr(ss_examples) rows = training_rows(work->chain, link, work->dataset);
    ss_boosting paper = {.trees = 100,
                         .depth = 20,
                         .learning_rate = 0.2,
                         .positive_weight = 1,
                         .min_child_weight = 1,
                         .l2 = 1,
                         .column_share = 1,
                         .bins = 256,
                         .hardware = &work->hardware};
    link->forest = ss_booster_train(rows, &paper, error);
    if (link->forest) {
        link->points = ss_chain_measure(work->chain, link, work->dataset, NULL, true);
    }
    if (link->forest && work->watcher) {
        work->watcher->trained(work->watcher->context);
    }
    return link->forest;
}

// On a CPU, boosters train side by side with one thread each: XGBoost's own threads spin at every
// level of a tree, which made a busy machine several times slower. On a GPU they take turns.
static bool train_links(training *work, GError **error) {
    uint32_t count = work->chain->length;
    if (!work->hardware.cuda) {
        work->hardware.threads = 1;
        return ss_parallel_for(count, train_link, work, error);
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = train_link(work, i, error);
    }
    return ok;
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

static bool learn_order(const ss_dataset *dataset, const ss_hardware *hardware,
                        const ss_chain_watcher *watcher, uint32_t *order, GError **error) {
    g_autoptr(ss_chain) all_others =
        ss_chain_train_watched(dataset, SS_ALL_OTHERS, NULL, hardware, watcher, error);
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
    return ss_chain_train_watched(dataset, kind, order, hardware, NULL, error);
}

ss_chain *ss_chain_train_watched(const ss_dataset *dataset, ss_chain_kind kind,
                                 const uint32_t *order, const ss_hardware *hardware,
                                 const ss_chain_watcher *watcher, GError **error) {
    const ss_space *space = dataset->space;
    uint32_t learned[SS_CHAIN_PORTS];
    if (!order && kind == SS_SEQUENTIAL && space->port_count > 1) {
        if (!learn_order(dataset, hardware, watcher, learned, error)) {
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
    training work = {chain, dataset, hardware ? *hardware : (ss_hardware){.threads = 1}, watcher};
    return train_links(&work, error) ? g_steal_pointer(&chain) : NULL;
}

void ss_chain_connect(ss_chain *chain) {
    for (uint32_t i = 0; i < chain->length; i++) {
        ss_chain_link *link = &chain->links[i];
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
