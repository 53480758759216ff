#include "smartscan/base/ranges.h"

#include "smartscan/base/address.h"

ss_ranges *ss_ranges_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(ss_range));
}

void ss_ranges_add(ss_ranges *ranges, ss_range range) {
    g_array_append_val(ranges, range);
}

ss_range ss_range_of_prefix(uint32_t address, unsigned length) {
    uint32_t host_bits = (uint32_t)(UINT64_C(0xffffffff) >> length);
    return (ss_range){address & ~host_bits, address | host_bits};
}

bool ss_range_take_prefix(ss_range *range, char *text) {
    if (range->first > range->last) {
        return false;
    }
    unsigned length = 0;
    ss_range prefix;
    while (prefix = ss_range_of_prefix(range->first, length),
           prefix.first != range->first || prefix.last > range->last) {
        length++;
    }
    char *end = ss_address_format(text, prefix.first);
    *end++ = '/';
    *ss_decimal_format(end, length) = '\0';
    *range =
        prefix.last == range->last ? (ss_range){1, 0} : (ss_range){prefix.last + 1, range->last};
    return true;
}

static int by_first(const void *a, const void *b) {
    uint32_t x = ((const ss_range *)a)->first;
    uint32_t y = ((const ss_range *)b)->first;
    return (x > y) - (x < y);
}

void ss_ranges_normalize(ss_ranges *ranges) {
    g_array_sort(ranges, by_first);
    ss_range *items = (ss_range *)ranges->data;
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        if (kept && items[i].first <= (uint64_t)items[kept - 1].last + 1) {
            items[kept - 1].last = MAX(items[kept - 1].last, items[i].last);
        } else {
            items[kept++] = items[i];
        }
    }
    g_array_set_size(ranges, kept);
}

ss_ranges *ss_ranges_intersect(const ss_ranges *a, const ss_ranges *b) {
    ss_ranges *both = ss_ranges_new();
    for (guint i = 0, j = 0; i < a->len && j < b->len;) {
        ss_range x = ss_ranges_at(a, i);
        ss_range y = ss_ranges_at(b, j);
        ss_range overlap = {MAX(x.first, y.first), MIN(x.last, y.last)};
        if (overlap.first <= overlap.last) {
            ss_ranges_add(both, overlap);
        }
        i += x.last == overlap.last;
        j += y.last == overlap.last;
    }
    return both;
}

ss_ranges *ss_ranges_subtract(const ss_ranges *ranges, const ss_ranges *removed) {
    g_autoptr(ss_ranges) rest = ss_ranges_new();
    uint64_t next = 0;
    for (guint i = 0; i < removed->len; i++) {
        ss_range range = ss_ranges_at(removed, i);
        if (range.first > next) {
            ss_ranges_add(rest, (ss_range){(uint32_t)next, range.first - 1});
        }
        next = (uint64_t)range.last + 1;
    }
    if (next <= UINT32_MAX) {
        ss_ranges_add(rest, (ss_range){(uint32_t)next, UINT32_MAX});
    }
    return ss_ranges_intersect(ranges, rest);
}

uint64_t ss_ranges_count(const ss_ranges *ranges) {
    uint64_t count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        ss_range range = ss_ranges_at(ranges, i);
        count += (uint64_t)(range.last - range.first) + 1;
    }
    return count;
}
