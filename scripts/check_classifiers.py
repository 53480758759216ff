#!/usr/bin/python3
"""Repeats the procedure of `smartscan bgp eval` with scikit-learn, and compares the scores.

Run it through scripts/lab. Fails when two means differ by more than the spread over seeds.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import warnings
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import chi2, f_classif
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

WARM_UP, Z_LIMIT, TIE, TINY = 12, 20, 1e-9, 1e-12
ROUNDING = 0.002
MEASURES = ["BA", "F1", "AUC", "quiet flagged"]
Samples = tuple[Any, Any]


def whole_event(x: Any) -> Any:
    least = np.maximum(1e-6 * abs(x.mean(0)), TINY)
    return ((x - x.mean(0)) / np.maximum(x.std(0), least))[WARM_UP:]


def causal(x: Any) -> Any:
    """The detector's deviations, for series without gaps and of under 144 windows."""
    past, rows, alarm = list(x[:WARM_UP]), [], False
    for row in x[WARM_UP:]:
        ordered = np.sort(past, axis=0)
        low, median, high = (ordered[int(q * (len(past) - 1) + 0.5)] for q in (0.1, 0.5, 0.9))
        counts = (np.vstack([ordered, row]) % 1 == 0).all(0)
        least = np.maximum(np.where(counts, 0.5, TINY), 1e-4 * abs(median))
        rows.append((row - median) / np.maximum((high - low) / 2.563, least))
        alarm = (abs(rows[-1]) > (3 if alarm else 6)).sum() >= min(3, len(row))
        if not alarm:
            past.append(row)
    return np.array(rows)


def ranking(relevance: Any, shared: Any = None, merit: Any = None) -> list[int]:
    order: list[int] = []
    while len(order) < len(relevance):
        value = np.nan_to_num(relevance)
        if merit and order:
            value = merit(value, shared[order].mean(0))
        value[order] = -np.inf
        order.append(int(np.argmax(value >= value.max() - TIE)))
    return order


def subsets(x: Any, y: Any) -> list[list[int]]:
    information = metrics.mutual_info_score
    distance, reach = x - x.mean(0), x.std(0) / 2
    states = ((distance >= -reach).astype(int) + (distance > reach)).T
    unit = (x - x.min(0)) / (np.ptp(x, axis=0) + TINY)
    relevance = np.array([information(state, y) for state in states])
    shared = np.array([[information(a, b) for a in states] for b in states])
    gap = x[y].mean(0) - x[~y].mean(0)
    bins = np.minimum(unit * 10, 9).astype(int).T
    orders = [
        ranking(relevance),
        ranking(relevance, shared, np.subtract),
        ranking(relevance, shared, lambda a, b: a / (b + TINY)),
        ranking(gap**2 / (x[y].var(0) + x[~y].var(0) + TINY)),
        ranking(f_classif(x, y)[0]),
        ranking(np.array([information(column, y) for column in bins])),
        ranking(chi2(unit, y)[0]),
    ]
    found = [tuple(sorted(o[:size])) for size in (2, 4, 8, 64) for o in orders]
    return [list(columns) for columns in dict.fromkeys(found)]


def grid(name: str, seed: int) -> list[Any]:
    adam = {"learning_rate_init": 0.01, "max_iter": 60, "n_iter_no_change": 60}
    grids: dict[str, list[Any]] = {
        "nb": [GaussianNB()],
        "dt": [DecisionTreeClassifier(max_depth=d, random_state=seed) for d in (2, 4, 8)],
        "rf": [RandomForestClassifier(50, max_depth=d, random_state=seed) for d in (4, 8)],
        "svm": [SVC(C=c, gamma=g) for c in (2**-4, 1, 16) for g in (2**-6, 2**-3)],
        "mlp": [MLPClassifier(n, alpha=0, random_state=seed, **adam) for n in (6, 16)],
    }
    return grids[name]


