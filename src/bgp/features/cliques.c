// Maximal cliques, by Bron-Kerbosch with pivots. Each is found from its first node in degeneracy
// order, among that node's few later neighbours, which fit a short bit set.
#include "parts.h"

#include "smartscan/base/parallel.h"

#include <string.h>

enum { SHARES = 16 };

typedef struct {
    uint64_t cliques;
    uint32_t largest;
} clique_count;

typedef struct {
    const ss_graph *graph;
    ss_graph later;       // each node's neighbours of a higher rank
    clique_count *counts; // by share, then node
} clique_work;

// One node's search. Rows are its neighbours, the later ones first; each row has the later
// neighbours that it is linked to. Rows from `width` on can only show that a clique is not maximal.
typedef struct {
    size_t words;
    uint32_t width;
    const uint32_t *nodes; // of the first `width` rows
    uint64_t *rows;
    clique_count *counts;
} search;

// Removes a node of least degree again and again (Batagelj and Zaversnik's buckets).
static uint32_t *degeneracy_ranks(const ss_graph *graph) {
    size_t count = (size_t)graph->node_count + 1;
    uint32_t *ranks = g_new(uint32_t, count);
    g_autofree uint32_t *order = g_new0(uint32_t, count);
    g_autofree uint32_t *degrees = g_new(uint32_t, count);
    g_autofree uint32_t *starts = g_new0(uint32_t, count + 1);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        starts[degrees[node] = degree_of(graph, node)]++;
    }
    for (size_t degree = 1; degree <= count; degree++) {
        starts[degree] += starts[degree - 1];
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        order[ranks[node] = --starts[degrees[node]]] = node;
    }
    for (uint32_t rank = 0; rank < graph->node_count; rank++) {
        uint32_t node = order[rank];
        FOR_EACH_NEIGHBOUR(other, graph, node) {
            if (degrees[*other] > degrees[node]) {
                uint32_t front = starts[degrees[*other]--]++;
                uint32_t displaced = order[front];
                order[ranks[displaced] = ranks[*other]] = displaced;
                order[ranks[*other] = front] = *other;
            }
        }
    }
    return ranks;
}

static const uint64_t *row_of(const search *within, uint32_t row) {
    return within->rows + row * within->words;
}

static unsigned count_common(const search *within, const uint64_t *set, uint32_t row) {
    unsigned count = 0;
    for (size_t i = 0; i < within->words; i++) {
        count += (unsigned)__builtin_popcountll(set[i] & row_of(within, row)[i]);
    }
    return count;
}

// The row that is linked to most candidates; UINT32_MAX when an excluded one is linked to them all.
static uint32_t choose_pivot(const search *within, const uint64_t *candidates, unsigned size,
                             const uint32_t *excluded, uint32_t excluded_count) {
    uint32_t pivot = 0;
    int most = -1;
    for (uint32_t i = 0; i < excluded_count; i++) {
        int common = (int)count_common(within, candidates, excluded[i]);
        if (common == (int)size) {
            return UINT32_MAX;
        }
        pivot = common > most ? excluded[i] : pivot;
        most = MAX(most, common);
    }
    for (size_t word = 0; word < within->words && most + 1 < (int)size; word++) {
        for (uint64_t bits = candidates[word]; bits; bits &= bits - 1) {
            uint32_t row = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits);
            int common = (int)count_common(within, candidates, row);
            pivot = common > most ? row : pivot;
            most = MAX(most, common);
        }
    }
    return pivot;
}

static void add_count(clique_count *sum, clique_count more) {
    *sum = (clique_count){sum->cliques + more.cliques, MAX(sum->largest, more.largest)};
}

