#!/usr/bin/python3
"""Recomputes the parallel and sequential savings of `smartscan eval --split` with Python's xgboost.

    scripts/check_savings.py REPORT_DIR RESULTS.csv[.xz] MMDB...

It shares only the split and the port order with smartscan, and works address by address.
Needs Debian's python3-xgboost, python3-scipy and python3-maxminddb.
"""

import csv
import lzma
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import maxminddb
import numpy as np
import xgboost
from scipy import sparse

TPRS = (0.9, 0.95, 0.98, 0.99, 0.999)
FLOOR = 0.0005
TOLERANCE = 0.02


def read_rows(path: Path) -> list[list[str]]:
    with lzma.open(path, "rt") if path.suffix == ".xz" else path.open() as file:
        return list(csv.reader(file))[1:]


def tags_of(address: str, readers: list[Any]) -> frozenset[str]:
    tags = set()
    for record in (reader.get(address) or {} for reader in readers):
        for key, value in record.items():
            words = re.findall(r"[^\W_]+", str(value).lower()) if "organization" in key else [value]
            tags |= {f"{key}={word}" for word in words}
    return frozenset(tags)


def geo_matrix(tags: list[frozenset[str]], weights: Any, active: Any) -> Any:
    """One column for each tag on 0.05% of the addresses, or of the active ones."""
    by_all: dict[str, float] = defaultdict(float)
    by_active: Counter[str] = Counter()
    for own, weight, is_active in zip(tags, weights, active):
        for tag in own:
            by_all[tag] += weight
            by_active[tag] += is_active
    least = FLOOR * weights.sum(), max(1, FLOOR * active.sum())
    kept = sorted(t for t in by_all if by_all[t] >= least[0] or by_active[t] >= least[1])
    columns = {tag: i for i, tag in enumerate(kept)}
    cells = [(row, columns[tag]) for row, own in enumerate(tags) for tag in own if tag in columns]
    return sparse.csr_matrix((np.ones(len(cells)), tuple(zip(*cells))), (len(tags), len(kept)))


def with_bits(geo: Any, bits: Any) -> Any:
    return sparse.hstack([geo, sparse.csr_matrix(bits.astype(float))], format="csr")


def train(features: Any, labels: Any, weights: Any) -> Any:
    settings = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": 20,
        "eta": 0.2,
        "base_score": 0.5,
        "nthread": 1,
        "scale_pos_weight": weights[~labels].sum() / weights[labels].sum(),
    }
    return xgboost.train(settings, xgboost.DMatrix(features, labels, weight=weights), 100)


def mean_savings(geo: Any, opened: Any, weights: Any, test: Any, chained: bool) -> list[float]:
    """`opened` has one column for each port, in probing order."""
    seen = {tpr: opened[test].copy() for tpr in TPRS}
    savings = defaultdict(list)
    for port in range(opened.shape[1]):
        inputs = port if chained else 0
        features = with_bits(geo[~test], opened[~test, :inputs])
        booster = train(features, opened[~test, port], weights[~test])
        for tpr in TPRS:
            scores = booster.predict(xgboost.DMatrix(with_bits(geo[test], seen[tpr][:, :inputs])))
            ranked = np.sort(scores[opened[test, port]])[::-1]
            probed = scores >= ranked[int(np.ceil(tpr * len(ranked) - 1e-9)) - 1]
            seen[tpr][:, port] &= probed
            savings[tpr].append(1 - np.average(probed, weights=weights[test]))
    return [float(np.mean(savings[tpr])) for tpr in TPRS]


def main() -> int:
    report = Path(sys.argv[1])
    split = read_rows(report / "split.csv")
    order = [row[0] for row in read_rows(report / "figure-21.3-given-first.csv")]
    pairs = {(row[0], row[1]) for row in read_rows(Path(sys.argv[2]))}
    readers = [maxminddb.open_database(path) for path in sys.argv[3:]]
    opened = np.array([[(row[0], port) in pairs for port in order] for row in split])
    weights = np.array([float(row[2]) for row in split])
    test = np.array([row[1] == "test" for row in split])
    geo = geo_matrix([tags_of(row[0], readers) for row in split], weights, opened.any(axis=1))
    ours = {tuple(row[:3]): float(row[3] or "nan") for row in read_rows(report / "savings.csv")}
    worst = 0.0
    for method in ("parallel", "sequential"):
        for tpr, value in zip(TPRS, mean_savings(geo, opened, weights, test, method != "parallel")):
            reported = ours[method, "overall", str(tpr)]
            worst = max(worst, abs(value - reported))
            print(f"{method} at {tpr}: smartscan {reported:.2%}, Python {value:.2%}")
    print(f"largest difference: {100 * worst:.2f} points")
    return 0 if worst <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
