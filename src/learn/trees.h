// The compiled form of a forest, shared by its compiler and its evaluators.
#pragma once

#include "smartscan/learn/forest.h"

// A leaf's children are itself.
typedef struct {
    uint32_t feature;
    uint32_t limit; // 0 to 256: values below it take children[0]
    uint32_t children[2];
    float value;
} tree_node;

enum { FULL_LEAVES = 1 << SS_VECTOR_DEPTH };

// A tree padded to full depth. The children of split i are 2i and 2i+1, and the root is 1.
typedef struct {
    uint32_t features[FULL_LEAVES];
    uint32_t limits[FULL_LEAVES]; // a byte, four times over, ready to broadcast
    float leaves[FULL_LEAVES];
    bool uses_last_level;
} full_tree;

struct ss_forest {
    GBytes *model;
    uint32_t feature_count;
    GArray *nodes;         // of tree_node
    GArray *roots;         // of uint32_t
    full_tree *full_trees; // NULL when a tree is too deep
    double *gains;
};

// Each evaluates 256 rows. The vector ones need `full_trees`, and a processor that has them.
void add_margins_portable(const ss_forest *forest, const ss_column *columns, float *margins);
void add_margins_avx2(const ss_forest *forest, const ss_column *columns, float *margins);
void add_margins_avx512(const ss_forest *forest, const ss_column *columns, float *margins);