// Both `candidates` and `excluded` have room behind them for the deeper levels, and are used up.
static clique_count extend(const search *within, uint32_t depth, uint64_t *candidates,
                           uint32_t *excluded, uint32_t excluded_count) {
    unsigned size = 0;
    for (size_t i = 0; i < within->words; i++) {
        size += (unsigned)__builtin_popcountll(candidates[i]);
    }
    if (!size) {
        return excluded_count ? (clique_count){0} : (clique_count){1, depth};
    }
    clique_count found = {0};
    uint32_t pivot = choose_pivot(within, candidates, size, excluded, excluded_count);
    uint64_t *next = candidates + within->words;
    for (size_t word = 0; pivot != UINT32_MAX && word < within->words; word++) {
        for (uint64_t bits = candidates[word] & ~row_of(within, pivot)[word]; bits;
             bits &= bits - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(bits);
            uint32_t row = (uint32_t)(64 * word) + bit;
            for (size_t i = 0; i < within->words; i++) {
                next[i] = candidates[i] & row_of(within, row)[i];
            }
            uint32_t *still_excluded = excluded + excluded_count + 1;
            uint32_t kept = 0;
            for (uint32_t i = 0; i < excluded_count; i++) {
                still_excluded[kept] = excluded[i];
                kept += (uint32_t)(row_of(within, excluded[i])[word] >> bit & 1);
            }
            clique_count with_row = extend(within, depth + 1, next, still_excluded, kept);
            add_count(&within->counts[within->nodes[row]], with_row);
            add_count(&found, with_row);
            candidates[word] &= ~(UINT64_C(1) << bit);
            excluded[excluded_count++] = row;
        }
    }
    return found;
}

static void link_rows(search *within, uint32_t row, uint32_t column) {
    within->rows[row * within->words + column / 64] |= UINT64_C(1) << column % 64;
}

// `columns` is by node: 0, or for a later neighbour its row and one more. It is left at 0.
static void search_from(const clique_work *work, uint32_t node, uint32_t *columns,
                        clique_count *counts) {
    const ss_graph *later = &work->later;
    uint32_t degree = degree_of(work->graph, node);
    search within = {degree_of(later, node) / 64 + 1, degree_of(later, node),
                     later->neighbours + later->starts[node], .counts = counts};
    g_autofree uint64_t *rows = g_new0(uint64_t, (degree + 1) * within.words);
    within.rows = rows;
    g_autofree uint64_t *candidates = g_new0(uint64_t, (within.width + 2) * within.words);
    g_autofree uint32_t *excluded = g_new(uint32_t, ((size_t)degree + 2) * (within.width + 2));
    for (uint32_t row = 0; row < within.width; row++) {
        columns[within.nodes[row]] = row + 1;
        candidates[row / 64] |= UINT64_C(1) << row % 64;
    }
    uint32_t excluded_count = 0;
    FOR_EACH_NEIGHBOUR(near, work->graph, node) {
        uint32_t row = columns[*near] ? columns[*near] - 1 : within.width + excluded_count;
        FOR_EACH_NEIGHBOUR(far, later, *near) {
            if (columns[*far]) {
                link_rows(&within, row, columns[*far] - 1);
            }
            if (columns[*far] && columns[*near]) {
                link_rows(&within, columns[*far] - 1, row);
            }
        }
        if (!columns[*near]) {
            excluded[excluded_count++] = row;
        }
    }
    add_count(&counts[node], extend(&within, 1, candidates, excluded, excluded_count));
    for (uint32_t row = 0; row < within.width; row++) {
        columns[within.nodes[row]] = 0;
    }
}

static bool search_share(void *context, size_t share, GError **error G_GNUC_UNUSED) {
    const clique_work *work = context;
    uint32_t count = work->graph->node_count;
    g_autofree uint32_t *columns = g_new0(uint32_t, count);
    for (uint32_t node = (uint32_t)share; node < count; node += SHARES) {
        search_from(work, node, columns, work->counts + share * count);
    }
    return true;
}

bool add_clique_features(const ss_graph *graph, ss_node_features *features, GError **error) {
    size_t count = graph->node_count;
    g_autofree uint32_t *ranks = degeneracy_ranks(graph);
    g_autofree uint32_t *starts = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *neighbours = g_new(uint32_t, graph->starts[count] / 2 + 1);
    g_autofree clique_count *counts = g_new0(clique_count, SHARES * count + 1);
    for (uint32_t node = 0; node < count; node++) {
        starts[node + 1] = starts[node];
        FOR_EACH_NEIGHBOUR(other, graph, node) {
            if (ranks[*other] > ranks[node]) {
                neighbours[starts[node + 1]++] = *other;
            }
        }
    }
    clique_work work = {graph, {.starts = starts, .neighbours = neighbours}, counts};
    bool ok = ss_parallel_for(SHARES, search_share, &work, error);
    for (size_t i = 0; i < SHARES * count; i++) {
        double *values = features[i % count].values;
        values[SS_NUMBER_OF_CLIQUES] += (double)counts[i].cliques;
        values[SS_NODE_CLIQUE_NUMBER] = MAX(values[SS_NODE_CLIQUE_NUMBER], counts[i].largest);
    }
    return ok;
}
