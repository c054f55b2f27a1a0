"""Groups against known labels, and shortest paths against all pairs."""

import random
import shutil
from collections.abc import Iterator
from functools import partial

import igraph
import networkit
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_digits, make_swiss_roll
from sklearn.metrics import adjusted_rand_score

import graphs
import sparse_ap
from harness import Setup, head, measured, ours, row, timed


def groups_of(setup: Setup, *words: object) -> pd.Series:
    """Each point's group, by its id."""
    ours(setup, "cluster", *words)
    table = pd.read_csv(setup.work / "out.tsv", sep="\t", dtype={"point": str})
    return table.set_index("point").group


def labelled(setup: Setup) -> None:
    """The adjusted Rand index on graphs with known labels, beside the peers' stored figures."""
    folder = setup.data / "labelled"
    table = pd.read_csv(folder / "peers.csv", index_col="set")
    for name, count in table.groups.items():
        labels = np.loadtxt(folder / f"{name}.labels.gz")
        for column, wanted in [("--merge-to K", count), ("auto", "auto")]:
            found = groups_of(setup, folder / f"{name}.npz", "--merge-to", wanted).to_numpy()
            table.loc[name, column] = adjusted_rand_score(labels[labels >= 0], found[labels >= 0])
    columns = ["--merge-to K", "leiden_at_k", "paris_at_k", "auto", "leiden"]
    head("set", *columns)
    means = {"mean": table, "mean of general": table[table.kind == "general"]}
    rows = [*table[columns].iterrows(), *((k, part[columns].mean()) for k, part in means.items())]
    for name, scores in rows:
        row(name, *(f"{score:.2f}" for score in scores))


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
    """Seconds to cluster and merge a graph in memory. The peers' graphs are built beforehand."""
    head("graph", "50 groups", "auto", "igraph's Leiden", "NetworKit's Louvain")
    for name in setup.chosen(["knn-1m", "knn-20m"]):
        graph = sparse.load_npz(graphs.prepare(name, setup.work, setup.data)[0])
        repeats = 3 if graph.nnz < 5e6 else 1
        run = partial(sparse_ap.cluster, graph, affinity="precomputed")
        seconds = [timed(partial(run, n_groups=count), repeats)[1] for count in (50, "auto")]
        pattern = sparse.csr_array((np.ones(graph.nnz), graph.indices, graph.indptr), graph.shape)
        pairs = sparse.triu(pattern + pattern.T).tocoo()
        network = igraph.Graph(graph.shape[0], np.c_[pairs.row, pairs.col])
        random.seed(0)
        leiden = partial(network.community_leiden, "modularity", pairs.data.tolist())
        seconds += [timed(leiden, repeats)[1]]
        other = networkit.Graph(graph.shape[0], weighted=True)
        other.addEdges((pairs.data, (pairs.row.astype(np.uint64), pairs.col.astype(np.uint64))))
        seconds += [timed(partial(louvain, other), repeats)[1]]
        row(name, *seconds)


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
