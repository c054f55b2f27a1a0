"""Low preferences and thresholds, where the problem is set cover."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import graphs
from harness import Setup, head, lead, measured, ours, row

# Points, dimensions, neighbours, and what long runs of other searches found: the net similarity
# at the minimum, and the fewest exemplars.
HARD = {
    "blobs-2d": (25_000, 2, 20, -123_115, 1266),
    "blobs-4d": (50_000, 4, 20, -1_276_732, 2595),
    "blobs-7d": (25_000, 7, 40, -2_495_991, 602),
    "cloud-8d": (25_000, 8, 20, -60_936, 1585),
}


def hard_graphs(setup: Setup) -> dict[str, Path]:
    """Blobs of uneven sizes and widths, and one cloud. They share one stream of random numbers."""
    rng, paths = np.random.default_rng(2027), {}
    for name, (points, dimensions, k, _, _) in HARD.items():
        if name.startswith("blobs"):
            count = points // 300
            blob = rng.choice(count, points, p=rng.dirichlet(np.full(count, 2.0)))
            means, widths = rng.uniform(0, 80, (count, dimensions)), rng.uniform(2, 5, count)
            features = means[blob] + rng.normal(size=(points, dimensions)) * widths[blob, None]
        else:
            features = rng.normal(size=(points, dimensions))
        paths[name] = setup.work / f"{name}.txt"
        if not paths[name].exists():
            graph = graphs.knn(features, k)
            graph.data = np.round(graph.data, 5)
            graphs.write_triples(graph, paths[name])
    return {name: paths[name] for name in setup.chosen(paths)}


def hard(setup: Setup) -> None:
    """Each effort beside the best known values, with its seconds in brackets."""
    paths = hard_graphs(setup)
    head("netsim at `-p min`", "best known", "effort 1", "effort 2", "effort 3")
    for name, path in paths.items():
        runs = [ours(setup, "cluster", path, "-p", "min", "--effort", e) for e in (1, 2, 3)]
        best = HARD[name][3]
        cells = [f"{lead(run['netsim'], best)} ({run['wall']:.2f})" for run in runs]
        row(name, f"{best:,}", *cells)
    head("exemplars with `--within`", "best known", "effort 1", "effort 3")
    for name, path in paths.items():
        runs = [ours(setup, "cluster", path, "--within", -1e9, "--effort", e) for e in (1, 3)]
        row(name, HARD[name][4], *(f"{run['clusters']} ({run['wall']:.2f})" for run in runs))


def representatives(setup: Setup) -> None:
    """From a table of 20 million named hits to the result, beside Clusty."""
    table = setup.work / "hits.tsv"
    if not table.exists():
        edges = sparse.load_npz(graphs.prepare("knn-20m", setup.work, setup.data)[0]).tocoo()
        names = pd.Index([f"protein_{point}" for point in range(edges.shape[0])])
        query, target = (pd.Categorical.from_codes(ends, names) for ends in (edges.row, edges.col))
        hits = {"query": query, "target": target, "identity": np.round(1 / (1 - edges.data), 4)}
        graphs.write_table(pd.DataFrame(hits), table)
    head("program", "s", "MB", "exemplars")
    for extra in ([], ["--distinct"]):
        run = ours(setup, "cluster", table, "--undirected", "--within", 0.1, *extra)
        row(" ".join(["ours", *extra]), run["wall"], run["mb"], run["clusters"])
    if shutil.which("clusty"):
        options = "--algo set-cover --id-cols query target --distance-col identity --similarity"
        result = setup.work / "clusty.tsv"
        line = ["clusty", *options.split(), "--min", "identity", 0.1, table, result]
        _, seconds, mb = measured(*line)
        row("Clusty", seconds, mb, pd.read_csv(result, sep="\t").iloc[:, 1].nunique())
