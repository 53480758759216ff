// Prefixes as text, and the origin of a path.
#include "cursor.h"
#include "smartscan/base/address.h"

bool ss_path_origin(const ss_as_path *path, uint32_t *origin) {
    if (!path->count) {
        return false;
    }
    const ss_path_segment *last = &path->segments[path->count - 1];
    // A path of confederation segments alone has not left the peer's AS.
    if (last->kind != SS_AS_SEQUENCE && (last->kind != SS_AS_SET || last->count > 1)) {
        return false;
    }
    *origin = last->numbers[last->count - 1];
    return true;
}

bool ss_bgp_prefix_parse(const char *text, ss_bgp_prefix *prefix) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    ss_bgp_prefix whole = {.is_ipv6 = strchr(text, ':') != NULL};
    uint32_t ipv4 = 0;
    if (!parts[0] || !(whole.is_ipv6 ? ss_ipv6_parse(parts[0], &whole.address)
                                     : ss_address_parse(parts[0], &ipv4))) {
        return false;
    }
    whole.address |= ipv4;
    guint64 length = address_bits(whole.is_ipv6);
    if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, length, &length, NULL)) {
        return false;
    }
    *prefix = shorten(whole, (unsigned)length);
    return true;
}

char *ss_bgp_prefix_format(char *out, const ss_bgp_prefix *prefix) {
    out = prefix->is_ipv6 ? ss_ipv6_format(out, prefix->address)
                          : ss_address_format(out, (uint32_t)prefix->address);
    *out++ = '/';
    out = ss_decimal_format(out, prefix->length);
    *out = '\0';
    return out;
}
