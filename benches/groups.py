"""Groups against known labels and beside Leiden, and their speed beside the fastest peers."""

import random
import shutil
from functools import partial
from pathlib import Path
from statistics import fmean

import cluster_libreville
import igraph
import networkit
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphs
import sparse_ap
from graphs import Integers
from harness import Setup, head, measured, ours, row, timed

SEEDS = range(3)
# A group below such a share of the mean size does not count towards Leiden's K: a network's small
# components alone often outnumber its labels. No one share suits all graphs, so it gets the better.
CRUMBS = (1 / 20, 1 / 10)


def groups_of(setup: Setup, *words: object) -> pd.Series:
    """Each point's group, by its id."""
    ours(setup, "cluster", *words)
    table = pd.read_csv(setup.work / "out.tsv", sep="\t", dtype={"point": str})
    return table.set_index("point").group


def groups_in_order(setup: Setup, path: Path, count: int | str) -> Integers:
    """Each point's group, where the ids count from 0."""
    return np.asarray(groups_of(setup, path, "--merge-to", count).rename(int).sort_index())


def links_of(path: Path) -> sparse.csr_array:
    """A graph as the peers take it. Negated distances become counts: 2 for a mutual pair."""
    if path.suffix != ".npz":
        ends = np.loadtxt(path, dtype=np.int64).T
        return graphs.undirected(ends.max() + 1, (ends[0], ends[1]), np.ones(ends.shape[1]))
    graph = sparse.csr_array(sparse.load_npz(path), dtype=float)
    if graph.min() >= 0:
        return graph.maximum(graph.T)
    graph.data[:] = 1
    return graph + graph.T


class Leiden:
    """igraph's Leiden on modularity, run to convergence."""

    def __init__(self, links: sparse.csr_array) -> None:
        pairs = sparse.triu(links).tocoo()
        self.graph = igraph.Graph(links.shape[0], np.c_[pairs.row, pairs.col])
        self.weights = pairs.data.tolist()

    def modularity(self, groups: Integers) -> float:
        return float(self.graph.modularity(groups.tolist(), self.weights))

    def groups(self, seed: int, resolution: float = 1.0) -> Integers:
        random.seed(seed)
        found = self.graph.community_leiden("modularity", self.weights, resolution, n_iterations=-1)
        return np.array(found.membership)

    def tuned(self, seed: int, count: int, crumb: float = CRUMBS[0]) -> Integers:
        """The groups nearest to `count` in number, by bisecting the resolution's logarithm."""
        low, high, tries = -4.0, 4.0, []
        for _ in range(14):
            middle = (low + high) / 2
            groups = self.groups(seed, 10**middle)
            shares = np.bincount(groups) * count / len(groups)
            # At a high resolution all groups become crumbs, which must not pass for too few.
            excess = ((shares >= crumb).sum() if shares.max() >= 0.5 else len(shares)) - count
            tries.append((abs(excess), groups))
            if excess == 0:
                break
            low, high = (low, middle) if excess > 0 else (middle, high)
        return min(tries, key=lambda attempt: attempt[0])[1]


def scores(setup: Setup, path: Path, labels: Integers) -> dict[str, float]:
    """Our adjusted Rand index and Leiden's, without K and given K. A negative label is unknown."""

    def index(*results: Integers) -> float:
        return fmean(adjusted_rand_score(labels[known], found[known]) for found in results)

    known = labels >= 0
    count = len(set(labels[known]))
    leiden = Leiden(links_of(path))
    auto, theirs = groups_in_order(setup, path, "auto"), [leiden.groups(seed) for seed in SEEDS]
    their_modularity = np.mean([leiden.modularity(groups) for groups in theirs])
    return {
        "auto": index(auto),
        "Leiden": index(*theirs),
        "share of its modularity": leiden.modularity(auto) / their_modularity,
        "given K": index(groups_in_order(setup, path, count)),
        "Leiden tuned to K": max(
            index(*(leiden.tuned(seed, count, crumb) for seed in SEEDS)) for crumb in CRUMBS
        ),
    }


def compare(setup: Setup, folder: Path) -> None:
    """A table of `scores` for each `NAME.labels` and its `NAME.npz` or `NAME.edges`, or `.gz`."""
    files = {path.name.removesuffix(".gz"): path for path in sorted(folder.iterdir())}
    names = [name.removesuffix(".labels") for name in files if name.endswith(".labels")]
    rows = {}
    for name in sorted(set(names) & set(setup.chosen(names))):
        path = files.get(f"{name}.npz") or files[f"{name}.edges"]
        rows[name] = scores(setup, path, np.loadtxt(files[f"{name}.labels"], dtype=np.int64))
    table = pd.DataFrame.from_dict(rows, orient="index")
    parts = {"mean": table}
    if "peers.csv" in files:
        stored = pd.read_csv(files["peers.csv"], index_col="set")
        table["Paris at K"] = stored.paris_at_k.reindex(table.index)
        parts |= {f"mean of {kind}": part for kind, part in table.groupby(stored.kind)}
    head(folder.name, *table.columns)
    for name, figures in [*table.iterrows(), *((k, part.mean()) for k, part in parts.items())]:
        row(name, *(f"{figure:.3f}" for figure in figures))


