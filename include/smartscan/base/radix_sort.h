// A stable sort in linear time, for the arrays that run to millions.
#pragma once

#include "smartscan/base/vectorize.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

// Each element has `size` bytes, and begins with its key: an unsigned integer of `key_size`.
// Inlined, so that elements move without a call.
SS_INLINE void ss_radix_sort(GArray *array, size_t size, size_t key_size) {
    size_t bytes = array->len * size;
    g_autofree uint8_t *spare = g_malloc(bytes);
    uint8_t *from = (uint8_t *)array->data, *to = spare;
    for (size_t digit = 0; bytes && digit < key_size; digit++) {
        size_t byte = G_BYTE_ORDER == G_LITTLE_ENDIAN ? digit : key_size - 1 - digit;
        size_t places[UINT8_MAX + 1] = {0};
        for (size_t at = byte; at < bytes; at += size) {
            places[from[at]] += size;
        }
        if (places[from[byte]] == bytes) {
            continue;
        }
        for (size_t value = UINT8_MAX + 1, end = bytes; value--;) {
            places[value] = end -= places[value];
        }
        for (size_t at = 0; at < bytes; at += size) {
            size_t *place = &places[from[at + byte]];
            memcpy(to + *place, from + at, size);
            *place += size;
        }
        uint8_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (bytes && from == spare) {
        memcpy(array->data, spare, bytes);
    }
}
