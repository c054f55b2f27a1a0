"""Clusters between a least and a greatest size."""

from collections.abc import Iterator
from functools import partial
from statistics import mean

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist

import sparse_ap
from harness import Setup, head, ours, row, timed
from location import Solver


def medoid_cost(points: np.ndarray, labels: np.ndarray) -> float:
    """For squared distances, the best medoid is the member nearest to the mean."""
    cost = 0.0
    for label in np.unique(labels):
        members = points[labels == label].astype(np.float64)
        medoid = members[((members - members.mean(0)) ** 2).sum(1).argmin()]
        cost += ((members - medoid) ** 2).sum()
    return cost


def sizes(setup: Setup) -> None:
    """Beside k-means-constrained with one start, whose clusters get their best medoids."""
    from k_means_constrained import KMeansConstrained

    head("points", "clusters", "sizes", "cost", "s", "peer's cost", "s", "speed-up")
    for name, count, least, most in [
        ("cells/cbmc-pca.npy", 138, 50, 75),
        ("text/banking-embeddings.npy", 100, 100, 160),
    ]:
        points = np.load(setup.data / name).astype(np.float32)
        solver = partial(sparse_ap.cluster, points, n_clusters=count, min_size=least, max_size=most)
        result, seconds = timed(solver, 3)
        peer = KMeansConstrained(count, size_min=least, size_max=most, n_init=1, random_state=0)
        labels, theirs = timed(partial(peer.fit_predict, points.astype(np.float64)))
        costs = -result.dpsim, seconds, medoid_cost(points, labels), theirs
        row(name, count, f"{least} to {most}", *costs, theirs / seconds)


def capacitated_medians(setup: Setup) -> Iterator[tuple[float, Solver]]:
    """Demand counts only against the capacity, so each row of costs is divided by its weight."""
    folder = setup.data / "location" / "pmedcap"
    for name, count, capacity, best in pd.read_csv(folder / "best.csv").to_numpy():
        table = pd.read_csv(folder / f"{name}.csv")
        places, demand = table[["x", "y"]].to_numpy(), table["demand"].to_numpy()
        rows, columns = np.nonzero(1 - np.eye(len(table)))
        values = -np.floor(cdist(places, places))[rows, columns] / demand[rows]
        graph = sparse.csr_array((values, (rows, columns)))
        options = {"n_clusters": count, "max_size": capacity, "sample_weight": demand}
        yield best, partial(sparse_ap.cluster, graph, affinity="precomputed", **options)


def capacities(setup: Setup) -> None:
    """The excess over the optima of the capacitated p-median problems of OR-Library."""
    head("effort", "mean", "worst", "mean s")
    for effort in (1, 2):
        runs = [
            (best, *timed(partial(solver, effort=effort)))
            for best, solver in capacitated_medians(setup)
        ]
        excess = [max(-result.dpsim / best - 1, 0) for best, result, _ in runs]
        row(effort, f"{mean(excess):.3%}", f"{max(excess):.3%}", mean(run[2] for run in runs))


def million_sizes(setup: Setup) -> None:
    """A million 8-D points in 10,000 clusters, without limits and with 80 to 120 points in each."""
    rng = np.random.default_rng(0)
    centres, shares = 8 * rng.normal(size=(200, 8)), rng.dirichlet(np.ones(200))
    cloud, groups = rng.normal(size=(1_000_000, 8)), rng.choice(200, 1_000_000, p=shares)
    uneven = centres[groups] + cloud * np.exp(0.6 * rng.normal(size=200))[groups, None]
    inputs = {"cloud": cloud, "groups": uneven}
    head("points", "limits", "cost", "s", "MB")
    for name in setup.chosen(inputs):
        np.save(path := setup.work / f"sizes-{name}.npy", inputs[name])
        for label, limits in [("none", []), ("80 to 120", ["--min-size", 80, "--max-size", 120])]:
            run = ours(setup, "cluster", path, "--points", "--clusters", 10_000, *limits)
            row(name, label, -run["dpsim"], run["wall"], run["mb"])
