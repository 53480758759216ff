// IPv6 addresses as 128-bit numbers, and sets of them.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 ss_ipv6;

#define SS_IPV6(high, low) ((ss_ipv6)(high) << 64 | (low))
enum { SS_IPV6_TEXT = 46 };

// To and from the 16 bytes of a packet.
ss_ipv6 ss_ipv6_load(const void *bytes);
void ss_ipv6_store(void *bytes, ss_ipv6 address);

// Takes any standard spelling, or 32 bare hex digits.
bool ss_ipv6_parse(const char *text, ss_ipv6 *address);

// Writes the terminated short form into SS_IPV6_TEXT bytes and returns its end.
char *ss_ipv6_format(char *out, ss_ipv6 address);

// For qsort, bsearch and GHashTable, on pointers to addresses.
int ss_ipv6_compare(const void *a, const void *b);
guint ss_ipv6_hash(const void *address);
gboolean ss_ipv6_equal(const void *a, const void *b);

// Sets of inclusive ranges, which work as those of ranges.h do.
typedef struct {
    ss_ipv6 first, last;
} ss_range6;

typedef GArray ss_ranges6;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_ranges6, g_array_unref)

static inline ss_range6 ss_ranges6_at(const ss_ranges6 *ranges, size_t index) {
    return g_array_index(ranges, ss_range6, index);
}

ss_range6 ss_range6_of_prefix(ss_ipv6 address, unsigned length);
unsigned ss_range6_leading_prefix(ss_range6 range); // the length of the largest at its start
ss_ranges6 *ss_ranges6_new(void);
void ss_ranges6_add(ss_ranges6 *ranges, ss_range6 range);
void ss_ranges6_normalize(ss_ranges6 *ranges);
ss_ranges6 *ss_ranges6_subtract(const ss_ranges6 *ranges, const ss_ranges6 *removed);
ss_ranges6 *ss_ranges6_intersect(const ss_ranges6 *a, const ss_ranges6 *b);
uint64_t ss_ranges6_count(const ss_ranges6 *ranges); // stops at UINT64_MAX
bool ss_ranges6_has(const ss_ranges6 *ranges, ss_ipv6 address);

// Every address of a small set, as a GArray of ss_ipv6.
GArray *ss_ranges6_members(const ss_ranges6 *ranges);
