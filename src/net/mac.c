#include "mac.h"

#include <glib.h>

// Not ether_aton, which overlooks text after the last group.
bool ss_mac_parse(const char *text, ss_mac *mac) {
    for (size_t i = 0; i < sizeof mac->bytes; i++) {
        if (!g_ascii_isxdigit(*text)) {
            return false;
        }
        int value = g_ascii_xdigit_value(*text++);
        if (g_ascii_isxdigit(*text)) {
            value = value * 16 + g_ascii_xdigit_value(*text++);
        }
        mac->bytes[i] = (uint8_t)value;
        if (*text++ != (i + 1 < sizeof mac->bytes ? ':' : '\0')) {
            return false;
        }
    }
    return true;
}

void ss_mac_format(char *out, ss_mac mac) {
    g_snprintf(out, SS_MAC_TEXT, "%02x:%02x:%02x:%02x:%02x:%02x", mac.bytes[0], mac.bytes[1],
               mac.bytes[2], mac.bytes[3], mac.bytes[4], mac.bytes[5]);
}
