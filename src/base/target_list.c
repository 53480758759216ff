#include "smartscan/base/target_list.h"

#include "smartscan/base/address.h"
#include "smartscan/base/address_text.h"

#include <string.h>

#define SEPARATORS " \t,;|\"'"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { ENTRY_LIMIT = 1 << 28, IPV6_ENTRY_LIMIT = 1 << 26, NAME_LIMIT = 1 << 20 };
enum { LONGEST_NAME = 254 };    // with a final dot
enum { LONGEST_HEADER = 4096 }; // the pattern takes memory for each word

static void clear_name(void *entry) {
    g_free(((ss_host_name *)entry)->name);
}

ss_target_list *ss_target_list_new(void) {
    ss_target_list *list = g_new0(ss_target_list, 1);
    list->ranges = ss_ranges_new();
    list->ranges6 = ss_ranges6_new();
    list->names = g_array_new(FALSE, FALSE, sizeof(ss_host_name));
    g_array_set_clear_func(list->names, clear_name);
    return list;
}

void ss_target_list_free(ss_target_list *list) {
    g_array_unref(list->ranges);
    g_array_unref(list->ranges6);
    g_array_unref(list->names);
    g_free(list);
}

// Pasted text brings Unicode dashes and spaces; they become ASCII ones of the same length.
static void fold_punctuation(char *line) {
    for (char *at = line; *at; at++) {
        gunichar character = *at & 0x80 ? g_utf8_get_char_validated(at, -1) : 0;
        if (!character || !g_unichar_validate(character)) {
            continue;
        }
        bool dash = g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION || character == 0x2212;
        if (dash || g_unichar_isspace(character)) {
            memset(at, ' ', (size_t)(g_utf8_next_char(at) - at));
            *at = dash ? '-' : ' ';
        }
    }
}

// Rewrites "A - B" and "A to B" as "A-B". A dash before other text stays a word of its own.
static void join_ranges(char *line) {
    char *out = line;
    for (const char *at = line; *at;) {
        if ((*at == ' ' || *at == '\t' || *at == '-') && out > line &&
            (g_ascii_isxdigit(out[-1]) || out[-1] == ':')) {
            const char *link = at + strspn(at, " \t");
            size_t length = *link == '-' ? 1 : g_ascii_strncasecmp(link, "to ", 3) == 0 ? 2 : 0;
            const char *next = link + length + strspn(link + length, " \t");
            bool joins = g_ascii_isdigit(out[-1]) && g_ascii_isdigit(*next);
            if (length && (joins || next[strspn(next, HEX_DIGITS)] == ':')) {
                *out++ = '-';
                at = next;
            }
        }
        *out++ = *at++;
    }
    *out = '\0';
}

static bool is_host_name(const char *word) {
    const char *dot = strrchr(word, '.');
    for (const char *at = word; *at; at++) {
        if (!g_ascii_isalnum(*at) && !strchr(".-_", *at)) {
            return false;
        }
    }
    return strlen(word) <= LONGEST_NAME && g_ascii_isalpha(dot && dot[1] ? dot[1] : word[0]);
}

