// Every split of a tree is tested for a vector of rows. From the leaves up, each split chooses
// between its children's leaf numbers, so that nothing branches and nothing is gathered.
#include "trees.h"

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx512bw"))) void
add_margins_avx512(const ss_forest *forest, const ss_column *columns, float *margins) {
    enum { LANES = 64, FLOATS = 16 };
    for (guint t = 0; t < forest->roots->len; t++) {
        const full_tree *tree = &forest->full_trees[t];
        __m512 low = _mm512_loadu_ps(tree->leaves);
        __m512 high = _mm512_loadu_ps(tree->leaves + FLOATS);
        ss_column leaves;
#pragma GCC unroll 4
        for (unsigned row = 0; row < SS_COLUMN_ROWS; row += LANES) {
            __m512i leaf[2 * FULL_LEAVES];
#pragma GCC unroll 32
            for (unsigned i = 0; i < FULL_LEAVES; i++) {
                leaf[FULL_LEAVES + i] = _mm512_set1_epi8((char)i);
            }
#pragma GCC unroll 32
            for (unsigned i = FULL_LEAVES - 1; i > 0; i--) {
                __mmask64 right = _mm512_cmple_epu8_mask(
                    _mm512_set1_epi32((int)tree->limits[i]),
                    _mm512_load_si512(columns[tree->features[i]].rows + row));
                leaf[i] = _mm512_mask_blend_epi8(right, leaf[2 * i], leaf[2 * i + 1]);
            }
            _mm512_store_si512(leaves.rows + row, leaf[1]);
        }
#pragma GCC unroll 16
        for (unsigned row = 0; row < SS_COLUMN_ROWS; row += FLOATS) {
            __m512i leaf = _mm512_cvtepu8_epi32(_mm_load_si128((const void *)(leaves.rows + row)));
            _mm512_storeu_ps(margins + row, _mm512_add_ps(_mm512_loadu_ps(margins + row),
                                                          _mm512_permutex2var_ps(low, leaf, high)));
        }
    }
}

__attribute__((target("avx2"))) static inline __m256 look_up(const float *table, __m256i leaf) {
    __m256 quarters[4];
    for (unsigned i = 0; i < 4; i++) {
        quarters[i] = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + 8 * i), leaf);
    }
    __m256 odd = _mm256_castsi256_ps(_mm256_slli_epi32(leaf, 28));
    __m256 upper = _mm256_castsi256_ps(_mm256_slli_epi32(leaf, 27));
    return _mm256_blendv_ps(_mm256_blendv_ps(quarters[0], quarters[1], odd),
                            _mm256_blendv_ps(quarters[2], quarters[3], odd), upper);
}

__attribute__((target("avx2"))) void add_margins_avx2(const ss_forest *forest,
                                                      const ss_column *columns, float *margins) {
    enum { LANES = 32, FLOATS = 8 };
    for (guint t = 0; t < forest->roots->len; t++) {
        const full_tree *tree = &forest->full_trees[t];
        ss_column leaves;
        for (unsigned row = 0; row < SS_COLUMN_ROWS; row += LANES) {
            __m256i leaf[2 * FULL_LEAVES];
#pragma GCC unroll 32
            for (unsigned i = 0; i < FULL_LEAVES; i++) {
                leaf[FULL_LEAVES + i] = _mm256_set1_epi8((char)i);
            }
#pragma GCC unroll 32
            for (unsigned i = FULL_LEAVES - 1; i > 0; i--) {
                __m256i limit = _mm256_set1_epi32((int)tree->limits[i]);
                __m256i value =
                    _mm256_load_si256((const void *)(columns[tree->features[i]].rows + row));
                __m256i right = _mm256_cmpeq_epi8(_mm256_min_epu8(limit, value), limit);
                leaf[i] = _mm256_blendv_epi8(leaf[2 * i], leaf[2 * i + 1], right);
            }
            _mm256_store_si256((void *)(leaves.rows + row), leaf[1]);
        }
        for (unsigned row = 0; row < SS_COLUMN_ROWS; row += FLOATS) {
            __m256i leaf = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(leaves.rows + row)));
            _mm256_storeu_ps(margins + row, _mm256_add_ps(_mm256_loadu_ps(margins + row),
                                                          look_up(tree->leaves, leaf)));
        }
    }
}
#endif
