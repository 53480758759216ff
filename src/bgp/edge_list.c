// Reads a graph from a text file of links.
#include "smartscan/base/address.h"
#include "smartscan/base/input.h"
#include "smartscan/bgp/graph.h"

#include <string.h>

enum { LINK_LIMIT = 1 << 25, MOST_SHOWN = 60 };

static const char SEPARATORS[] = " \t,;|";

// Cuts the next cell off `*rest`, without its quotes. NULL at the end of the line.
static const char *take_cell(char **rest) {
    char *cell = *rest + strspn(*rest, SEPARATORS);
    bool quoted = *cell == '"';
    cell += quoted;
    char *end = cell + strcspn(cell, quoted ? "\"" : SEPARATORS);
    *rest = end + (*end != '\0');
    *end = '\0';
    return quoted || *cell ? g_strstrip(cell) : NULL;
}

// A title or header has words where the numbers would be. In "NaN,2" or "about 1,2" a link is lost.
static bool is_heading(const char *line) {
    const char *separator = strpbrk(line, ",;|\t");
    g_autofree char *after = g_strdup(separator ? separator : line + strcspn(line, " "));
    char *rest = after;
    const char *second = take_cell(&rest);
    bool ends_link =
        second && g_ascii_isdigit(*second) && ss_as_number_parse(second, &(uint32_t){0});
    return g_ascii_isalpha(line[strspn(line, "\" ")]) && !ends_link;
}

static bool read_link(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    GArray *links = context;
    line[strcspn(line, "#")] = '\0';
    g_autofree char *cells = g_strdup(line);
    char *rest = cells;
    const char *first = take_cell(&rest);
    const char *second = take_cell(&rest);
    ss_as_link link;
    bool has_first = ss_as_number_parse(first, &link.a);
    if (!line[strspn(line, " \t,;|\"")] || (!has_first && !links->len && is_heading(line))) {
        return true;
    }
    if (!has_first || !ss_as_number_parse(second, &link.b)) {
        g_autofree char *beginning = g_strndup(line, MOST_SHOWN);
        g_autofree char *shown = ss_printable(beginning);
        return ss_fail(error, "expected two AS numbers, not '%s'", shown);
    }
    return g_array_append_val(links, link)->len <= LINK_LIMIT ||
           ss_fail(error, "more than %d links", LINK_LIMIT);
}

ss_graph *ss_graph_load(const char *path, GError **error) {
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(ss_as_link));
    if (!ss_read_lines(path, read_link, links, NULL, error) ||
        !(links->len || ss_fail(error, "%s has no line with two AS numbers", path))) {
        return NULL;
    }
    return ss_graph_new((const ss_as_link *)links->data, links->len);
}
