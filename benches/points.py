"""Points: beside scikit-learn, FasterPAM, cKDTree, faiss and RDKit."""

import gzip
from functools import partial
from itertools import product

import faiss
import kmedoids
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from rdkit import DataStructs
from rdkit.ML.Cluster import Butina
from scipy import sparse
from scipy.spatial import cKDTree
from sklearn.cluster import AffinityPropagation
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors

import graphs
import point_sets
import sparse_ap
from harness import Setup, head, lead, ours, row, timed


def all_pairs(setup: Setup) -> None:
    """Beside scikit-learn at damping 0.9, both at the median of all pairs."""
    head("points", "dimensions", "scikit-learn s", "ours s", "speed-up", "netsim")
    counts = map(int, setup.chosen(["4000"]))
    for count, dimensions in [(100, 2), *product(counts, (2, 8, 64, 384))]:
        X = point_sets.uneven(count, dimensions)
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


def shortfalls(case: point_sets.Case) -> graphs.Floats:
    """How far each pair is from being equal."""
    if case.affinity == "tanimoto":
        ones = case.X.astype(np.float32)
        shared, sizes = ones @ ones.T, ones.sum(axis=1)
        return np.asarray(1 - shared / (sizes[:, None] + sizes - shared))
    metric = {"l2": "euclidean"}.get(case.affinity, case.affinity)
    distances = pairwise_distances(case.X, metric=metric)
    return np.asarray(
        np.square(distances, out=distances) if case.affinity == "euclidean" else distances
    )


def uneven(setup: Setup) -> None:
    """Exact K, beside the best of three runs of FasterPAM, and the planted groups' medoids."""
    head("set", "points", "features", "K", "ours s", "over FasterPAM", "over planted")
    for name in setup.chosen(point_sets.CASES):
        try:
            case = point_sets.CASES[name](setup.data)
        except FileNotFoundError:
            continue
        solve = partial(sparse_ap.cluster, case.X, affinity=case.affinity, n_clusters=case.clusters)
        result, seconds = timed(solve)
        costs = shortfalls(case)
        own = costs[:, result.exemplars].min(axis=1).sum(dtype=float)
        runs = [kmedoids.fasterpam(costs, case.clusters, random_state=seed) for seed in range(3)]
        over_planted = ""
        if case.planted is not None:
            groups = [np.flatnonzero(case.planted == group) for group in range(case.clusters)]
            medoids = [group[costs[np.ix_(group, group)].sum(axis=0).argmin()] for group in groups]
            over_planted = lead(own, costs[:, medoids].min(axis=1).sum())
        theirs = min(run.loss for run in runs)
        row(name, *case.X.shape, case.clusters, seconds, lead(own, theirs), over_planted)


def growth(_: Setup) -> None:
    """Ten times the points at K = 50, and what a sweep of ten and k-center take."""
    head("metric", "features", "2,000 points s", "20,000 points s", "ratio")
    shapes = product(("euclidean", "l2", "manhattan", "cosine", "correlation"), (2, 32, 768))
    for affinity, width in [*shapes, ("tanimoto", 1024), ("hamming", 1024), ("sparse", 20_000)]:
        if width == 2 and affinity == "correlation":
            continue
        if affinity == "sparse":
            X, affinity = point_sets.documents(20_000, width), "cosine"
        else:
            X = point_sets.uneven(20_000, width).astype(np.float32)
            X = X > 9 if affinity in ("tanimoto", "hamming") else X
        solve = partial(sparse_ap.cluster, affinity=affinity, n_clusters=50)
        small, large = (timed(partial(solve, X[:count]), 2)[1] for count in (2000, 20_000))
        row(affinity, width, small, large, large / small)
    head("points", "features", "one run s", "sweep, in runs")
    uniform = np.random.default_rng(0).random((1_000_000, 2))
    for X in (uniform[:10_000], point_sets.uneven(10_000, 8), point_sets.uneven(10_000, 384)):
        run = timed(partial(sparse_ap.cluster, X), 2)[1]
        row(*X.shape, run, timed(partial(sparse_ap.sweep, X))[1] / run)
    head("points", "kcenter with a tenth as centres s")
    for count in (100_000, 1_000_000):
        row(count, timed(partial(sparse_ap.kcenter, uniform[:count], count // 10))[1])


def sparse_features(setup: Setup) -> None:
    """15 nearest neighbours by cosine beside scikit-learn, and representatives beside RDKit."""
    head("TF-IDF", "columns", "scikit-learn s", "ours s", "speed-up", "command MB")
    questions = pd.read_csv(setup.data / "text" / "banking.csv.gz").iloc[:, 0]
    for name, longest in [("words", 1), ("word pairs", 2)]:
        X = TfidfVectorizer(ngram_range=(1, longest)).fit_transform(questions)
        peer = NearestNeighbors(n_neighbors=15, metric="cosine", n_jobs=-1).fit(X)
        theirs = timed(peer.kneighbors, 2)[1]
        own = timed(partial(sparse_ap.knn, X, 15, affinity="cosine"), 3)[1]
        sparse.save_npz(setup.work / "tfidf.npz", X)
        run = ours(setup, "knn", setup.work / "tfidf.npz", "-k", 15, "--metric", "cosine")
        row(name, X.shape[1], theirs, own, theirs / own, run["mb"])

    path = setup.data / "molecules" / "nci.fps.gz"

    def butina() -> int:
        lines = gzip.decompress(path.read_bytes()).decode().splitlines()
        prints = [
            DataStructs.CreateFromFPSText(line.split()[0]) for line in lines if line[0] != "#"
        ]
        distances: list[float] = []
        for i in range(1, len(prints)):
            distances += DataStructs.BulkTanimotoSimilarity(
                prints[i], prints[:i], returnDistance=True
            )
        return len(Butina.ClusterData(distances, len(prints), 0.6, isDistData=True))

    head("Tanimoto 0.4", "s", "exemplars")
    row("RDKit's Butina", *timed(butina)[::-1])
    for options in ([], ["--distinct"]):
        run = ours(setup, "cluster", path, "--within", 0.4, *options, repeats=3)
        row(" ".join(["ours", *options]), run["wall"], run["clusters"])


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
    if not point_sets.FASHION.exists():
        return
    X = point_sets.fashion()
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
