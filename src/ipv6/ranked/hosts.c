#include "hosts.h"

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
        g_array_sort(keys, ss_ipv6_compare);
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

size_t hosts_place(const host_list *hosts, host_order order, ss_ipv6 address, size_t guess) {
    const ss_ipv6 *keys = (const ss_ipv6 *)hosts->keys[order]->data;
    size_t count = hosts->keys[order]->len;
    ss_ipv6 key = key_in(order, address);
    if (guess && guess < count && keys[guess - 1] < key && key <= keys[guess]) {
        return guess;
    }
    size_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += (count / 2) * (keys[first + count / 2 - 1] < key);
    }
    return first + (count && keys[first] < key);
}
