#include "trees.h"

#include <math.h>

// Leaves are added in tree order and in single precision, as XGBoost adds them.
static float walk(const ss_forest *forest, const uint8_t *row, size_t stride, float margin) {
    enum { TOGETHER = 8 }; // trees walked at once, so that their loads overlap
    const tree_node *nodes = (const tree_node *)forest->nodes->data;
    for (guint first = 0; first < forest->roots->len; first += TOGETHER) {
        guint count = MIN(TOGETHER, forest->roots->len - first);
        uint32_t at[TOGETHER];
        for (guint i = 0; i < TOGETHER; i++) {
            at[i] = g_array_index(forest->roots, uint32_t, first + MIN(i, count - 1));
        }
        for (uint32_t moved = 1; moved;) {
            moved = 0;
            for (guint i = 0; i < TOGETHER; i++) {
                const tree_node *node = &nodes[at[i]];
                uint32_t next = node->children[row[node->feature * stride] >= node->limit];
                moved |= next ^ at[i];
                at[i] = next;
            }
        }
        for (guint i = 0; i < count; i++) {
            margin += nodes[at[i]].value;
        }
    }
    return margin;
}

float ss_forest_margin(const ss_forest *forest, const uint8_t *row, float margin) {
    return walk(forest, row, 1, margin);
}

void add_margins_portable(const ss_forest *forest, const ss_column *columns, float *margins) {
    for (unsigned row = 0; row < SS_COLUMN_ROWS; row++) {
        margins[row] = walk(forest, (const uint8_t *)columns + row, sizeof *columns, margins[row]);
    }
}

void ss_forest_add_margins(const ss_forest *forest, const ss_column *columns, float *margins) {
#ifdef __x86_64__
    if (forest->full_trees && __builtin_cpu_supports("avx512bw")) {
        add_margins_avx512(forest, columns, margins);
        return;
    }
    if (forest->full_trees && __builtin_cpu_supports("avx2")) {
        add_margins_avx2(forest, columns, margins);
        return;
    }
#endif
    add_margins_portable(forest, columns, margins);
}

// Rows go down together, so a node is read once for all that reach it. Nodes are taken in the
// order queued, which lets their loads overlap, and no branch depends on a split's outcome.
void ss_forest_add_bit_margins(const ss_forest *forest, const ss_mask *columns, float *margins) {
    // The queued sets are disjoint and not empty, so there are never more than rows.
    enum { SLOTS = 2 * SS_COLUMN_ROWS };
    ss_mask sets[SLOTS];
    uint32_t reached[SLOTS];
    const tree_node *nodes = (const tree_node *)forest->nodes->data;
    for (guint tree = 0; tree < forest->roots->len; tree++) {
        sets[0] = SS_MASK_FULL;
        reached[0] = g_array_index(forest->roots, uint32_t, tree);
        for (uint32_t head = 0, tail = 1; head != tail; head++) {
            ss_mask rows = sets[head % SLOTS];
            const tree_node *node = &nodes[reached[head % SLOTS]];
            if (node->children[0] == reached[head % SLOTS]) {
                for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
                    for (uint64_t word = rows.words[i]; word; word &= word - 1) {
                        margins[64 * i + (unsigned)__builtin_ctzll(word)] += node->value;
                    }
                }
                continue;
            }
            ss_mask parts[2] = {ss_mask_minus(rows, columns[node->feature]),
                                ss_mask_and(rows, columns[node->feature])};
            for (unsigned side = 0; side < 2; side++) {
                __builtin_prefetch(&nodes[node->children[side]]);
                sets[tail % SLOTS] = parts[side];
                reached[tail % SLOTS] = node->children[side];
                tail += ss_mask_any(parts[side]);
            }
        }
    }
}

float ss_probability(float margin) {
    return 1 / (1 + expf(-margin));
}
