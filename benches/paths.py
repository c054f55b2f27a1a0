"""Shortest paths against all pairs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_digits, make_swiss_roll

import graphs
import sparse_ap
from harness import Setup, head, ours, row


def point_sets(setup: Setup) -> Iterator[tuple[str, graphs.Floats]]:
    cancer = load_breast_cancer().data
    yield "digits, 64-D", load_digits().data
    yield "breast cancer, 30-D", (cancer - cancer.mean(axis=0)) / cancer.std(axis=0)
    yield "blobs, 4-D", graphs.blobs(4000, 4, centres=8)
    yield "cloud, 8-D", graphs.blobs(4000, 8, centres=1)
    yield "Swiss roll", make_swiss_roll(4000, random_state=0)[0]
    for name in ("pcb3038", "usa13509"):
        if (path := setup.data / "points" / f"{name}.csv").exists():
            yield name, np.asarray(pd.read_csv(path).iloc[:, -2:], float)
    if (path := setup.data / "text" / "banking-embeddings.npy").exists():
        yield "Banking77, 384-D", np.load(path)[::3].astype(float)


def paths(setup: Setup) -> None:
    """The true cost of the exemplars from a 15-NN graph, against that of ours from all pairs."""
    cases = [(metric, count) for metric in ("l2", "sqeuclidean") for count in (20, 100)]
    head("points", *(f"{metric}, K = {count}" for metric, count in cases))
    table: list[list[float]] = []
    for name, X in point_sets(setup):
        table.append([])
        for metric, count in cases:
            run = partial(sparse_ap.cluster, X, affinity=metric, n_clusters=count)
            distances = cdist(X, X[run(n_neighbors=15, paths=True).exemplars]).min(axis=1)
            table[-1].append((distances ** (1 if metric == "l2" else 2)).sum() / -run().dpsim - 1)
        row(name, *(f"{excess:+.1%}" for excess in table[-1]))
    row("median", *(f"{excess:+.1%}" for excess in np.median(table, axis=0)))


def long_paths(setup: Setup) -> None:
    """The whole command under `--paths`, from text."""
    head("graph", "options", "clusters", "s", "bytes per edge")
    for name in setup.chosen(["knn-20m"]):
        arrays, text = graphs.prepare(name, setup.work, setup.data)
        edges = sparse.load_npz(arrays).nnz
        for options in ("--clusters 100", "--clusters 10000", "-p auto"):
            run = ours(setup, "cluster", text, "--paths", "--squared", *options.split())
            row(name, f"`{options}`", run["clusters"], run["wall"], run["mb"] * 1e6 / edges)
