#include "smartscan/base/address.h"

#include <arpa/inet.h>
#include <glib.h>

bool ss_address_parse(const char *text, uint32_t *address) {
    struct in_addr parsed;
    if (inet_pton(AF_INET, text, &parsed) != 1) {
        return false;
    }
    *address = ntohl(parsed.s_addr);
    return true;
}

char *ss_decimal_format(char *out, uint64_t value) {
    char *end = out + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) {
        end++;
    }
    for (char *digit = end; digit > out; value /= 10) {
        *--digit = (char)('0' + value % 10);
    }
    return end;
}

char *ss_address_format(char *out, uint32_t address) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        // No branch, since the lengths of a scan's addresses cannot be predicted.
        unsigned byte = address >> shift & 255;
        *out = (char)('0' + byte / 100);
        out += byte >= 100;
        *out = (char)('0' + byte / 10 % 10);
        out += byte >= 10;
        *out++ = (char)('0' + byte % 10);
        *out++ = '.';
    }
    *--out = '\0';
    return out;
}

bool ss_as_number_parse(const char *text, uint32_t *number) {
    guint64 value = 0;
    bool valid =
        text && g_ascii_string_to_unsigned(text + (g_ascii_strncasecmp(text, "AS", 2) ? 0 : 2), 10,
                                           0, UINT32_MAX, &value, NULL);
    *number = (uint32_t)value;
    return valid;
}
