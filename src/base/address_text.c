#include "smartscan/base/address_text.h"

#include <arpa/inet.h>
#include <glib.h>
#include <string.h>

bool ss_is_ipv6(const char *word) {
    char head[2 * INET6_ADDRSTRLEN];
    struct in6_addr address;
    g_strlcpy(head, word, MIN(sizeof head, strcspn(word, "/-") + 1));
    return inet_pton(AF_INET6, head, &address) == 1;
}

bool ss_resembles_address(const char *word) {
    size_t length = strspn(word, "0123456789.");
    const char *dot = memchr(word, '.', length);
    return g_ascii_isdigit(*word) && dot && memchr(dot + 1, '.', length - (size_t)(dot + 1 - word));
}
