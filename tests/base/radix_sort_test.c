#include "smartscan/base/ipv6.h"
#include "smartscan/base/radix_sort.h"
#include "smartscan/base/random.h"
#include "smartscan/base/sort.h"
#include "support.h"

// Each seed leaves another set of bytes constant, so passes are skipped in every pattern.
static uint64_t made_up(uint64_t seed, uint64_t index) {
    uint64_t varying = 0;
    for (unsigned byte = 0; byte < 8; byte++) {
        varying |= (seed >> byte & 1) * (UINT64_C(0x83) << 8 * byte);
    }
    return ss_hash(seed, index) & varying;
}

static void assert_agrees(const void *items, guint count, guint size, guint key_size,
                          GCompareFunc compare) {
    g_autoptr(GArray) ours = g_array_append_vals(g_array_new(FALSE, FALSE, size), items, count);
    g_autoptr(GArray) theirs = g_array_copy(ours);
    ss_radix_sort(ours, size, key_size);
    g_array_sort(theirs, compare);
    assert_memory_equal(ours->data, theirs->data, (size_t)count * size);
}

TEST(it_agrees_with_a_stable_comparison_sort) {
    uint64_t words[2 * 256];
    for (guint seed = 0; seed < 256; seed++) {
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            words[i] = made_up(seed, i);
        }
        assert_agrees(words, seed, 8, 4, ss_uint32_compare);
        assert_agrees(words, seed, 8, 8, ss_uint64_compare);
        assert_agrees(words, seed, 16, 16, ss_ipv6_compare);
    }
}

RUN_TESTS(T(it_agrees_with_a_stable_comparison_sort))
