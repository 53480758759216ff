// The pieces of a dry run's lines. Each returns the end of what it wrote, without a terminator.
// printf would be most of a dry run's time.
#pragma once

#include "smartscan/base/address.h"

#include <string.h>

static inline char *ss_put_decimal(char *out, const char *label, uint32_t value) {
    return ss_decimal_format(stpcpy(out, label), value);
}

static inline char *ss_put_checksum(char *out, uint16_t value) {
    out = stpcpy(out, " | checksum: 0X");
    for (int shift = 12; shift >= 0; shift -= 4) {
        *out++ = "0123456789ABCDEF"[value >> shift & 15];
    }
    return out;
}
