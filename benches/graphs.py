"""Seeded benchmark graphs, cached as CSR arrays and as 1-based text triples."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

import sparse_ap

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def blobs(points: int, dimensions: int, seed: int = 1, centres: int = 50) -> Floats:
    """Gaussian blobs, in random point order."""
    rng = np.random.default_rng(seed)
    means = rng.uniform(-10, 10, (centres, dimensions))
    return means[rng.integers(centres, size=points)] + rng.normal(size=(points, dimensions))


def knn(features: Floats, k: int) -> sparse.csr_array:
    """Negative squared distances to the k nearest other points."""
    if len(features) > 400_000:
        return sparse_ap.knn(features, k)[0]
    distances, columns = NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(features).kneighbors()
    offsets = np.arange(0, columns.size + 1, k)
    values = -(distances.ravel() ** 2)
    return sparse.csr_array((values, columns.ravel(), offsets), shape=(len(features),) * 2)


def undirected(points: int, ends: tuple[Integers, Integers], weights: Floats) -> sparse.csr_array:
    """Each distinct pair once in both directions."""
    low, high = np.minimum(*ends), np.maximum(*ends)
    _, first = np.unique(low * points + high, return_index=True)
    first = first[low[first] != high[first]]
    pairs = (np.r_[low[first], high[first]], np.r_[high[first], low[first]])
    return sparse.csr_array((np.tile(weights[first], 2), pairs), shape=(points, points))


def heavy_tailed(points: int, pairs: int) -> sparse.csr_array:
    """Degrees that follow a power law, with negative random similarities."""
    rng = np.random.default_rng(2)
    popularity = rng.permutation(np.arange(1, points + 1) ** -0.75)
    ends = rng.choice(points, (2, pairs), p=popularity / popularity.sum())
    return undirected(points, (ends[0], ends[1]), -rng.gamma(2.0, size=pairs))


def families(points: int, pairs: int) -> sparse.csr_array:
    """Positive scores like those of sequence searches: high within a family, low between."""
    rng = np.random.default_rng(3)
    first = rng.integers(points, size=pairs)
    is_kin = rng.random(pairs) < 0.85
    kin = first // 50 * 50 + rng.integers(50, size=pairs)
    second = np.where(is_kin, kin, rng.integers(points, size=pairs))
    scores = rng.lognormal(np.where(is_kin, 5.0, 3.8), 0.5)
    shuffled = rng.permutation(points)
    return undirected(points, (shuffled[first], shuffled[second]), scores)


def communities(points: int) -> Integers:
    """Each point's planted community. Their sizes follow a power law from 20 to about 2,000."""
    rng = np.random.default_rng(9)
    sizes = np.geomspace(20, 2000, 1000).astype(int)[rng.integers(1000, size=points // 20)]
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes)[:points])


