#include "smartscan/bgp/graph.h"

#include "smartscan/base/address.h"
#include "smartscan/base/input.h"
#include "smartscan/base/sort.h"

#include <stdlib.h>
#include <string.h>

enum { LINK_LIMIT = 1 << 25 };

uint32_t ss_graph_node(const ss_graph *graph, uint32_t as_number) {
    const uint32_t *found = bsearch(&as_number, graph->as_numbers, graph->node_count,
                                    sizeof as_number, ss_uint32_compare);
    return found ? (uint32_t)(found - graph->as_numbers) : UINT32_MAX;
}

ss_graph *ss_graph_new(const ss_as_link *links, size_t count) {
    g_autofree uint64_t *arcs = g_new(uint64_t, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        arcs[2 * i] = (uint64_t)links[i].a << 32 | links[i].b;
        arcs[2 * i + 1] = (uint64_t)links[i].b << 32 | links[i].a;
    }
    qsort(arcs, 2 * count, sizeof *arcs, ss_uint64_compare);
    ss_graph *graph = g_new(ss_graph, 1);
    *graph = (ss_graph){0, g_new(uint32_t, 2 * count + 1), g_new(uint32_t, 2 * count + 1),
                        g_new(uint32_t, 2 * count + 1)};
    uint32_t arc_count = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t from = (uint32_t)(arcs[i] >> 32);
        if (!i || from != arcs[i - 1] >> 32) {
            graph->starts[graph->node_count] = arc_count;
            graph->as_numbers[graph->node_count++] = from;
        }
        if ((uint32_t)arcs[i] != from && (!i || arcs[i] != arcs[i - 1])) {
            graph->neighbours[arc_count++] = (uint32_t)arcs[i];
        }
    }
    graph->starts[graph->node_count] = arc_count;
    for (uint32_t i = 0; i < arc_count; i++) {
        graph->neighbours[i] = ss_graph_node(graph, graph->neighbours[i]);
    }
    return graph;
}

void ss_graph_free(ss_graph *graph) {
    g_free(graph->as_numbers);
    g_free(graph->starts);
    g_free(graph->neighbours);
    g_free(graph);
}

static bool read_link(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    static const char SEPARATORS[] = " \t,;|\"";
    GArray *links = context;
    line[strcspn(line, "#")] = '\0';
    char *rest;
    const char *first = strtok_r(line, SEPARATORS, &rest);
    ss_as_link link;
    bool has_first = ss_as_number_parse(first, &link.a);
    if (!first || (!has_first && !links->len && g_ascii_isalpha(*first))) {
        return true; // an empty line, a title or a header
    }
    if (!has_first || !ss_as_number_parse(strtok_r(NULL, SEPARATORS, &rest), &link.b)) {
        return ss_fail(error, "expected two AS numbers");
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
