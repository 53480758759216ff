// Gini trees on real numbers, alone and as a random forest. The boosters cut binned bytes at a
// bin's edge; these cut midway between two values, which matters across the wide gap between calm
// and anomalous windows.
//
// The model is its trees' nodes in preorder, each as column, threshold and the count of nodes at
// and below it. A leaf has column -1, and its share of positives for a threshold.
#include "smartscan/base/random.h"
#include "smartscan/base/sort.h"
#include "smartscan/learn/classifier.h"

#include <math.h>
#include <string.h>

enum { COLUMN, THRESHOLD, SIZE, NODE_NUMBERS };
enum { LEAF = -1, FOREST_TREES = 50 };

static const ss_parameters TREE_DEPTHS[] = {{{2}}, {{4}}, {{8}}}, FOREST_DEPTHS[] = {{{4}}, {{8}}};

typedef struct {
    const ss_samples *samples;
    size_t tries; // columns that a node looks at
    uint64_t key, draws;
    uint32_t *weights; // by row
    uint32_t *orders;  // for each column: the rows in use, falling; a node owns a stretch of each
    uint32_t *spare;
    GArray *model;
} grower;

typedef struct {
    double all, positive;
} tally;

typedef struct {
    double purity, threshold;
    size_t column;
} cut;

static uint32_t *order_of(const grower *tree, size_t column) {
    return tree->orders + column * tree->samples->rows;
}

static double value_of(const grower *tree, uint32_t row, size_t column) {
    return ss_samples_row(tree->samples, row)[column];
}

static void count_row(const grower *tree, uint32_t row, tally *sum) {
    sum->all += tree->weights[row];
    sum->positive += tree->samples->labels[row] ? tree->weights[row] : 0;
}

// The largest purity is the least Gini impurity.
static void try_column(const grower *tree, size_t column, size_t first, size_t end, tally whole,
                       cut *best) {
    const uint32_t *order = order_of(tree, column);
    tally low = {0};
    for (size_t i = end - 1; i > first; i--) {
        count_row(tree, order[i], &low);
        double below = value_of(tree, order[i], column);
        double above = value_of(tree, order[i - 1], column);
        double rest = whole.positive - low.positive;
        double purity = low.positive * low.positive / low.all + rest * rest / (whole.all - low.all);
        if (below < above && purity > best->purity) {
            double middle = (below + above) / 2;
            *best = (cut){purity, middle < above ? middle : below, column};
        }
    }
}

static cut find_cut(grower *tree, size_t first, size_t end, tally whole) {
    size_t columns = tree->samples->columns, shuffled[SS_MOST_COLUMNS] = {0};
    for (size_t i = 1; i < columns; i++) {
        size_t other = ss_hash(tree->key, tree->draws++) % (i + 1);
        shuffled[i] = shuffled[other];
        shuffled[other] = i;
    }
    cut best = {0};
    for (size_t i = 0; i < columns && (i < tree->tries || best.purity == 0); i++) {
        try_column(tree, shuffled[i], first, end, whole, &best);
    }
    return best;
}

// Puts the rows above the cut first in every order, and returns where they end.
static size_t divide(grower *tree, size_t first, size_t end, cut at) {
    size_t high = first;
    for (size_t column = 0; column < tree->samples->columns; column++) {
        uint32_t *order = order_of(tree, column);
        size_t low = 0;
        high = first;
        for (size_t i = first; i < end; i++) {
            bool above = value_of(tree, order[i], at.column) > at.threshold;
            *(above ? &order[high++] : &tree->spare[low++]) = order[i];
        }
        memcpy(order + high, tree->spare, low * sizeof *order);
    }
    return high;
}

static void grow(grower *tree, size_t first, size_t end, int depth) {
    tally whole = {0};
    for (size_t i = first; i < end; i++) {
        count_row(tree, tree->orders[i], &whole);
    }
    bool mixed = whole.positive > 0 && whole.positive < whole.all;
    cut best = mixed && depth > 0 ? find_cut(tree, first, end, whole) : (cut){0};
    guint start = tree->model->len;
    g_array_append_vals(tree->model, (double[]){LEAF, whole.positive / whole.all, 1}, NODE_NUMBERS);
    if (best.purity > 0) {
        size_t middle = divide(tree, first, end, best);
        grow(tree, middle, end, depth - 1);
        grow(tree, first, middle, depth - 1);
        double *node = &g_array_index(tree->model, double, start);
        node[COLUMN] = (double)best.column;
        node[THRESHOLD] = best.threshold;
        node[SIZE] = (double)(tree->model->len - start) / NODE_NUMBERS;
    }
}

