// The set operations, for one address family. The including file defines ADDRESS, RANGE and RANGES,
// the types, and NAMED(suffix), which makes a function's name.
#include "smartscan/base/radix_sort.h"

RANGES *NAMED(new)(void) {
    return g_array_new(FALSE, FALSE, sizeof(RANGE));
}

void NAMED(add)(RANGES *ranges, RANGE range) {
    g_array_append_val(ranges, range);
}

void NAMED(normalize)(RANGES *ranges) {
    ss_radix_sort(ranges, sizeof(RANGE), sizeof(ADDRESS));
    RANGE *items = (RANGE *)ranges->data;
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        if (kept && (items[i].first <= items[kept - 1].last ||
                     items[i].first - 1 == items[kept - 1].last)) {
            items[kept - 1].last = MAX(items[kept - 1].last, items[i].last);
        } else {
            items[kept++] = items[i];
        }
    }
    g_array_set_size(ranges, kept);
}

RANGES *NAMED(intersect)(const RANGES *a, const RANGES *b) {
    RANGES *both = NAMED(new)();
    for (guint i = 0, j = 0; i < a->len && j < b->len;) {
        RANGE x = NAMED(at)(a, i);
        RANGE y = NAMED(at)(b, j);
        RANGE overlap = {MAX(x.first, y.first), MIN(x.last, y.last)};
        if (overlap.first <= overlap.last) {
            NAMED(add)(both, overlap);
        }
        i += x.last == overlap.last;
        j += y.last == overlap.last;
    }
    return both;
}

RANGES *NAMED(subtract)(const RANGES *ranges, const RANGES *removed) {
    g_autoptr(GArray) rest = NAMED(new)();
    ADDRESS next = 0;
    for (guint i = 0; i < removed->len; i++) {
        RANGE range = NAMED(at)(removed, i);
        if (range.first > next) {
            NAMED(add)(rest, (RANGE){next, range.first - 1});
        }
        next = range.last + 1;
    }
    // After a range that ends at the last address, `next` has wrapped round to 0.
    if (next || !removed->len) {
        NAMED(add)(rest, (RANGE){next, ~(ADDRESS)0});
    }
    return NAMED(intersect)(ranges, rest);
}

uint64_t NAMED(count)(const RANGES *ranges) {
    uint64_t count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        RANGE range = NAMED(at)(ranges, i);
        if (__builtin_add_overflow(count, range.last - range.first, &count) ||
            __builtin_add_overflow(count, 1, &count)) {
            return UINT64_MAX;
        }
    }
    return count;
}

bool NAMED(has)(const RANGES *ranges, ADDRESS address) {
    size_t index = 0;
    for (size_t count = ranges->len; count > 1; count -= count / 2) {
        index += NAMED(at)(ranges, index + count / 2).first <= address ? count / 2 : 0;
    }
    return ranges->len && NAMED(at)(ranges, index).first <= address &&
           address <= NAMED(at)(ranges, index).last;
}
