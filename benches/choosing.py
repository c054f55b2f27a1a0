"""Exact K and sweeps, beside FasterPAM."""

from functools import partial

import kmedoids
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import graphs
import sparse_ap
from harness import Setup, head, ours, row, timed
from point_sets import places


def medoids(setup: Setup) -> None:
    """TSPLIB instances, whose published costs round each distance down."""
    head("instance", "effort", "mean excess", "worst", "mean s")
    optima = pd.read_csv(setup.data / "points" / "pmedian-optima.csv")
    for name, known in optima.groupby(optima.columns[0]):
        distances = np.floor(cdist(places(setup.data, name), places(setup.data, name)))
        for effort in (1, 2):
            solve = partial(
                sparse_ap.cluster, distances, affinity="precomputed_distance", effort=effort
            )
            runs = [timed(partial(solve, n_clusters=count)) for count in known.iloc[:, 1]]
            excess = [-result.dpsim for result, _ in runs] / known.iloc[:, 2] - 1
            row(
                name,
                effort,
                f"{excess.mean():.3%}",
                f"{excess.max():.3%}",
                np.mean([s for _, s in runs]),
            )
    head("usa13509, K", "FasterPAM s", "ours s", "our cost against theirs")
    X = places(setup.data, "usa13509")
    matrix, making = timed(partial(cdist, X, X))
    for count in (100, 1000):
        theirs, seconds = timed(partial(kmedoids.fasterpam, matrix, count, random_state=0))
        result, own = timed(partial(sparse_ap.cluster, X, affinity="l2", n_clusters=count))
        row(count, making + seconds, own, f"{-result.dpsim / theirs.loss - 1:+.2%}")


def repeated(setup: Setup) -> None:
    """What exact K and a sweep of ten cost, in plain runs of the whole command."""
    head("graph", "plain s", "--clusters, 1.5 x as many", "5 x as many", "sweep")
    for name in setup.chosen(["knn-1m", "knn-2m", "heavy-tailed-2m"]):
        _, text = graphs.prepare(name, setup.work, setup.data)
        plain = ours(setup, "cluster", text, repeats=2)
        runs = [
            ours(setup, "cluster", text, "--clusters", int(factor * plain["clusters"]))
            for factor in (1.5, 5)
        ]
        row(
            name,
            plain["wall"],
            *(run["wall"] / plain["wall"] for run in [*runs, ours(setup, "sweep", text)]),
        )
