"""Every feature through the command and Python, on inputs that grow tenfold twice."""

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
        distances, (10_000, 100_000, 1_000_000), "--distances", "precomputed_distance"
    ),
    "network": Input(network, (10_000, 100_000, 1_000_000), "", "precomputed"),
    "table": Input(
        lambda n: measurements(n, 10), (2_000, 20_000, 200_000), "--points", "euclidean"
    ),
    "embeddings": Input(
        lambda n: measurements(n, 256).astype(np.float32),
        (1_000, 10_000, 100_000),
        "--points --metric cosine",
        "cosine",
    ),
}


Calls = dict[str, tuple[str, Callable[[], object] | None]]


def calls(setup: Setup, name: str, X: Any) -> Calls:
    """Each feature that suits an input, with its command and the same in Python."""
    points, work, affinity = X.shape[0], setup.work, INPUTS[name].affinity
    tenth, weights = np.arange(0, points, 10), np.arange(points) % 3 + 1
    is_graph = sparse.issparse(X)
    files = {file: work / f"{points}-{file}" for file in ("weights.txt", "keep.txt", "tenth.npy")}
    np.savetxt(files["weights.txt"], np.c_[np.arange(points) + is_graph, weights], "%d")
    np.savetxt(files["keep.txt"], tenth[::10] + is_graph, "%d")
    np.save(files["tenth.npy"], [] if is_graph else X[tenth])

    def run(function: Callable[..., object], **options: Any) -> Callable[[], object]:
        return partial(function, X, affinity=affinity, **options)

    def cluster(words: str, label: str = "", **options: Any) -> Calls:
        command = f"cluster {words}"
        return {(label or words or "cluster"): (command, run(sparse_ap.cluster, **options))}

    def reported() -> None:
        sparse_ap.report(sparse_ap.cluster(X, affinity=affinity), work / "report.html")

    found: Calls = {
        **cluster(""),
        **cluster(f"--weights {files['weights.txt']}", "--weights", sample_weight=weights),
        **cluster(f"--keep {files['keep.txt']}", "--keep", keep=tenth[::10]),
        **cluster("--merge-to auto", n_groups="auto"),
        "--report": (f"cluster --report {work / 'report.html'}", reported),
        "sweep": ("sweep", run(sparse_ap.sweep)),
        "info": ("info", None),
    }
    within = {"kNN graph": 1, "network": 1, "table": 0.5, "embeddings": 0.99}[name]
    count = points // 4 if is_graph else 50
    found |= cluster(f"--clusters {count}", "--clusters", n_clusters=count)
    found |= cluster(f"--within {within}", "--within", within=within)
    found |= cluster(f"--within {within} --distinct", "--distinct", within=within, distinct=True)
    words = f"--within {within} --clusters 50"
    found |= cluster(words, "--within --clusters", within=within, n_clusters=50)
    if is_graph:
        found |= cluster("--paths", paths=True)
        found |= cluster("--max-size 12", "--max-size", max_size=12)
    else:
        size = points // 40
        words = f"--clusters 50 --max-size {size}"
        found |= cluster(words, "--max-size", n_clusters=50, max_size=size)
        words = f"--clusters 50 --sites {files['tenth.npy']}"
        found |= cluster(words, "--sites", n_clusters=50, sites=X[tenth])
        found |= cluster("-k 15", n_neighbors=15)
        against = partial(sparse_ap.assign, X, against=X[tenth], affinity=affinity)
        found["assign --against"] = (f"assign --against {files['tenth.npy']}", against)
    if name == "kNN graph":
        found |= cluster("--certify", certify=True) | cluster("--preset matlab", preset="matlab")
    if name != "network":
        found["kcenter"] = ("kcenter --clusters 200", run(sparse_ap.kcenter, n_clusters=200))
    return found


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
    head("input", "feature", "small", "usual", "large", "Python, small", "usual")
    for name in setup.chosen(INPUTS):
        inputs = [stored(setup, name, size) for size in INPUTS[name].sizes]
        sizes = [(calls(setup, name, X), path) for X, path in inputs]
        for feature in sizes[0][0]:
            seconds: list[object] = []
            for found, path in sizes:
                words = f"{found[feature][0]} {INPUTS[name].flags}".split()
                seconds.append(measured(PROGRAMS / "sparse-ap", *words, path)[1])
            in_python = [found[feature][1] for found, _ in sizes[:2]]
            row(
                name,
                f"`{feature}`",
                *seconds,
                *[timed(call)[1] if call else "" for call in in_python],
            )
