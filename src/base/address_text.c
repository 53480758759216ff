#include "smartscan/base/address_text.h"

#include "smartscan/base/ipv6.h"

#include <string.h>

bool ss_is_ipv6(const char *word) {
    char head[2 * SS_IPV6_TEXT];
    ss_ipv6 address;
    g_strlcpy(head, word, MIN(sizeof head, strcspn(word, "/-") + 1));
    return ss_ipv6_parse(head, &address);
}

bool ss_resembles_address(const char *word) {
    size_t length = strspn(word, "0123456789.");
    const char *dot = memchr(word, '.', length);
    return g_ascii_isdigit(*word) && dot && memchr(dot + 1, '.', length - (size_t)(dot + 1 - word));
}
