#include "json_mutator.h"

#include "smartscan/base/random.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t size;
} span;

static const char *const ODD_VALUES[] = {
    // clang-format off
    "null", "true", "false", "[]", "{}", "[null]", "[[]]", "\"\"", "\"x\"", "\"1\"", "0", "1", "2",
    "3", "-1", "-2", "0.5", "1.5", "-0.5", "1e-9", "1e-320", "0.9999999999999999", "1e29", "1e308",
    "1e999", "NaN", "-Infinity", "64", "256", "65535", "65536", "2147483648", "4294967295",
    "4294967296", "9223372036854775807", "-9223372036854775808", "18446744073709551615",
    // clang-format on
};

// The first value that starts after `from`.
static span value_after(const char *from, const char *end) {
    while (from < end && *from != ':' && *from != '[' && *from != ',') {
        from++;
    }
    const char *start = MIN(from + 1, end);
    const char *at = start;
    bool quoted = false;
    for (int depth = 0; at < end; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == ':' && !depth) { // that was a key
            start = at + 1;
        }
        depth += quoted ? 0 : (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth < 0 || (!depth && !quoted && *at == ',')) {
            break;
        }
    }
    return (span){start, (size_t)(at - start)};
}

size_t json_mutate(char *text, size_t size, size_t room, unsigned seed) {
    if (!memmem(text, size, "\":", 2)) {
        return 0;
    }
    const char *end = text + size;
    span old = value_after(text + ss_hash(seed, 0) % size, end);
    span other = value_after(text + ss_hash(seed, 1) % size, end);
    g_autoptr(GString) changed = g_string_new_len(text, old.start - text);
    switch (ss_hash(seed, 2) % 8) {
    case 0:
        g_string_append_len(changed, other.start, (gssize)other.size);
        break;
    case 1:
        g_string_append_c(g_string_append_len(changed, old.start, (gssize)old.size), ',');
        old.size = 0;
        break;
    case 2:
        g_string_truncate(changed, changed->len - (old.start[-1] == ','));
        break;
    default:
        g_string_append(changed, ODD_VALUES[ss_hash(seed, 3) % G_N_ELEMENTS(ODD_VALUES)]);
    }
    g_string_append_len(changed, old.start + old.size, end - old.start - (gssize)old.size);
    if (changed->len > room) {
        return 0;
    }
    memcpy(text, changed->str, changed->len);
    return changed->len;
}
