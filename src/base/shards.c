#include "smartscan/base/shards.h"

// With this many pieces each, shards differ in size by a sixteenth at most.
enum { PIECES_PER_SHARD = 16, LARGEST_PIECE_BITS = 16 };

static int by_load(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    uint64_t x = *(const uint64_t *)a;
    uint64_t y = *(const uint64_t *)b;
    return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

ss_ranges *ss_shard_ranges(const ss_ranges *targets, uint32_t shard, uint32_t shard_count) {
    unsigned bits =
        MIN(LARGEST_PIECE_BITS,
            g_bit_storage(ss_ranges_count(targets) / shard_count / PIECES_PER_SHARD) - 1);
    g_autofree uint64_t *loads = g_new0(uint64_t, shard_count);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    for (uint32_t i = 0; i < shard_count; i++) {
        g_sequence_append(queue, &loads[i]);
    }
    ss_ranges *own = ss_ranges_new();
    uint64_t piece = UINT64_MAX;
    for (guint i = 0; i < targets->len; i++) {
        ss_range range = ss_ranges_at(targets, i);
        for (uint64_t first = range.first; first <= range.last;) {
            if (first >> bits != piece) {
                piece = first >> bits;
                g_sequence_sort_changed(g_sequence_get_begin_iter(queue), by_load, NULL);
            }
            uint64_t *load = g_sequence_get(g_sequence_get_begin_iter(queue));
            uint64_t end = MIN((piece + 1) << bits, (uint64_t)range.last + 1);
            if (load == &loads[shard]) {
                ss_ranges_add(own, (ss_range){(uint32_t)first, (uint32_t)(end - 1)});
            }
            *load += end - first;
            first = end;
        }
    }
    ss_ranges_normalize(own);
    return own;
}
