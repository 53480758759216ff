#!/usr/bin/python3
"""Times all 14 graph features beside igraph, in CPU seconds.

    scripts/bench_graph.py [--sources N] EDGES.txt.xz...

igraph (Debian's python3-igraph) is only run here. Its four path features are timed on N sources,
300 by default, and scaled up. Its cliques are left out, so its time is a lower bound.
"""

import argparse
import lzma
import os
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import igraph

ROOT = Path(__file__).resolve().parent.parent


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def igraph_seconds(path: str, sources: int) -> float:
    with lzma.open(path, "rt") as file:
        graph = igraph.Graph.TupleList(line.split() for line in file)
    sample = random.Random(1).sample(range(graph.vcount()), min(sources, graph.vcount()))
    # This version cannot limit betweenness to some sources. Its breadth-first search is the one
    # that closeness runs, and it does more besides, so counting that twice flatters igraph.
    sampled = (
        2 * seconds(lambda: graph.closeness(sample))
        + seconds(lambda: graph.harmonic_centrality(sample))
        + seconds(lambda: graph.eccentricity(sample))
    )
    whole = (graph.transitivity_local_undirected, graph.eigenvector_centrality, graph.pagerank)
    return sampled * graph.vcount() / len(sample) + sum(seconds(work) for work in whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=300)
    parser.add_argument("graphs", nargs="+")
    arguments = parser.parse_args()
    for path in arguments.graphs:
        command = [f"{ROOT}/build/smartscan", "bgp", "features", "--all", "--graph", path]
        child = subprocess.Popen([f"{ROOT}/scripts/lab", *command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"smartscan failed on {path}")
        ours, theirs = usage.ru_utime + usage.ru_stime, igraph_seconds(path, arguments.sources)
        print(
            f"{Path(path).name}: smartscan {ours:.1f} s and {usage.ru_maxrss / 1024:.0f} MiB,"
            f" igraph at least {theirs:.0f} s: {theirs / ours:.0f} times"
        )


if __name__ == "__main__":
    main()
