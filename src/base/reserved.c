#include "smartscan/base/reserved.h"

// IANA's IPv4 special-purpose registry, less the globally reachable entries, and multicast.
static const struct {
    uint32_t address;
    unsigned length;
    bool nameable; // a target wholly inside it is meant
} RESERVED[] = {
    {0x00000000, 8, false},  // "this network"
    {0x0a000000, 8, true},   // private
    {0x64400000, 10, true},  // shared
    {0x7f000000, 8, true},   // loopback
    {0xa9fe0000, 16, false}, // link-local
    {0xac100000, 12, true},  // private
    {0xc0000000, 24, false}, // protocol assignments
    {0xc0000200, 24, true},  // documentation
    {0xc0586300, 24, false}, // 6to4 relays
    {0xc0a80000, 16, true},  // private
    {0xc6120000, 15, true},  // benchmarking
    {0xc6336400, 24, true},  // documentation
    {0xcb007100, 24, true},  // documentation
    {0xe0000000, 3, false},  // multicast, future use and broadcast
};

ss_ranges *ss_ipv4_reserved(void) {
    ss_ranges *ranges = ss_ranges_new();
    for (size_t i = 0; i < G_N_ELEMENTS(RESERVED); i++) {
        ss_ranges_add(ranges, ss_range_of_prefix(RESERVED[i].address, RESERVED[i].length));
    }
    return ranges;
}

ss_ranges *ss_ipv4_reserved_unless_meant(const ss_ranges *entries) {
    g_autoptr(ss_ranges) meant = ss_ranges_new();
    for (size_t i = 0; i < G_N_ELEMENTS(RESERVED); i++) {
        ss_range reserved = ss_range_of_prefix(RESERVED[i].address, RESERVED[i].length);
        for (guint j = 0; RESERVED[i].nameable && j < entries->len; j++) {
            ss_range entry = ss_ranges_at(entries, j);
            if (entry.first >= reserved.first && entry.last <= reserved.last) {
                ss_ranges_add(meant, entry);
            }
        }
    }
    ss_ranges_normalize(meant);
    g_autoptr(ss_ranges) reserved = ss_ipv4_reserved();
    return ss_ranges_subtract(reserved, meant);
}

// All but global unicast, and IANA's special-purpose ranges within it that lead nowhere.
static const ss_range6 OUTSIDE_GLOBAL[] = {{0, SS_IPV6(0x2000000000000000, 0) - 1},
                                           {SS_IPV6(0x4000000000000000, 0), ~(ss_ipv6)0}};

static const struct {
    ss_ipv6 address;
    unsigned length;
} NAMEABLE[] = {
    {1, 128},                             // loopback
    {SS_IPV6(0x2001000200000000, 0), 48}, // benchmarking
    {SS_IPV6(0x20010db800000000, 0), 32}, // documentation
    {SS_IPV6(0x3fff000000000000, 0), 20}, // documentation
    {SS_IPV6(0xfc00000000000000, 0), 7},  // unique local
};

ss_ranges6 *ss_ipv6_reserved(const ss_ranges6 *entries, bool whole_ranges) {
    g_autoptr(ss_ranges6) reserved =
        g_array_append_vals(ss_ranges6_new(), OUTSIDE_GLOBAL, G_N_ELEMENTS(OUTSIDE_GLOBAL));
    g_autoptr(ss_ranges6) meant = ss_ranges6_new();
    for (size_t i = 0; i < G_N_ELEMENTS(NAMEABLE); i++) {
        ss_range6 range = ss_range6_of_prefix(NAMEABLE[i].address, NAMEABLE[i].length);
        ss_ranges6_add(reserved, range);
        for (guint j = 0; j < entries->len; j++) {
            ss_range6 entry = ss_ranges6_at(entries, j);
            if (entry.first >= range.first && entry.last <= range.last) {
                ss_ranges6_add(meant, whole_ranges ? range : entry);
            }
        }
    }
    ss_ranges6_normalize(reserved);
    ss_ranges6_normalize(meant);
    return ss_ranges6_subtract(reserved, meant);
}