static uint32_t *sort_columns(const ss_samples *samples) {
    size_t rows = samples->rows;
    uint32_t *orders = g_new(uint32_t, (rows * samples->columns));
    g_autofree double *values = g_new(double, rows);
    for (size_t column = 0; column < samples->columns; column++) {
        for (uint32_t row = 0; row < rows; row++) {
            orders[column * rows + row] = row;
            values[row] = ss_samples_row(samples, row)[column];
        }
        ss_sort_by_falling_weight(orders + column * rows, rows, values);
    }
    return orders;
}

// Among several trees, each gets a bootstrap sample, and each node the square root of the columns.
static void grow_trees(const ss_samples *samples, int trees, int depth, uint64_t key,
                       GArray *model) {
    size_t rows = samples->rows, columns = samples->columns;
    g_autofree uint32_t *sorted = sort_columns(samples);
    g_autofree uint32_t *orders = g_new0(uint32_t, (rows * columns));
    g_autofree uint32_t *weights = g_new(uint32_t, rows), *spare = g_new(uint32_t, rows);
    size_t tries = trees > 1 ? (size_t)sqrt((double)columns) : columns;
    grower tree = {samples, tries, key, 0, weights, orders, spare, model};
    for (int grown = 0; grown < trees; grown++) {
        memset(weights, 0, rows * sizeof *weights);
        for (size_t i = 0; i < rows; i++) {
            weights[trees > 1 ? ss_hash(key, tree.draws++) % rows : i]++;
        }
        size_t used = 0;
        for (size_t column = 0; column < columns; column++) {
            used = 0;
            for (size_t i = column * rows; i < (column + 1) * rows; i++) {
                order_of(&tree, column)[used] = sorted[i];
                used += weights[sorted[i]] > 0;
            }
        }
        grow(&tree, 0, used, depth);
    }
}

static void train_tree(const ss_samples *samples, ss_parameters depth, uint64_t key,
                       GArray *model) {
    grow_trees(samples, 1, (int)depth.values[0], key, model);
}

static void train_forest(const ss_samples *samples, ss_parameters depth, uint64_t key,
                         GArray *model) {
    grow_trees(samples, FOREST_TREES, (int)depth.values[0], key, model);
}

static const double *after(const double *node) {
    return node + (size_t)node[SIZE] * NODE_NUMBERS;
}

// Every step leads forward, and none past the end.
static bool is_sound(ss_fit fit) {
    size_t nodes = fit.count / NODE_NUMBERS;
    bool sound = nodes > 0 && fit.count % NODE_NUMBERS == 0;
    for (size_t i = nodes; sound && i-- > 0;) {
        const double *node = fit.numbers + i * NODE_NUMBERS;
        sound =
            node[SIZE] >= 1 && node[SIZE] <= (double)(nodes - i) &&
            (node[COLUMN] == LEAF || (node[COLUMN] >= 0 && node[COLUMN] < (double)fit.columns &&
                                      node[SIZE] >= 3 && after(node + NODE_NUMBERS) < after(node)));
    }
    return sound;
}

static double score(ss_fit fit, const double *row) {
    double sum = 0, trees = 0;
    for (const double *root = fit.numbers; root < fit.numbers + fit.count; root = after(root)) {
        const double *node = root;
        while (node[COLUMN] != LEAF) {
            const double *low = node + NODE_NUMBERS;
            node = row[(size_t)node[COLUMN]] > node[THRESHOLD] ? after(low) : low;
        }
        sum += node[THRESHOLD];
        trees++;
    }
    return sum / trees - 0.5;
}

const ss_classifier SS_DECISION_TREE = {"dt", {"depth"},  TREE_DEPTHS, G_N_ELEMENTS(TREE_DEPTHS),
                                        NULL, train_tree, is_sound,    score};
const ss_classifier SS_RANDOM_FOREST = {
    "rf", {"depth"},    FOREST_DEPTHS, G_N_ELEMENTS(FOREST_DEPTHS),
    NULL, train_forest, is_sound,      score};
