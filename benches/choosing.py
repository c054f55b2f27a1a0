"""Exact K, sweeps and merging, beside FasterPAM, Leiden and mcl."""

import random
import shutil
from functools import partial
from pathlib import Path

import igraph
import kmedoids
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_circles
from sklearn.metrics import adjusted_rand_score

import graphs
import sparse_ap
from harness import Setup, head, measured, ours, row, timed


def places(setup: Setup, name: str) -> graphs.Floats:
    return np.asarray(pd.read_csv(setup.data / "points" / f"{name}.csv").iloc[:, -2:], float)


def medoids(setup: Setup) -> None:
    """TSPLIB instances, whose published costs round each distance down."""
    head("instance", "effort", "mean excess", "worst", "mean s")
    optima = pd.read_csv(setup.data / "points" / "pmedian-optima.csv")
    for name, known in optima.groupby(optima.columns[0]):
        distances = np.floor(cdist(places(setup, name), places(setup, name)))
        for effort in (1, 3):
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
    X = places(setup, "usa13509")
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


def labelled_graphs(setup: Setup) -> dict[str, tuple[pd.DataFrame, pd.Series]]:
    """Edges of each graph, with weights if it has any, and the known labels by id."""
    digits, rings = load_digits(), make_circles(4000, noise=0.06, factor=0.5, random_state=0)
    found = {}
    for name, (X, labels) in [("rings", rings), ("digits", (digits.data, digits.target))]:
        edges = graphs.knn(X, 10).tocoo()
        found[name] = pd.DataFrame({0: edges.row, 1: edges.col, 2: edges.data}), pd.Series(labels)
    if (folder := setup.data / "graphs").exists():
        complexes = (folder / "CYC2008.txt").read_text().splitlines()
        members = pd.Series(
            {protein: label for label, line in enumerate(complexes) for protein in line.split()}
        )
        found["Collins"] = pd.read_csv(folder / "collins2007.txt", sep=r"\s+", header=None), members
        types = pd.read_csv(folder / "facebook_target.csv", index_col="id").page_type
        found["Facebook"] = (
            pd.read_csv(folder / "facebook_edges.csv", skiprows=1, header=None),
            types,
        )
    return found


def mcl_groups(edges: pd.DataFrame, path: Path) -> pd.Series:
    edges.to_csv(path, sep="\t", header=False, index=False)
    lines = measured("mcl", path, "--abc", "-o", "-")[0].splitlines()
    return pd.Series({name: group for group, line in enumerate(lines) for name in line.split()})


def merging(setup: Setup) -> None:
    """The adjusted Rand index on the labelled points, with the number of groups in brackets."""
    head("graph", "our clusters", "--merge-to", "Leiden", "mcl")
    path = setup.work / "labelled.tsv"
    for name, (edges, labels) in labelled_graphs(setup).items():
        labels = labels.rename(str)
        labels = labels[labels.index.isin(np.ravel(edges[[0, 1]].astype(str)))]
        edges.to_csv(path, sep="\t", header=False, index=False)
        ours(setup, "cluster", path, "--merge-to", labels.nunique())
        table = pd.read_csv(setup.work / "out.tsv", sep="\t", dtype={"point": str}).set_index(
            "point"
        )
        # The peers need positive weights, so they get the kNN graphs without any.
        edges = edges if name == "Collins" else edges[[0, 1]]
        network = igraph.Graph.TupleList(edges.itertuples(index=False), weights=name == "Collins")
        random.seed(0)
        leiden = network.community_leiden(
            "modularity", network.es["weight"] if name == "Collins" else None
        )
        results = [
            table.cluster,
            table.group,
            pd.Series(leiden.membership, map(str, network.vs["name"])),
        ]
        results += [mcl_groups(edges, path)] if shutil.which("mcl") else []
        scores = [
            adjusted_rand_score(labels, groups.reindex(labels.index, fill_value=-1))
            for groups in results
        ]
        row(
            name,
            *(
                f"{score:.2f} ({groups.nunique()})"
                for score, groups in zip(scores, results, strict=True)
            ),
        )
