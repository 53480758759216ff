// The addresses known to answer, in two orders, so that similar ones lie side by side.
#pragma once

#include "smartscan/base/ipv6.h"

typedef enum {
    BY_ADDRESS,
    BY_IDENTIFIER, // by /32, then interface identifier, then subnet
    ORDER_COUNT,
} host_order;

typedef struct {
    GArray *keys[ORDER_COUNT]; // of ss_ipv6, sorted
} host_list;

static inline ss_ipv6 key_in(host_order order, ss_ipv6 address) {
    return order == BY_ADDRESS
               ? address
               : address >> 96 << 96 | (ss_ipv6)(uint64_t)address << 32 | (uint32_t)(address >> 64);
}

void hosts_init(host_list *hosts);
void hosts_clear(host_list *hosts);
void hosts_add(host_list *hosts, const GArray *addresses);
void hosts_remove(host_list *hosts, const ss_ranges6 *ranges);

// How many hosts come before `address`.
size_t hosts_place(const host_list *hosts, host_order order, ss_ipv6 address);

// The same for at least one result of key_in. The searches run side by side, and so faster.
void hosts_places(const host_list *hosts, host_order order, const ss_ipv6 *keys, size_t count,
                  size_t *places);

// The host at `place`, if there is one and it shares the /32 of `near`.
static inline bool hosts_at(const host_list *hosts, host_order order, size_t place, ss_ipv6 near,
                            ss_ipv6 *host) {
    if (place >= hosts->keys[order]->len) {
        return false;
    }
    ss_ipv6 key = g_array_index(hosts->keys[order], ss_ipv6, place);
    *host = order == BY_ADDRESS
                ? key
                : key >> 96 << 96 | (ss_ipv6)(uint32_t)key << 64 | (uint64_t)(key >> 32);
    return key >> 96 == near >> 96;
}
