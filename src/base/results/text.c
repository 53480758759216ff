// masscan's -oL, and the -oG of nmap and masscan.
#include "format.h"

#include <string.h>

static bool starts_with(const char *line, const char *word) {
    return g_ascii_strncasecmp(line, word, strlen(word)) == 0;
}

static bool is_remark(const char *line) {
    return strchr("#", line[strspn(line, " \t")]);
}

static bool begins_list(const char *line) {
    return g_regex_match_simple("^\\s*(open|closed|banner)\\s+\\w+\\s+\\d+\\s+[\\da-f]*[.:]", line,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// open tcp 80 192.0.2.1 1700000000
static bool read_list_line(void *sink, char *line, GError **error) {
    if (is_remark(line)) {
        return true;
    }
    char *rest;
    const char *state = strtok_r(line, " \t", &rest);
    const char *protocol = strtok_r(NULL, " \t", &rest);
    const char *port = strtok_r(NULL, " \t", &rest);
    const char *address = strtok_r(NULL, " \t", &rest);
    if (starts_with(state, "closed") || starts_with(state, "banner")) {
        return true;
    }
    // The time shows that the address was not cut short.
    if (!is_open_state(state) || !strtok_r(NULL, " \t", &rest)) {
        return ss_fail(error, "expected masscan's 'open PROTOCOL PORT ADDRESS TIME'");
    }
    return sink_row(sink, address, port, protocol, error);
}

static bool begins_grepable(const char *line) {
    return g_regex_match_simple("^\\s*(Timestamp: \\d+\\s+)?Host: \\S+ \\(", line,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// An entry is port/state/protocol/owner/service/rpc/version/. The version may hold commas, but
// nmap writes a slash within a field as a bar.
static bool read_entries(row_sink *sink, const char *address, char *rest, GError **error) {
    enum { FIELDS = 7 };
    for (rest += strspn(rest, ",; "); g_ascii_isdigit(*rest); rest += strspn(rest, ",; ")) {
        const char *fields[FIELDS];
        for (int i = 0; i < FIELDS; i++) {
            fields[i] = strsep(&rest, "/");
        }
        if (!fields[FIELDS - 1]) {
            return ss_fail(error, "the entry for port '%.20s' is cut short", fields[0]);
        }
        if (is_open_state(fields[1]) && !sink_row(sink, address, fields[0], fields[2], error)) {
            return false;
        }
        if (!rest) { // masscan leaves out the last slash
            return true;
        }
    }
    rest += strspn(rest, " \t");
    return !*rest || g_ascii_isalpha(*rest) ||
           ss_fail(error, "'%.20s' is not a port's entry", rest);
}

static bool read_grepable_line(void *sink, char *line, GError **error) {
    if (is_remark(line)) {
        return true;
    }
    char *rest = strcasestr(line, "Host: ");
    if (!rest) {
        return ss_fail(error, "expected 'Host: ADDRESS', as in the lines before");
    }
    rest += strlen("Host: ");
    const char *address = strsep(&rest, " \t");
    // Only the field after the host's name counts: a banner may imitate a list of ports.
    strsep(&rest, ")");
    rest = rest ? g_strchug(rest) : "";
    return !starts_with(rest, "Ports:") ||
           read_entries(sink, address, rest + strlen("Ports:"), error);
}

const result_format LIST_RESULTS = {begins_list, .read_line = read_list_line};
const result_format GREPABLE_RESULTS = {begins_grepable, .read_line = read_grepable_line};
