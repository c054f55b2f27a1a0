"""Sets of points as people have them: uneven, with outliers and duplicates, sparse and binary."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import load_digits

from graphs import Floats, Integers

FASHION = Path("/usr/share/datasets/fashion-mnist")


@dataclass(frozen=True)
class Case:
    X: Any
    clusters: int
    affinity: str = "euclidean"
    planted: Integers | None = None


def groups(
    sizes: list[int], dimensions: int, seed: int, gap: float = 10, spread: float = 0
) -> tuple[Floats, Integers]:
    """Gaussian groups in random order. `spread` is the deviation of their widths' logarithms."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    means = rng.uniform(-gap, gap, (len(sizes), dimensions))
    widths = rng.lognormal(0, spread, (len(sizes), 1))
    return means[labels] + widths[labels] * rng.normal(size=(len(labels), dimensions)), labels


def zipf(points: int, count: int) -> list[int]:
    shares = 1 / np.arange(1, count + 1)
    sizes = np.maximum(1, points * shares / shares.sum()).astype(int)
    return [points - int(sizes[1:].sum()), *sizes[1:]]


def uneven(points: int, dimensions: int, seed: int = 1) -> Floats:
    return groups(zipf(points, 30), dimensions, seed, spread=0.3)[0]


def planted(sizes: list[int], dimensions: int, affinity: str = "euclidean", **shape: float) -> Case:
    X, labels = groups(sizes, dimensions, len(sizes) + dimensions, **shape)
    return Case(X, len(sizes), affinity, labels)


def outliers(points: int, dimensions: int, clusters: int, affinity: str) -> Case:
    """One point in fifty is thrown out, by a distance from Cauchy's distribution."""
    X, rng = uneven(points, dimensions), np.random.default_rng(points)
    X[::50] += 10 * rng.standard_cauchy((len(X[::50]), 1)) * rng.normal(size=X[::50].shape)
    return Case(X, clusters, affinity)


def repeated(X: Any, seed: int = 5) -> Any:
    """As many rows, of which a few recur very often."""
    return X[(np.random.default_rng(seed).zipf(1.15, len(X)) - 1) % len(X)]


def places(data: Path, name: str) -> Floats:
    return np.asarray(pd.read_csv(data / "points" / f"{name}.csv").iloc[:, -2:], float)


def embeddings(data: Path) -> NDArray[np.float32]:
    return np.asarray(np.load(data / "text" / "banking-embeddings.npy"), np.float32)


def fingerprints(data: Path) -> NDArray[np.bool_]:
    lines = gzip.decompress((data / "molecules" / "nci.fps.gz").read_bytes()).decode().splitlines()
    rows = [list(bytes.fromhex(line.split()[0])) for line in lines if not line.startswith("#")]
    return np.unpackbits(np.array(rows, np.uint8), axis=1, bitorder="little").astype(bool)


def fashion() -> NDArray[np.float32]:
    files = [FASHION / f"{part}-images-idx3-ubyte.gz" for part in ("train", "t10k")]
    images = b"".join(gzip.decompress(file.read_bytes())[16:] for file in files)
    return np.frombuffer(images, np.uint8).reshape(-1, 784).astype(np.float32)


def documents(count: int, words: int) -> sparse.csr_array:
    """Twenty words each by Zipf's law, of which half are common and half are their topic's."""
    rng = np.random.default_rng(6)
    topics = rng.permutation(np.repeat(np.arange(30), zipf(count, 30)))
    ranks = rng.zipf(1.3, (count, 20)) % words
    columns = (ranks + 601 * (1 + topics[:, None]) * (np.arange(20) % 2)) % words
    rows = np.repeat(np.arange(count), 20)
    return sparse.csr_array((np.log1p(ranks).ravel(), (rows, columns.ravel())), (count, words))


def cloud(points: int, dimensions: int) -> Floats:
    return np.random.default_rng(dimensions).normal(size=(points, dimensions))


CASES: dict[str, Callable[[Path], Case]] = {
    "zipf-500": lambda _: planted(zipf(500, 25), 4, gap=30),
    "zipf-32d": lambda _: planted(zipf(4800, 100), 32),
    "zipf-2d": lambda _: planted(zipf(12_000, 200), 2, "l2", gap=300),
    "zipf-manhattan": lambda _: planted(zipf(20_000, 60), 32, "manhattan"),
    "zipf-384d": lambda _: planted(zipf(6000, 150), 384, "cosine", gap=2),
    "far-triples": lambda _: planted([15_000] + [3] * 60, 3, gap=300),
    "widths-8d": lambda _: planted(zipf(8000, 50), 8, gap=100, spread=1.5),
    "touching-16d": lambda _: planted(zipf(5000, 80), 16, "l2", gap=2),
    "outliers-2d": lambda _: outliers(1000, 2, 40, "euclidean"),
    "outliers-8d": lambda _: outliers(10_000, 8, 100, "l2"),
    "repeated-64d": lambda _: Case(repeated(uneven(8000, 64)), 60),
    "cloud-2d": lambda _: Case(cloud(10_000, 2), 50),
    "cloud-64d": lambda _: Case(cloud(5000, 64), 100),
    "digits-10": lambda _: Case(load_digits().data, 10),
    "digits-200": lambda _: Case(load_digits().data, 200, "manhattan"),
    "pcb500": lambda data: Case(places(data, "pcb500"), 10),
    "fl1400": lambda data: Case(places(data, "fl1400"), 30),
    "usa13509": lambda data: Case(places(data, "usa13509"), 100, "l2"),
    "banking-77": lambda data: Case(embeddings(data), 77, "cosine"),
    "banking-120": lambda data: Case(embeddings(data), 120, "cosine"),
    "banking-repeated": lambda data: Case(repeated(embeddings(data)), 77, "cosine"),
    "fashion-10k": lambda _: Case(fashion()[:10_000], 100),
    "tfidf": lambda data: Case(sparse.load_npz(data / "text" / "banking-tfidf.npz"), 77, "cosine"),
    "molecules": lambda data: Case(fingerprints(data), 100, "tanimoto"),
}
