#include "smartscan/base/random.h"
#include "smartscan/bgp/routes.h"
#include "support.h"

#include <string.h>

enum { PEERS = 3, PREFIXES = 4, PATH_IDS = 2, ASES = 12, SEGMENTS = 3, HOPS = 3 };

typedef struct {
    bool linked[ASES + 1][ASES + 1];
} link_matrix;

typedef struct {
    uint32_t numbers[SEGMENTS][HOPS];
    ss_path_segment segments[SEGMENTS];
    ss_as_path path;
    link_matrix links;
} drawn_path;

static uint32_t draw(uint64_t *counter, uint32_t limit) {
    return (uint32_t)(ss_hash(7, ++*counter) % limit);
}

static void draw_path(uint64_t *counter, drawn_path *drawn) {
    *drawn = (drawn_path){.path = {draw(counter, SEGMENTS + 1), drawn->segments}};
    uint32_t previous = 0;
    for (uint32_t i = 0; i < drawn->path.count; i++) {
        ss_segment_kind kind = draw(counter, 3) ? SS_AS_SEQUENCE : 1 + draw(counter, 4);
        drawn->segments[i] = (ss_path_segment){kind, 1 + draw(counter, HOPS), drawn->numbers[i]};
        for (uint32_t k = 0; k < drawn->segments[i].count; k++) {
            uint32_t hop = drawn->numbers[i][k] = 1 + draw(counter, ASES);
            if (kind == SS_AS_SEQUENCE && previous && previous != hop) {
                drawn->links.linked[previous][hop] = drawn->links.linked[hop][previous] = true;
            }
            previous = kind == SS_AS_SEQUENCE ? hop : 0;
        }
    }
}

static link_matrix links_of_graph(const ss_graph *graph) {
    link_matrix links = {0};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        assert_true(graph->starts[node] < graph->starts[node + 1]);
        for (uint32_t i = graph->starts[node]; i < graph->starts[node + 1]; i++) {
            links.linked[graph->as_numbers[node]][graph->as_numbers[graph->neighbours[i]]] = true;
        }
    }
    return links;
}

static link_matrix union_of(link_matrix held[PEERS][PREFIXES * PATH_IDS]) {
    link_matrix all = {0};
    for (size_t route = 0; route < (size_t)PEERS * PREFIXES * PATH_IDS; route++) {
        const link_matrix *links = &held[route % PEERS][route / PEERS];
        for (size_t a = 0; a <= ASES; a++) {
            for (size_t b = 0; b <= ASES; b++) {
                all.linked[a][b] |= links->linked[a][b];
            }
        }
    }
    return all;
}

TEST(links_are_those_of_a_plain_table_of_routes) {
    static const ss_bgp_prefix SAME_BITS[PREFIXES] = {
        {0, 8, false}, {0, 9, false}, {0, 8, true}, {10 << 24, 8, false}};
    g_autoptr(ss_routes) routes = ss_routes_new();
    link_matrix held[PEERS][PREFIXES * PATH_IDS] = {0};
    link_matrix last = {0};
    uint64_t counter = 0;
    for (int step = 0; step < 3000; step++) {
        uint32_t peer = draw(&counter, PEERS);
        uint32_t slot = draw(&counter, PREFIXES * PATH_IDS);
        drawn_path drawn;
        draw_path(&counter, &drawn);
        ss_mrt_event event = {draw(&counter, 4),
                              .peer = {peer, 32, false},
                              .prefix = SAME_BITS[slot % PREFIXES],
                              .is_unicast = draw(&counter, 10) > 0,
                              .path_id = slot / PREFIXES * UINT32_MAX,
                              .path = draw(&counter, 10) ? &drawn.path : NULL,
                              .old_state = (uint16_t)(1 + draw(&counter, 8)),
                              .new_state = (uint16_t)(1 + draw(&counter, 8))};
        ss_routes_apply(routes, &event);
        if (event.kind != SS_MRT_STATE && event.is_unicast) {
            held[peer][slot] =
                event.kind != SS_MRT_WITHDRAW && event.path ? drawn.links : (link_matrix){0};
        } else if (event.kind == SS_MRT_STATE && event.old_state == 6 && event.new_state != 6) {
            memset(held[peer], 0, sizeof held[peer]);
        }
        link_matrix expected = union_of(held);
        assert_int_equal(ss_routes_changed(routes), memcmp(&expected, &last, sizeof last) != 0);
        if (draw(&counter, 3) == 0) {
            g_autoptr(ss_graph) graph = ss_routes_graph(routes);
            last = links_of_graph(graph);
            assert_memory_equal(&last, &expected, sizeof last);
        }
    }
}

RUN_TESTS(T(links_are_those_of_a_plain_table_of_routes))
