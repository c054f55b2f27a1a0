"""Points: all pairs beside scikit-learn, and neighbours beside cKDTree and faiss."""

import gzip
from functools import partial
from itertools import product
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree
from sklearn.cluster import AffinityPropagation

import graphs
import sparse_ap
from harness import Setup, head, lead, ours, row, timed

FASHION = Path("/usr/share/datasets/fashion-mnist")


def all_pairs(_: Setup) -> None:
    """Beside scikit-learn at damping 0.9, both at the median of all pairs."""
    head("points", "dimensions", "scikit-learn s", "ours s", "speed-up", "netsim")
    for count, dimensions in [(100, 2), *product((4000, 10_000), (2, 8, 64))]:
        X = graphs.blobs(count, dimensions, centres=30)
        fitted, own = timed(partial(sparse_ap.AffinityPropagation().fit, X), 3)
        preference = fitted.result_.preferences[0]
        damping = 0.9 if count > 100 else 0.5
        peer = AffinityPropagation(damping=damping, preference=preference, random_state=0)
        seconds = timed(partial(peer.fit, X), 1 if count > 100 else 3)[1]
        theirs = (
            preference * len(peer.cluster_centers_)
            - ((X - peer.cluster_centers_[peer.labels_]) ** 2).sum()
        )
        row(count, dimensions, seconds, own, seconds / own, lead(fitted.netsim_, theirs))


def tree_search(X: ArrayLike, k: int) -> object:
    return cKDTree(X).query(X, k + 1, workers=-1)


def million(setup: Setup) -> None:
    """All pairs of a million points, beside only finding their 30 nearest neighbours."""
    X = graphs.blobs(1_000_000, 8)
    np.save(setup.work / "million.npy", X)
    run = ours(setup, "cluster", setup.work / "million.npy", "--points")
    head("clusters", "ours s", "bytes per point", "cKDTree s")
    row(run["clusters"], run["wall"], run["mb"], timed(partial(tree_search, X, 30))[1])


def flat_search(X: ArrayLike, k: int) -> object:
    return faiss.knn(X, X, k + 1)


def neighbours(_: Setup) -> None:
    """15 nearest neighbours of every point."""
    head("points", "dimensions", "peer", "peer s", "ours s")
    for count, dimensions in [(500_000, 2), (100_000, 8), (30_000, 64), (15_000, 768)]:
        X = graphs.blobs(count, dimensions).astype(np.float32)
        name, search = (
            ("cKDTree", tree_search) if dimensions <= 8 else ("faiss, exact", flat_search)
        )
        row(
            count,
            dimensions,
            name,
            timed(partial(search, X, 15))[1],
            timed(partial(sparse_ap.knn, X, 15, exact=True))[1],
        )
    if not FASHION.exists():
        return
    images = [
        gzip.decompress((FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes())[16:]
        for part in ("train", "t10k")
    ]
    X = np.frombuffer(b"".join(images), np.uint8).reshape(-1, 784).astype(np.float32)
    sample = np.arange(0, len(X), 70)
    truth = faiss.knn(X[sample], X, 16)[1][:, 1:]

    def recall(found: graphs.Integers) -> float:
        return float(
            np.mean(
                [np.isin(true, own).mean() for true, own in zip(truth, found[sample], strict=True)]
            )
        )

    def hnsw() -> graphs.Integers:
        index = faiss.IndexHNSWFlat(784, 16)
        index.add(X)
        index.hnsw.efSearch = 18
        return np.asarray(index.search(X, 16)[1])

    head("Fashion-MNIST", "s", "recall", "its own estimate")
    (graph, estimate), seconds = timed(partial(sparse_ap.knn, X, 15))
    row("ours", seconds, recall(graph.indices.reshape(-1, 15)), estimate)
    found, seconds = timed(hnsw)
    row("faiss HNSW (M 16, efSearch 18)", seconds, recall(found), "")