def search(models: list[Any], x: Any, y: Any) -> tuple[Any, list[int]]:
    folds = np.empty(len(y), int)
    for members in (y, ~y):
        folds[members] = 3 * np.arange(members.sum()) // members.sum()
    best = -1.0
    for columns in subsets(x, y):
        for model in models:
            f1 = 0.0
            for test in (folds == fold for fold in range(3)):
                model.fit(x[~test][:, columns], y[~test])
                f1 += metrics.f1_score(y[test], model.predict(x[test][:, columns])) / 3
            if f1 > best + TIE:
                best, winner, chosen = f1, model, columns
    return winner.fit(x[:, chosen], y), chosen


def margins(model: Any, x: Any) -> Any:
    if isinstance(model, SVC):
        return model.decision_function(x)
    if isinstance(model, GaussianNB):
        return np.diff(model.predict_joint_log_proba(x))[:, 0]
    return model.predict_proba(x)[:, 1]


def leave_one_out(models: list[Any], events: list[Samples], quiet: Any) -> Any:
    scores = []
    for left_out, (x, y) in enumerate(events):
        rest = events[:left_out] + events[left_out + 1 :]
        model, columns = search(models, *map(np.concatenate, zip(*rest)))
        alarms = model.predict(x[:, columns])
        scores.append(
            [
                metrics.balanced_accuracy_score(y, alarms),
                metrics.f1_score(y, alarms),
                metrics.roc_auc_score(y, margins(model, x[:, columns])),
                model.predict(quiet[:, columns]).mean(),
            ]
        )
    return np.mean(scores, axis=0)


def load(options: argparse.Namespace, scale: Any) -> tuple[list[Samples], Any]:
    series: dict[tuple[str, str], list[dict[str, str]]] = {}
    for path in options.tables:
        with open(path, newline="") as file:
            for row in csv.DictReader(file):
                series.setdefault((row["category"], row["event"]), []).append(row)
    first = next(iter(series.values()))[0]
    names = [name for name in first if name in options.features.split(",")]
    events, quiet = [], []
    for (category, _), rows in series.items():
        if category in (options.category, "quiet"):
            x = np.array([[float(row[name]) for name in names] for row in rows])
            z = np.clip(scale(x), -Z_LIMIT, Z_LIMIT)
            if category == "quiet":
                quiet.append(z)
            else:
                labels = [row["label"] == "1" for row in rows[WARM_UP:]]
                events.append((z, np.array(labels)))
    return events, np.concatenate(quiet)


def run_ours(options: argparse.Namespace, seed: int) -> dict[tuple[str, str], Any]:
    with tempfile.TemporaryDirectory() as folder:
        command = [options.smartscan, "bgp", "eval", "-q", f"-e{seed}", "-o", folder]
        command += ["--features", options.features, "--category", options.category]
        subprocess.run(command + options.tables, check=True, stdout=subprocess.DEVNULL)
        with open(f"{folder}/summary.csv", newline="") as file:
            return {
                (row["method"], row["z-scores"]): [float(row[m]) for m in MEASURES]
                for row in csv.DictReader(file)
            }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", help="labelled, with some quiet periods")
    parser.add_argument("--features", required=True)
    parser.add_argument("--category", required=True)
    parser.add_argument("--classifiers", default="nb,svm,dt,mlp,rf")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--smartscan", default="build/smartscan")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    runs = [run_ours(options, seed) for seed in range(options.seeds)]
    failed = False
    print("Ours / scikit-learn's (spread over seeds):", ", ".join(MEASURES))
    for name in options.classifiers.split(","):
        for scaling, scale in (("whole event", whole_event), ("causal", causal)):
            data = load(options, scale)
            seeds = range(1 if name in ("nb", "svm") else options.seeds)
            theirs = np.array([leave_one_out(grid(name, s), *data) for s in seeds])
            ours = np.array([run[name, scaling] for run in runs])
            spread = np.maximum(np.ptp(ours, axis=0), np.ptp(theirs, axis=0))
            agrees = (abs(ours.mean(0) - theirs.mean(0)) <= spread + ROUNDING).all()
            failed |= not agrees
            cells = zip(ours.mean(0), theirs.mean(0), spread)
            text = "  ".join(f"{a:.3f}/{b:.3f} ({s:.3f})" for a, b, s in cells)
            verdict = "agrees" if agrees else "DIFFERS"
            print(f"{name:4}{scaling:12}{text}  {verdict}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
