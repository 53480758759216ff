#include "smartscan/base/ranges.h"

#include "smartscan/base/address.h"
#include "smartscan/base/ipv6.h"

#include <string.h>

#define ADDRESS uint32_t
#define RANGE ss_range
#define RANGES ss_ranges
#define NAMED(suffix) ss_ranges_##suffix
#include "range_set.h"

ss_range ss_range_of_prefix(uint32_t address, unsigned length) {
    uint32_t host_bits = (uint32_t)(UINT64_C(0xffffffff) >> length);
    return (ss_range){address & ~host_bits, address | host_bits};
}

bool ss_range_take_prefix(ss_range *range, char *text) {
    if (range->first > range->last) {
        return false;
    }
    unsigned length = ss_range6_leading_prefix((ss_range6){range->first, range->last}) - 96;
    ss_range prefix = ss_range_of_prefix(range->first, length);
    char *end = ss_address_format(text, prefix.first);
    *end++ = '/';
    *ss_decimal_format(end, length) = '\0';
    *range =
        prefix.last == range->last ? (ss_range){1, 0} : (ss_range){prefix.last + 1, range->last};
    return true;
}
