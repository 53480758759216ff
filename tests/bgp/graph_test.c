#include "smartscan/bgp/graph.h"
#include "support.h"

#include <math.h>

// Checks every column of a reference table, with the tolerances that come with it.
static void assert_matches(const char *edges, const char *reference) {
    g_autoptr(ss_graph) graph = ss_graph_load(shared_path(edges), NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(shared_path(reference), &text, NULL, NULL));
    g_autofree ss_node_features *features = ss_graph_features(graph, NULL, 0, NULL);
    char *rest = text;
    g_auto(GStrv) names = g_strsplit(strsep(&rest, "\n"), ",", -1);
    uint32_t rows = 0;
    for (char *line; (line = strsep(&rest, "\n")) && *line; rows++) {
        g_auto(GStrv) cells = g_strsplit(line, ",", -1);
        const double *values =
            features[ss_graph_node(graph, (uint32_t)g_ascii_strtoull(cells[0], NULL, 10))].values;
        for (int column = 1; names[column]; column++) {
            int feature = 0;
            while (!g_str_equal(SS_GRAPH_FEATURE_NAMES[feature], names[column])) {
                feature++;
            }
            double expected = g_ascii_strtod(cells[column], NULL);
            if (!(fabs(values[feature] - expected) <=
                  expected *
                      (feature == SS_EIGENVECTOR || feature == SS_PAGERANK ? 1e-8 : 1e-10))) {
                fail_msg("%s of AS%s is %.12g, not %.12g", names[column], cells[0], values[feature],
                         expected);
            }
        }
    }
    assert_int_equal(rows, graph->node_count);
}

TEST(all_features_match_the_reference) {
    assert_matches("data/bgp/oracle/subgraph-1500.txt",
                   "data/bgp/oracle/subgraph-1500-features.csv");
}

TEST(a_whole_internet_matches_the_reference) {
    assert_matches("data/bgp/as-graphs/as-20040105.txt.xz",
                   "data/bgp/oracle/as-20040105-exact.csv");
}

TEST(an_edge_list_may_be_spelled_in_several_ways) {
    g_autoptr(ss_graph) graph = ss_graph_load(
        scratch_file("edges", "from;to\r\nAS1;AS2\r\n\r\n2|3|-1\r\n3 2 # again\r\n"), NULL);
    assert_int_equal(graph->node_count, 3);
    assert_int_equal(graph->starts[3], 4);
    g_autofree ss_node_features *middle =
        ss_graph_features(graph, &(uint32_t){ss_graph_node(graph, 2)}, 1, NULL);
    assert_true(middle->values[SS_BETWEENNESS] == 1 && middle->values[SS_NUMBER_OF_CLIQUES] == 2);
    GError *error = NULL;
    assert_null(ss_graph_load(scratch_file("edges", "1 2\n3\n"), &error));
    assert_error_has(&error, "edges:2: expected two AS numbers");
}

TEST(a_damaged_cell_is_refused_even_in_the_first_row) {
    static const char *const DAMAGED[] = {"NaN,2\n2,3\n", "about 1,2\n2,3\n", "n/a 2\n2 3\n",
                                          "3,\"64,500\"\n", "\"\",2,3\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(DAMAGED); i++) {
        GError *error = NULL;
        assert_null(ss_graph_load(scratch_file("edges", DAMAGED[i]), &error));
        assert_error_has(&error, "edges:1: expected two AS numbers, not '");
    }
    g_autoptr(ss_graph) graph = ss_graph_load(
        scratch_file("edges", "Links in 2024,\n\"from\",\"AS2\"\n\"\",\"\"\n\"1\",\"2\"\n"), NULL);
    assert_int_equal(graph->node_count, 2);
}

TEST(an_empty_graph_has_no_features) {
    g_autoptr(ss_graph) graph = ss_graph_new(NULL, 0);
    g_autofree ss_node_features *features = ss_graph_features(graph, NULL, 0, NULL);
    assert_non_null(features);
    assert_int_equal(ss_graph_node(graph, 1), UINT32_MAX);
}

RUN_TESTS(T(all_features_match_the_reference), T(a_whole_internet_matches_the_reference),
          T(an_edge_list_may_be_spelled_in_several_ways),
          T(a_damaged_cell_is_refused_even_in_the_first_row), T(an_empty_graph_has_no_features))