// Every word must be known: columns such as "first,last" or "ip,mask" would change what a row says.
static bool is_header(const char *line) {
    return g_ascii_isalpha(line[strspn(line, SEPARATORS)]) && strlen(line) <= LONGEST_HEADER &&
           g_regex_match_simple(
               "^\\W*(ip|ipv4|ipv6|saddr|addr|address|cidr|network|prefix|subnet|range|"
               "host|target)(e?s)?"
               "([\\W_]+(address(es)?|ranges?|s?port|name|description|comment|"
               "note|reason|owner)s?)*"
               "\\W*$",
               line, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool fail_entry(const ss_target_list *list, const char *word, GError **error) {
    return ss_fail(
        error,
        "'%.60s' is not an address, a prefix (A/N) or a range (A-B); write four numbers "
        "without leading zeros%s",
        word, list->is_argument ? ", as in 192.0.2.1-192.0.2.20" : ", and start comments with #");
}

static bool add_entry(ss_target_list *list, const char *word, GError **error) {
    char first[SS_ENTRY_START_TEXT];
    const char *link = ss_entry_start(word, first);
    ss_range range = {0};
    bool valid = ss_address_parse(first, &range.first);
    range.last = range.first;
    if (!valid || (*link == '-' && !ss_address_parse(link + 1, &range.last))) {
        return list->skip_errors || fail_entry(list, word, error);
    }
    if (*link == '/') {
        guint64 length;
        if (!g_ascii_string_to_unsigned(link + 1, 10, 0, 32, &length, NULL)) {
            return ss_fail(error, "'%.60s' needs a prefix length from 0 to 32", word);
        }
        range = ss_range_of_prefix(range.first, (unsigned)length);
    }
    if (range.first > range.last) {
        return ss_fail(error, "the range %s is reversed", word);
    }
    if (list->ranges->len == ENTRY_LIMIT) {
        return ss_fail(error, "more than %d entries; list prefixes instead", ENTRY_LIMIT);
    }
    ss_ranges_add(list->ranges, range);
    return true;
}

// Two colons among hex digits, or 32 bare ones: meant as an address, right or wrong. A time of
// day or a MAC address in a line's free text is not.
static bool resembles_ipv6(const char *word, bool first) {
    size_t length = strspn(word, HEX_DIGITS ":.");
    const char *colon = memchr(word, ':', length);
    return colon ? ss_is_ipv6(word) || strstr(word, "::") || (first && strchr(colon + 1, ':'))
                 : strspn(word, HEX_DIGITS) == 32 && (first || !word[32]);
}

static bool add_ipv6_entry(ss_target_list *list, const char *word, GError **error) {
    char first[SS_ENTRY_START_TEXT];
    const char *link = ss_entry_start(word, first);
    ss_range6 range;
    guint64 length = 128;
    if (!ss_ipv6_parse(first, &range.first) ||
        !ss_ipv6_parse(*link == '-' ? link + 1 : first, &range.last) || range.first > range.last ||
        (*link == '/' && !g_ascii_string_to_unsigned(link + 1, 10, 0, 128, &length, NULL))) {
        return (list->skip_errors && *link != '/') ||
               ss_fail(error,
                       "'%.90s' is not an IPv6 address, a prefix (A/N) or a rising range (A-B)",
                       word);
    }
    if (list->ranges6->len == IPV6_ENTRY_LIMIT) {
        return ss_fail(error, "more than %d IPv6 entries; split the list", IPV6_ENTRY_LIMIT);
    }
    ss_ranges6_add(list->ranges6,
                   *link == '/' ? ss_range6_of_prefix(range.first, (unsigned)length) : range);
    return true;
}

static bool add_first_word(ss_target_list *list, const char *word, uint64_t line, GError **error) {
    // Only an address with a colon, or 32 bare digits, can be IPv6.
    if ((strchr(word, ':') || strlen(word) >= 32) && resembles_ipv6(word, true)) {
        return add_ipv6_entry(list, word, error);
    }
    if (is_host_name(word)) {
        if (!list->is_argument && !list->skip_errors && !strchr(word, '.') &&
            g_ascii_strcasecmp(word, "localhost") != 0) {
            return ss_fail(error,
                           "is '%.60s' a title or a host? Put # before a title or a header, start "
                           "each row with its address, and write a host's name with its domain",
                           word);
        }
        ss_host_name entry = {g_strdup(word), line};
        return g_array_append_val(list->names, entry)->len <= NAME_LIMIT ||
               ss_fail(error, "more than %d host names; list their addresses", NAME_LIMIT);
    }
    return add_entry(list, word, error);
}

static bool add_later_word(ss_target_list *list, const char *word, bool *in_text, GError **error) {
    bool is_length = word[0] == '/' && g_ascii_isdigit(word[1]);
    if (!*in_text && (is_length || g_str_has_prefix(word, "255."))) {
        return ss_fail(error, "'%.60s' stands apart from its address; write the prefix as A/N",
                       word);
    }
    bool is_ipv6 = resembles_ipv6(word, false);
    if (!is_ipv6 && !ss_resembles_address(word)) {
        *in_text = true;
        return true;
    }
    if (*in_text && !list->blocks) {
        return ss_fail(error, "is '%.60s' a target? Give it a line of its own, or put # before it",
                       word);
    }
    return is_ipv6 ? add_ipv6_entry(list, word, error) : add_entry(list, word, error);
}

bool ss_target_list_add_line(void *context, char *line, uint64_t number, GError **error) {
    ss_target_list *list = context;
    line[strcspn(line, "#")] = '\0';
    fold_punctuation(line);
    line += strspn(line, " \t");
    // masscan's comment marks. Before an address they may as well be a bullet or an empty cell.
    if (*line && strchr(";/-", *line)) {
        const char *rest = line + strspn(line, ";/-" SEPARATORS);
        return !(ss_resembles_address(rest) || resembles_ipv6(rest, false)) ||
               ss_fail(error, "is '%.60s' meant or commented out? Remove the '%c', or use #", rest,
                       *line);
    }
    if (!list->is_argument && !strpbrk(line, ".:") && is_header(line)) {
        return true;
    }
    join_ranges(line);
    bool in_text = false;
    char *rest;
    char *first = strtok_r(line, SEPARATORS, &rest);
    for (char *word = first; word; word = strtok_r(NULL, SEPARATORS, &rest)) {
        if (!(word == first ? add_first_word(list, word, number, error)
                            : add_later_word(list, word, &in_text, error))) {
            return false;
        }
    }
    return true;
}
