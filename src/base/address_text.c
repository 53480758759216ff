#include "smartscan/base/address_text.h"

#include "smartscan/base/ipv6.h"

#include <string.h>

const char *ss_entry_start(const char *word, char *start) {
    size_t length = strcspn(word, "/-");
    *(char *)mempcpy(start, word, MIN(length, SS_ENTRY_START_TEXT - 1)) = '\0';
    return word + length;
}

bool ss_is_ipv6(const char *word) {
    char start[SS_ENTRY_START_TEXT];
    ss_entry_start(word, start);
    return ss_ipv6_parse(start, &(ss_ipv6){0});
}

bool ss_resembles_address(const char *word) {
    size_t length = strspn(word, "0123456789.");
    const char *dot = memchr(word, '.', length);
    return g_ascii_isdigit(*word) && dot && memchr(dot + 1, '.', length - (size_t)(dot + 1 - word));
}
