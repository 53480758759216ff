#include "hosts.h"

#include "smartscan/base/radix_sort.h"

void hosts_init(host_list *hosts) {
    for (host_order order = 0; order < ORDER_COUNT; order++) {
        hosts->keys[order] = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    }
}

void hosts_clear(host_list *hosts) {
    for (host_order order = 0; order < ORDER_COUNT; order++) {
        g_array_unref(hosts->keys[order]);
    }
}

static void merge(GArray *sorted, const GArray *more) {
    guint old = sorted->len;
    ss_ipv6 *keys = (ss_ipv6 *)g_array_set_size(sorted, old + more->len)->data;
    for (guint left = more->len; left;) {
        ss_ipv6 last = g_array_index(more, ss_ipv6, left - 1);
        if (old && keys[old - 1] > last) {
            old--;
            keys[old + left] = keys[old];
        } else {
            left--;
            keys[old + left] = last;
        }
    }
}

void hosts_add(host_list *hosts, const GArray *addresses) {
    for (host_order order = 0; order < ORDER_COUNT; order++) {
        g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
        for (guint i = 0; i < addresses->len; i++) {
            ss_ipv6 key = key_in(order, g_array_index(addresses, ss_ipv6, i));
            g_array_append_val(keys, key);
        }
        ss_radix_sort(keys, sizeof(ss_ipv6), sizeof(ss_ipv6));
        merge(hosts->keys[order], keys);
    }
}

void hosts_remove(host_list *hosts, const ss_ranges6 *ranges) {
    for (host_order order = 0; order < ORDER_COUNT; order++) {
        ss_ipv6 *keys = (ss_ipv6 *)hosts->keys[order]->data;
        guint kept = 0;
        for (guint i = 0; i < hosts->keys[order]->len; i++) {
            ss_ipv6 host;
            if (hosts_at(hosts, order, i, keys[i], &host) && !ss_ranges6_has(ranges, host)) {
                keys[kept++] = keys[i];
            }
        }
        g_array_set_size(hosts->keys[order], kept);
    }
}

// Moves each place forward over those of the next `span` hosts that are below its key.
static inline void advance(const ss_ipv6 *sorted, size_t span, const ss_ipv6 *keys, size_t count,
                           size_t *places) {
    for (; span; span /= 2) {
        size_t step = span - span / 2;
        for (size_t i = 0; i < count; i++) {
            places[i] += step & -(size_t)(sorted[places[i] + step - 1] < keys[i]);
        }
    }
}

static size_t place_of_key(const GArray *sorted, ss_ipv6 key) {
    size_t place = 0;
    advance((const ss_ipv6 *)sorted->data, sorted->len, &key, 1, &place);
    return place;
}

size_t hosts_place(const host_list *hosts, host_order order, ss_ipv6 address) {
    return place_of_key(hosts->keys[order], key_in(order, address));
}

void hosts_places(const host_list *hosts, host_order order, const ss_ipv6 *keys, size_t count,
                  size_t *places) {
    ss_ipv6 least = keys[0], most = keys[0];
    for (size_t i = 1; i < count; i++) {
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
    }
    const GArray *sorted = hosts->keys[order];
    size_t first = place_of_key(sorted, least);
    for (size_t i = 0; i < count; i++) {
        places[i] = first;
    }
    advance((const ss_ipv6 *)sorted->data, place_of_key(sorted, most) - first, keys, count, places);
}
