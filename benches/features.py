"""Every feature through the command and Python, on small, usual and ten times larger inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import graphs
import point_sets
import sparse_ap
from harness import PROGRAMS, Setup, head, measured, row, timed


def measurements(points: int, dimensions: int) -> graphs.Floats:
    """Groups of uneven sizes and widths, each of which is flat in most directions."""
    rng = np.random.default_rng(points + dimensions)
    labels = rng.permutation(np.repeat(np.arange(80), point_sets.zipf(points, 80)))
    X: graphs.Floats = rng.normal(0, 2, (80, dimensions))[labels]
    X += 0.1 * rng.normal(size=X.shape)
    for label in range(80):
        members = np.flatnonzero(labels == label)
        axes = rng.lognormal(-1, 0.4) * rng.normal(size=(5, dimensions))
        X[members] += rng.standard_t(5, (len(members), 5)) @ axes
    return X


def distances(points: int) -> sparse.csr_array:
    return -sparse_ap.knn(measurements(points, 10), 15, affinity="l2")[0]


def network(points: int) -> sparse.csr_array:
    """Unweighted communities of uneven sizes and degrees, with a fifth of the edges across."""
    rng = np.random.default_rng(points)
    sizes = 10 + (30 * rng.pareto(1.5, points)).clip(max=points / 20).astype(int)
    starts, home = np.r_[0, sizes.cumsum()], np.repeat(np.arange(points), sizes)[:points]
    first = rng.integers(points, size=8 * points)
    kin = starts[home[first]] + sizes[home[first]] * rng.random(len(first)) ** 2
    second = np.where(rng.random(len(first)) < 0.8, kin, points * rng.random(len(first)) ** 2)
    shuffled = rng.permutation(points)
    ends = shuffled[first], shuffled[second.astype(int).clip(max=points - 1)]
    return graphs.undirected(points, ends, np.ones(len(first)))


@dataclass(frozen=True)
class Input:
    make: Callable[[int], Any]
    sizes: tuple[int, int, int]
    flags: str
    affinity: str


INPUTS = {
    "kNN graph": Input(
        distances, (1_000, 100_000, 1_000_000), "--distances", "precomputed_distance"
    ),
    "network": Input(network, (1_000, 100_000, 1_000_000), "", "precomputed"),
    "table": Input(lambda n: measurements(n, 10), (300, 20_000, 200_000), "--points", "euclidean"),
    "embeddings": Input(
        lambda n: measurements(n, 256).astype(np.float32),
        (300, 10_000, 100_000),
        "--points --metric cosine",
        "cosine",
    ),
}


def clustered(**options: Any) -> Callable[..., object]:
    return partial(sparse_ap.cluster, **options)


def reported(X: Any, affinity: str) -> None:
    sparse_ap.report(sparse_ap.cluster(X, affinity=affinity), "/dev/null")


# The inputs, the command, and the same in Python.
FEATURES: list[tuple[list[str], str, Callable[..., object] | None]] = [
    ([*INPUTS], "cluster", clustered()),
    (["kNN graph"], "cluster --preset matlab", clustered(preset="matlab")),
    (["kNN graph"], "cluster --certify", clustered(certify=True)),
    (["table", "embeddings"], "cluster --clusters 50", clustered(n_clusters=50)),
    (["kNN graph", "network"], "cluster --paths", clustered(paths=True)),
    (["kNN graph"], "cluster --within 1", clustered(within=1)),
    (["kNN graph"], "cluster --within 1 --distinct", clustered(within=1, distinct=True)),
    (["table"], "cluster --within 0.5", clustered(within=0.5)),
    (["embeddings"], "cluster --within 0.99", clustered(within=0.99)),
    ([*INPUTS], "cluster --merge-to auto", clustered(n_groups="auto")),
    ([*INPUTS], "cluster --report /dev/null", reported),
    (["table", "embeddings"], "cluster -k 15", clustered(n_neighbors=15)),
    ([*INPUTS], "sweep", sparse_ap.sweep),
    (["kNN graph", "table"], "kcenter --clusters 200", partial(sparse_ap.kcenter, n_clusters=200)),
    ([*INPUTS], "info", None),
]


def stored(setup: Setup, name: str, points: int) -> tuple[Any, Path]:
    """An input in memory, and the file that a user would have of it."""
    stem = setup.work / f"{name.replace(' ', '-')}-{points}"
    arrays, features, text = (stem.with_suffix(suffix) for suffix in (".npz", ".npy", ".txt"))
    if not (arrays.exists() or features.exists()):
        X = INPUTS[name].make(points)
        if sparse.issparse(X):
            X.data = X.data.round(6)
            graphs.write_triples(sparse.triu(X) if name == "network" else X, text)
            sparse.save_npz(arrays, X, compressed=False)
        else:
            np.save(features, X)
    return (sparse.load_npz(arrays), text) if arrays.exists() else (np.load(features), features)


def features(setup: Setup) -> None:
    """Seconds from file to file at each size, and in Python from memory at the first two."""
    head("input", "command", "small", "usual", "large", "Python, small", "usual")
    for name in setup.chosen(INPUTS):
        given = INPUTS[name]
        inputs = [
            (*stored(setup, name, size), runs)
            for size, runs in zip(given.sizes, (3, 1, 1), strict=True)
        ]
        for words, call in [(words, call) for names, words, call in FEATURES if name in names]:
            line = [PROGRAMS / "sparse-ap", *words.split(), *given.flags.split()]
            seconds = [measured(*line, path, repeats=runs)[1] for _, path, runs in inputs]
            in_python = [
                timed(partial(call, X, affinity=given.affinity), runs)[1] if call else ""
                for X, _, runs in inputs[:2]
            ]
            row(name, f"`{words.removesuffix(' /dev/null')}`", *seconds, *in_python)