def network(points: int) -> sparse.csr_array:
    """Heavy-tailed degrees and about 6.5 unweighted edges per point, 72% within `communities`."""
    rng = np.random.default_rng(10)
    labels = communities(points)
    degrees = (5 + 5 * rng.pareto(1.5, points)).clip(max=5000).astype(int)
    ends = np.repeat(np.arange(points), degrees)
    # Each end pairs with a random one of its pool: its own community's, or the common one.
    pools = np.where(rng.random(len(ends)) < 0.75, labels[ends], -1)
    ends = ends[np.lexsort((rng.random(len(ends)), pools))][: len(ends) // 2 * 2]
    return undirected(points, (ends[::2], ends[1::2]), np.ones(len(ends) // 2))


def full(features: Floats) -> sparse.csr_array:
    return sparse.csr_array(-cdist(features, features, "sqeuclidean"))


def jaccard(edge_list: Path) -> sparse.csr_array:
    """The Jaccard index of closed neighbourhoods, on a comma-separated list of pairs."""
    ids, ends = np.unique(np.loadtxt(edge_list, dtype=np.int64, delimiter=","), return_inverse=True)
    ends = ends.reshape(-1, 2)
    links = undirected(len(ids), (ends[:, 0], ends[:, 1]), np.ones(len(ends)))
    steps = range(0, len(ids), 2000)
    paths = [(links[s : s + 2000] @ links).multiply(links[s : s + 2000]) for s in steps]
    shared = (sparse.vstack(paths) + 2 * links).tocoo()
    sizes = links.sum(axis=1) + 1
    shared.data /= sizes[shared.row] + sizes[shared.col] - shared.data
    return sparse.csr_array(shared)


# Each maker takes the folder of public data sets.
GRAPHS: dict[str, Callable[[Path], sparse.csr_array]] = {
    "digits": lambda _: knn(load_digits().data, 10),
    "knn-100k": lambda _: knn(blobs(5_000, 8), 20),
    "knn-1m": lambda _: knn(blobs(20_000, 8), 50),
    "knn-2d-1m": lambda _: knn(blobs(100_000, 2), 10),
    "knn-64d-1m": lambda _: knn(blobs(50_000, 64), 20),
    "knn-3m": lambda _: knn(blobs(100_000, 8), 30),
    "heavy-tailed-2m": lambda _: heavy_tailed(100_000, 1_000_000),
    "families-2m": lambda _: families(60_000, 1_300_000),
    "full-2m": lambda _: full(blobs(1_500, 8, seed=4, centres=20)),
    "full-2d-2m": lambda _: full(blobs(1_500, 2, seed=5)),
    "full-cloud-1m": lambda _: full(blobs(1_100, 16, seed=6, centres=1)),
    "knn-cloud-1m": lambda _: knn(blobs(70_000, 12, seed=7, centres=1), 15),
    "knn-wide-2m": lambda _: knn(blobs(10_000, 6, seed=8, centres=10), 200),
    "twitter": lambda data: jaccard(data / "graphs" / "twitter.csv.gz"),
    "knn-2m": lambda _: knn(blobs(100_000, 4), 20),
    "knn-20m": lambda _: knn(blobs(1_000_000, 4), 20),
    "knn-50m": lambda _: knn(blobs(500_000, 4), 100),
    "knn-100m": lambda _: knn(blobs(5_000_000, 4), 20),
    "heavy-tailed-20m": lambda _: heavy_tailed(1_000_000, 10_000_000),
    "network-100k": lambda _: network(100_000),
    "network-1m": lambda _: network(1_000_000),
    "knn-200m": lambda _: knn(blobs(10_000_000, 3), 20),
}


def write_triples(graph: sparse.csr_array, path: Path) -> None:
    triples = graph.tocoo()
    table = pa.table({"i": triples.row + 1, "k": triples.col + 1, "s": triples.data})
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
    pyarrow.csv.write_csv(table, path, options)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """With tabs and a header, and without quotes."""
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with path.open("wb") as file:
        file.write("\t".join(frame.columns).encode() + b"\n")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)


def prepare(name: str, work: Path, data: Path) -> tuple[Path, Path]:
    """The graph's `.npz` and text files, made on first use."""
    arrays, text = work / f"{name}.npz", work / f"{name}.txt"
    if not arrays.exists():
        work.mkdir(parents=True, exist_ok=True)
        graph = GRAPHS[name](data)
        graph.data = np.round(graph.data, 6)
        write_triples(graph, text)
        sparse.save_npz(arrays, graph, compressed=False)
    return arrays, text


def netsim(graph: sparse.csr_array, preference: float, exemplar_of: Integers) -> tuple[float, int]:
    """The score of an assignment, and its orphans, which count as their own exemplars."""
    points = np.arange(graph.shape[0])
    rows = np.repeat(points, np.diff(graph.indptr))
    is_exemplar = exemplar_of == points
    used = (graph.indices == exemplar_of[rows]) & is_exemplar[graph.indices]
    alone = len(points) - int(used.sum())
    return float(graph.data[used].sum() + preference * alone), alone - int(is_exemplar.sum())
