"""A given number of exemplars that cover the most, beside greedy and integer programming."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial import cKDTree

import sparse_ap
from harness import Setup, head, row, timed
from point_sets import fingerprints

MILP_SECONDS = 15


@dataclass(frozen=True)
class Case:
    name: str
    links: sparse.csr_array
    """Ones where a column covers a row. If it is square, each point also covers itself."""
    weights: NDArray[np.float64]
    counts: tuple[int, ...]


def ones(ends: Any, shape: tuple[int, ...]) -> sparse.csr_array:
    links = sparse.csr_array((np.ones(len(ends[0])), tuple(ends)), shape=shape)
    if shape[0] == shape[1]:
        links = links + links.T + sparse.eye_array(shape[0])
    return sparse.csr_array(links > 0, dtype=float)


def cases(data: Path) -> Iterator[Case]:
    def unweighted(name: str, links: sparse.csr_array, *counts: int) -> Case:
        return Case(name, links, np.ones(links.shape[0]), counts)

    table = pd.read_csv(data / "location" / "san-francisco.csv")
    tracts, stores = pd.factorize(table.DestinationName)[0], pd.factorize(table.name)[0]
    near = table.distance.to_numpy() <= 3000
    demand = table.groupby(tracts).demand.first().to_numpy(float)
    yield Case("San Francisco", ones((tracts[near], stores[near]), (205, 16)), demand, (4, 8))
    counts: tuple[int, ...]
    for name, counts in [("scp41", (10, 30)), ("scpa1", (10, 30))]:
        arrays = np.load(data / "location" / "sites" / f"{name}.npz")
        shape = int(arrays["client"].max()) + 1, len(arrays["opening"])
        yield unweighted(name, ones((arrays["client"], arrays["site"]), shape), *counts)
    rng = np.random.default_rng(1)
    for points, radius, counts in [(600, 0.1, (10, 25, 32)), (3000, 0.02, (300, 600))]:
        pairs = cKDTree(rng.random((points, 2))).query_pairs(radius, output_type="ndarray")
        weights = rng.integers(1, 100, points).astype(float)
        yield Case(f"{points:,} in a square", ones(pairs.T, (points, points)), weights, counts)
    cells = np.load(data / "cells" / "cbmc-pca.npy")
    tree = cKDTree(cells)
    pairs = tree.query_pairs(np.median(tree.query(cells, [10])[0]), output_type="ndarray")
    links = ones(pairs.T, (len(cells), len(cells)))
    yield unweighted("cells", links, 20, 138, 600)
    bits = sparse.csr_array(fingerprints(data), dtype=np.float32)
    shared, sizes = (bits @ bits.T).tocoo(), bits.sum(axis=1)
    near = shared.data >= 0.4 * (sizes[shared.row] + sizes[shared.col] - shared.data)
    links = ones((shared.row[near], shared.col[near]), shared.shape)
    yield unweighted("molecules", links, 20, 200, 800, 1260)
    weights = np.random.default_rng(0).lognormal(0, 1.5, len(sizes))
    yield Case("molecules, weighted", links, weights, (20, 200, 800))
    hits = pd.read_csv(data / "proteins" / "hits.tsv.gz", sep="\t").query("pident >= 40")
    ends, ids = pd.factorize(pd.concat([hits.qseqid, hits.sseqid]))
    yield unweighted("proteins", ones(ends.reshape(2, -1), (len(ids), len(ids))), 100, 2000)
    for name, counts in [("003", (100, 600, 1400)), ("058", (300, 1500))]:
        ends = np.loadtxt(data / "location" / "pace" / f"{name}.txt.gz", int).T
        yield unweighted(f"PACE {name}", ones(ends, (ends.max() + 1,) * 2), *counts)


def greedy(case: Case, count: int) -> float:
    left, columns = case.weights.copy(), case.links.T.tocsr()
    for _ in range(count):
        left[columns[[np.argmax(columns @ left)]].indices] = 0
    return float(case.weights.sum() - left.sum())


def programmed(case: Case, count: int) -> tuple[float, float]:
    """The best weight that HiGHS finds, and its bound."""
    points, candidates = case.links.shape
    is_choice = np.r_[np.ones(candidates), np.zeros(points)]
    covers = sparse.hstack([case.links, -sparse.eye_array(points)])
    found = milp(
        np.r_[np.zeros(candidates), -case.weights],
        constraints=[LinearConstraint(covers, 0), LinearConstraint(is_choice, count, count)],
        integrality=is_choice,
        bounds=Bounds(0, 1),
        options={"time_limit": MILP_SECONDS},
    )
    return (np.nan, np.nan) if found.x is None else (-found.fun, -found.mip_dual_bound)


def ours(case: Case, count: int, effort: int) -> float:
    has_sites = case.links.shape[0] != case.links.shape[1]
    result = sparse_ap.cluster(
        case.links,
        affinity="precomputed",
        bipartite=has_sites,
        sample_weight=case.weights,
        within=1,
        n_clusters=count,
        effort=effort,
    )
    return float(case.weights[np.asarray(result.labels) >= 0].sum())


def most(setup: Setup) -> None:
    """The weight that is covered. Integer programming has finished where it equals its bound."""
    head("input", "exemplars", "greedy", "HiGHS", "its bound", "effort 1", "s", "effort 2", "s")
    for case in cases(setup.data):
        for count in case.counts:
            others = greedy(case, count), *programmed(case, count)
            runs = [timed(partial(ours, case, count, effort)) for effort in (1, 2)]
            cells = (cell for weight, seconds in runs for cell in (f"{weight:,.0f}", seconds))
            row(case.name, count, *(f"{weight:,.0f}" for weight in others), *cells)
