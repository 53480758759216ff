#include "smartscan/base/ipv6.h"

#include "smartscan/base/random.h"

#include <arpa/inet.h>
#include <sodium.h>
#include <string.h>

#define ADDRESS ss_ipv6
#define RANGE ss_range6
#define RANGES ss_ranges6
#define NAMED(suffix) ss_ranges6_##suffix
#include "range_set.h"

ss_ipv6 ss_ipv6_load(const void *bytes) {
    uint64_t halves[2];
    memcpy(halves, bytes, sizeof halves);
    return SS_IPV6(GUINT64_FROM_BE(halves[0]), GUINT64_FROM_BE(halves[1]));
}

void ss_ipv6_store(void *bytes, ss_ipv6 address) {
    uint64_t halves[2] = {GUINT64_TO_BE((uint64_t)(address >> 64)),
                          GUINT64_TO_BE((uint64_t)address)};
    memcpy(bytes, halves, sizeof halves);
}

bool ss_ipv6_parse(const char *text, ss_ipv6 *address) {
    uint8_t bytes[16];
    bool valid =
        inet_pton(AF_INET6, text, bytes) == 1 ||
        (strlen(text) == 2 * sizeof bytes &&
         sodium_hex2bin(bytes, sizeof bytes, text, 2 * sizeof bytes, NULL, NULL, NULL) == 0);
    if (valid) {
        *address = ss_ipv6_load(bytes);
    }
    return valid;
}

char *ss_ipv6_format(char *out, ss_ipv6 address) {
    uint8_t bytes[16];
    ss_ipv6_store(bytes, address);
    return out + strlen(inet_ntop(AF_INET6, bytes, out, SS_IPV6_TEXT));
}

int ss_ipv6_compare(const void *a, const void *b) {
    // GLib's sort keeps its spare copies with less than 16-byte alignment.
    ss_ipv6 x;
    ss_ipv6 y;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    return (x > y) - (x < y);
}

guint ss_ipv6_hash(const void *address) {
    ss_ipv6 value = *(const ss_ipv6 *)address;
    return (guint)ss_hash(ss_mix((uint64_t)(value >> 64)), (uint64_t)value);
}

gboolean ss_ipv6_equal(const void *a, const void *b) {
    return *(const ss_ipv6 *)a == *(const ss_ipv6 *)b;
}

ss_range6 ss_range6_of_prefix(ss_ipv6 address, unsigned length) {
    ss_ipv6 host_bits = length < 128 ? ~(ss_ipv6)0 >> length : 0;
    return (ss_range6){address & ~host_bits, address | host_bits};
}

unsigned ss_range6_leading_prefix(ss_range6 range) {
    unsigned length = 128;
    for (ss_ipv6 host_bits = 1;
         length && !(range.first & host_bits) && (range.first | host_bits) <= range.last;
         length--) {
        host_bits = host_bits << 1 | 1;
    }
    return length;
}

GArray *ss_ranges6_members(const ss_ranges6 *ranges) {
    GArray *members =
        g_array_sized_new(FALSE, FALSE, sizeof(ss_ipv6), (guint)ss_ranges6_count(ranges));
    for (guint i = 0; i < ranges->len; i++) {
        ss_range6 range = ss_ranges6_at(ranges, i);
        do {
            g_array_append_val(members, range.first);
        } while (range.first++ != range.last);
    }
    return members;
}
