// Sets of IPv4 addresses: GArrays of inclusive ranges.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t first, last;
} ss_range;

typedef GArray ss_ranges;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_ranges, g_array_unref)

static inline ss_range ss_ranges_at(const ss_ranges *ranges, size_t index) {
    return g_array_index(ranges, ss_range, index);
}

ss_ranges *ss_ranges_new(void);
void ss_ranges_add(ss_ranges *ranges, ss_range range);

// The prefix of `length` bits that holds `address`.
ss_range ss_range_of_prefix(uint32_t address, unsigned length);

// Writes the largest prefix at the start of the range as A/N, and removes it. False once the
// range is used up.
enum { SS_PREFIX_TEXT = 20 };
bool ss_range_take_prefix(ss_range *range, char *text);

// Sorts and merges. The functions below need sets in this form, and return new ones in it.
void ss_ranges_normalize(ss_ranges *ranges);

ss_ranges *ss_ranges_subtract(const ss_ranges *ranges, const ss_ranges *removed);
ss_ranges *ss_ranges_intersect(const ss_ranges *a, const ss_ranges *b);
uint64_t ss_ranges_count(const ss_ranges *ranges);
bool ss_ranges_has(const ss_ranges *ranges, uint32_t address);
