"""Metacells of single cells."""

from functools import partial
from statistics import mean

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

import sparse_ap
from harness import Setup, head, row, timed


def cord_blood(setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    """30 principal components of each cell, and its type."""
    folder = setup.data / "cells"
    types = (folder / "cbmc-types.txt").read_text().splitlines()
    return np.load(folder / "cbmc-pca.npy"), np.unique(types, return_inverse=True)[1]


def purity(labels: np.ndarray, types: np.ndarray) -> float:
    return float(pd.crosstab(labels, types).max(axis=1).sum() / len(types))


def span(labels: np.ndarray) -> str:
    sizes = np.bincount(labels)
    return f"{sizes.min()} to {sizes.max()}"


def pooled(points: np.ndarray, size: int, seed: int = 0) -> np.ndarray:
    from anndata import AnnData

    adata = AnnData(obs=pd.DataFrame(index=[*map(str, range(len(points)))]), obsm={"X_pca": points})
    sparse_ap.tl.metacells(adata, size, random_state=seed)
    return np.asarray(adata.obs["metacell"].cat.codes)


def metacells(setup: Setup) -> None:
    """Beside as many k-means clusters, of any sizes. Purity is the mean of 5 seeds."""
    points, types = cord_blood(setup)
    head("size", "metacells", "purity", "sizes", "s", "k-means' purity", "sizes", "s")
    for size in (30, 75, 150):
        own = [timed(partial(pooled, points, size, seed)) for seed in range(5)]
        count = int(own[0][0].max()) + 1
        peers = [KMeans(count, n_init=1, random_state=seed) for seed in range(5)]
        theirs = [timed(partial(peer.fit_predict, points)) for peer in peers]
        cells: list[object] = []
        for runs in (own, theirs):
            purities = [purity(labels, types) for labels, _ in runs]
            cells += [mean(purities), span(runs[0][0]), min(seconds for _, seconds in runs)]
        row(size, count, *cells)


def million_cells(setup: Setup) -> None:
    """Metacells of 75. Each cell is drawn from the mean and spread of a real one's neighbours."""
    points, types = cord_blood(setup)
    near = points[NearestNeighbors(n_neighbors=30).fit(points).kneighbors(points)[1]]
    head("cells", "metacells", "purity", "sizes", "s")
    for count in map(int, setup.chosen(["100000", "1000000"])):
        rng = np.random.default_rng(0)
        drawn, noise = rng.integers(len(points), size=count), rng.normal(size=(count, 30))
        many = (near.mean(1)[drawn] + near.std(1)[drawn] * noise).astype(np.float32)
        labels, seconds = timed(partial(pooled, many, 75))
        row(
            f"{count:,}", int(labels.max()) + 1, purity(labels, types[drawn]), span(labels), seconds
        )