def networks(setup: Setup) -> None:
    """The adjusted Rand index and modularity on real networks."""
    compare(setup, setup.data / "networks")


def labelled(setup: Setup) -> None:
    """The adjusted Rand index and modularity on kNN graphs, with the stored figures of Paris."""
    compare(setup, setup.data / "labelled")


def further(setup: Setup) -> None:
    """The adjusted Rand index and modularity on the labelled graphs of `--sets`."""
    for folder in setup.sets:
        compare(setup, folder)


def cells(setup: Setup) -> None:
    """Groups of cells from scanpy's connectivities. A small one is below a fifth of the mean."""
    path = setup.data / "cells" / "cbmc-conn.npz"
    types = np.loadtxt(setup.data / "cells" / "cbmc-types.txt")
    leiden = Leiden(links_of(path))
    head("groups", "adjusted Rand index", "Leiden's", "small groups", "Leiden's")
    for count in ("auto", 50, 138):
        peer = leiden.groups if isinstance(count, str) else partial(leiden.tuned, count=count)
        results = [groups_in_order(setup, path, count), *map(peer, SEEDS)]
        index = [adjusted_rand_score(types, groups) for groups in results]
        small = [np.mean(sizes < sizes.mean() / 5) for sizes in map(np.bincount, results)]
        row(count, index[0], np.mean(index[1:]), f"{small[0]:.0%}", f"{np.mean(small[1:]):.0%}")


def families(setup: Setup) -> None:
    """`--merge-to auto` on proteins against their names, and on yeast against its complexes."""
    names = pd.read_csv(setup.data / "proteins" / "names.tsv.gz", sep="\t", header=None)
    hits = setup.data / "proteins" / "hits.tsv.gz"
    links = setup.data / "graphs" / "collins2007.txt"
    lines = (setup.data / "graphs" / "CYC2008.txt").read_text().splitlines()
    complexes = {protein: label for label, line in enumerate(lines) for protein in line.split()}
    head("graph", "ours", "groups", "mcl")
    for name, path, columns, labels in [
        ("proteins", hits, ["qseqid", "sseqid", "bitscore"], names.set_index(0)[1]),
        ("Collins", links, None, pd.Series(complexes)),
    ]:
        results = [groups_of(setup, path, "--merge-to", "auto")]
        if shutil.which("mcl"):
            edges = pd.read_csv(path, sep="\t", usecols=columns, header=0 if columns else None)
            edges.to_csv(setup.work / "edges.abc", sep="\t", header=False, index=False)
            rows = measured("mcl", setup.work / "edges.abc", "--abc", "-o", "-")[0].splitlines()
            results += [pd.Series({i: k for k, line in enumerate(rows) for i in line.split()})]
        known = labels[labels.index.isin(results[0].index)]
        scores = [
            adjusted_rand_score(known, r.reindex(known.index, fill_value=-1)) for r in results
        ]
        row(name, f"{scores[0]:.2f}", results[0].nunique(), *(f"{s:.2f}" for s in scores[1:]))


def louvain(graph: networkit.Graph) -> None:
    networkit.community.PLM(graph).run()


def communities(setup: Setup) -> None:
    """Seconds from a graph in memory to groups. The peers' graphs are built beforehand."""
    peers = ["NetworKit's PLM", "sc-cluster-libreville"]
    head("graph", "groups", "`groups`", "`cluster`", *peers, "lead of `groups`")
    for name in setup.chosen(["knn-1m", "knn-20m", "network-100k", "network-1m"]):
        path = graphs.prepare(name, setup.work, setup.data)[0]
        graph, links = sparse.load_npz(path), links_of(path)
        pairs = sparse.triu(links).tocoo()
        other = networkit.Graph(links.shape[0], weighted=links.max() > 1)
        other.addEdges((pairs.data, (pairs.row.astype(np.uint64), pairs.col.astype(np.uint64))))
        leiden = partial(cluster_libreville.leiden, links, check_symmetry=False)
        repeats = 5 if graph.nnz < 5e6 else 1
        theirs = [timed(call, repeats)[1] for call in (partial(louvain, other), leiden)]
        for count in ("auto", 50):
            calls = [
                partial(f, graph, n_groups=count) for f in (sparse_ap.groups, sparse_ap.cluster)
            ]
            seconds = [timed(call, repeats)[1] for call in calls]
            row(name, count, *seconds, *theirs, f"{min(theirs) / seconds[0]:.1f}x")
