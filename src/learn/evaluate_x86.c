// Every split of a tree is tested for vectors of rows. From the leaves up, each split chooses
// between its children's leaf numbers, so that nothing branches and nothing is gathered.
#include "trees.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512bw")))
#define AVX2 __attribute__((target("avx2")))
#define UNROLLED _Pragma("GCC unroll 32")

// Depth first, so that few results wait in registers. `split(i, first_leaf_of_right, left, right)`
// combines the leaf numbers below split i.
#define LEVEL1(split, i) split(i, 1, none, none)
#define SKIPPED(split, i) none
#define LEVEL2(split, last, i) split(i, 2, last(split, 2 * (i)), last(split, 2 * (i) + 1))
#define LEVEL3(split, last, i)                                                                     \
    split(i, 4, LEVEL2(split, last, 2 * (i)), LEVEL2(split, last, 2 * (i) + 1))
#define LEVEL4(split, last, i)                                                                     \
    split(i, 8, LEVEL3(split, last, 2 * (i)), LEVEL3(split, last, 2 * (i) + 1))
#define LEVEL5(split, last) split(1, 16, LEVEL4(split, last, 2), LEVEL4(split, last, 3))
// The last level holds half of the splits.
#define WHOLE_TREE(split) (tree->uses_last_level ? LEVEL5(split, LEVEL1) : LEVEL5(split, SKIPPED))
_Static_assert(SS_VECTOR_DEPTH == 5, "WHOLE_TREE has five levels");

typedef struct {
    __m512i parts[4];
} rows512;

AVX512 __attribute__((always_inline)) static inline rows512
split512(const uint8_t *values, uint32_t limit, char offset, rows512 left, rows512 right) {
    UNROLLED for (unsigned i = 0; i < 4; i++) {
        __mmask64 goes_right = _mm512_cmple_epu8_mask(_mm512_set1_epi32((int)limit),
                                                      _mm512_load_si512(values + 64 * i));
        left.parts[i] = _mm512_mask_add_epi8(left.parts[i], goes_right, right.parts[i],
                                             _mm512_set1_epi8(offset));
    }
    return left;
}

AVX512 void add_margins_avx512(const ss_forest *forest, const ss_column *columns, float *margins) {
    const rows512 none = {0};
    for (const full_tree *tree = forest->full_trees; tree < forest->full_trees + forest->roots->len;
         tree++) {
#define SPLIT(i, offset, left, right)                                                              \
    split512(columns[tree->features[i]].rows, tree->limits[i], offset, left, right)
        rows512 leaves = WHOLE_TREE(SPLIT);
#undef SPLIT
        __m512 low = _mm512_loadu_ps(tree->leaves);
        __m512 high = _mm512_loadu_ps(tree->leaves + 16);
        UNROLLED for (unsigned row = 0; row < SS_COLUMN_ROWS; row += 16) {
            __m512i leaf = _mm512_cvtepu8_epi32(
                _mm_load_si128((const void *)((const uint8_t *)&leaves + row)));
            _mm512_storeu_ps(margins + row, _mm512_add_ps(_mm512_loadu_ps(margins + row),
                                                          _mm512_permutex2var_ps(low, leaf, high)));
        }
    }
}

typedef struct {
    __m256i parts[2];
} rows256;

AVX2 __attribute__((always_inline)) static inline rows256
split256(const uint8_t *values, uint32_t limit, char offset, rows256 left, rows256 right) {
    __m256i limits = _mm256_set1_epi32((int)limit);
    UNROLLED for (unsigned i = 0; i < 2; i++) {
        __m256i lesser =
            _mm256_min_epu8(limits, _mm256_load_si256((const void *)(values + 32 * i)));
        left.parts[i] = _mm256_blendv_epi8(
            left.parts[i], _mm256_add_epi8(right.parts[i], _mm256_set1_epi8(offset)),
            _mm256_cmpeq_epi8(lesser, limits));
    }
    return left;
}

AVX2 static inline __m256 look_up(const float *table, __m256i leaf) {
    __m256 quarters[4];
    for (unsigned i = 0; i < 4; i++) {
        quarters[i] = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + 8 * i), leaf);
    }
    __m256 odd = _mm256_castsi256_ps(_mm256_slli_epi32(leaf, 28));
    __m256 upper = _mm256_castsi256_ps(_mm256_slli_epi32(leaf, 27));
    return _mm256_blendv_ps(_mm256_blendv_ps(quarters[0], quarters[1], odd),
                            _mm256_blendv_ps(quarters[2], quarters[3], odd), upper);
}

AVX2 void add_margins_avx2(const ss_forest *forest, const ss_column *columns, float *margins) {
    const rows256 none = {0};
    for (unsigned first = 0; first < SS_COLUMN_ROWS; first += sizeof none) {
        for (const full_tree *tree = forest->full_trees;
             tree < forest->full_trees + forest->roots->len; tree++) {
#define SPLIT(i, offset, left, right)                                                              \
    split256(columns[tree->features[i]].rows + first, tree->limits[i], offset, left, right)
            rows256 leaves = WHOLE_TREE(SPLIT);
#undef SPLIT
            UNROLLED for (unsigned row = 0; row < sizeof leaves; row += 8) {
                __m256i leaf = _mm256_cvtepu8_epi32(
                    _mm_loadl_epi64((const void *)((const uint8_t *)&leaves + row)));
                float *sums = margins + first + row;
                _mm256_storeu_ps(sums,
                                 _mm256_add_ps(_mm256_loadu_ps(sums), look_up(tree->leaves, leaf)));
            }
        }
    }
}
#endif
