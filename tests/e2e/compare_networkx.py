"""Compares `smartscan bgp features --graph` with networkx on seeded random graphs."""

import csv
import random
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import networkx as nx


def graphs() -> Iterator[Any]:
    yield nx.path_graph(2)
    yield nx.star_graph(5)
    yield nx.complete_bipartite_graph(3, 4)
    yield nx.gnp_random_graph(90, 0.85, 1).subgraph(range(30))
    yield nx.complete_graph(70)
    for seed in range(24):
        draw = random.Random(seed)
        size = draw.randint(5, 70)
        graph = nx.gnp_random_graph(size, draw.choice([0.8, 2, 6]) / size, seed)
        # Twins and leaves, which the fast code merges away.
        for extra in range(size, size + draw.randint(0, 25)):
            node = draw.randrange(extra)
            graph.add_node(extra)
            graph.add_edges_from((extra, n) for n in draw.choice([[node], list(graph[node])]))
        yield graph


def expected(graph: Any) -> dict[str, Any]:
    cliques = list(nx.find_cliques(graph))
    return {
        "degree_centrality": nx.degree_centrality(graph),
        "betweenness": nx.betweenness_centrality(graph),
        "load": nx.load_centrality(graph),
        "closeness": nx.closeness_centrality(graph),
        "harmonic": nx.harmonic_centrality(graph),
        "eigenvector": nx.eigenvector_centrality(graph, max_iter=100000, tol=1e-15),
        "pagerank": nx.pagerank(graph, max_iter=10000, tol=1e-15),
        "number_of_cliques": {n: sum(n in c for c in cliques) for n in graph},
        "node_clique_number": {n: max(len(c) for c in cliques if n in c) for n in graph},
        "clustering": nx.clustering(graph),
        "triangles": nx.triangles(graph),
        "square_clustering": nx.square_clustering(graph),
        "average_neighbor_degree": nx.average_neighbor_degree(graph),
        "eccentricity": {n: max(nx.shortest_path_length(graph, n).values()) for n in graph},
    }


def main() -> None:
    for number, graph in enumerate(graphs()):
        # A link to itself only adds the node.
        edges = "".join(f"{a} {b}\n" for a, b in [*graph.edges, *((n, n) for n in graph)])
        command = [sys.argv[1], "bgp", "features", "--graph", "-", "--all"]
        output = subprocess.run(command, input=edges, capture_output=True, text=True, check=True)
        rows = list(csv.DictReader(output.stdout.splitlines()))
        assert len(rows) == len(graph)
        for name, values in expected(graph).items():
            for row in rows:
                ours, theirs = float(row[name]), values[int(row["asn"])]
                assert abs(ours - theirs) <= 1e-8 * theirs + 1e-10, (number, name, row, theirs)


main()
