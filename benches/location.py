"""Public problems with published values, and large inputs whose optimum is known."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import cKDTree

import graphs
import sparse_ap
from harness import Setup, head, row, timed

Solver = Callable[..., Any]
# A suite's name, the published value, the solver, and the cost of its result.
Case = tuple[str, float, Solver, Callable[[Any], float]]


def on_graph(graph: sparse.csr_array, **options: Any) -> Solver:
    return partial(sparse_ap.cluster, graph, affinity="precomputed", **options)


def sites(setup: Setup) -> Iterator[Case]:
    folder = setup.data / "location" / "sites"
    for family, name, best in pd.read_csv(folder / "best.csv").to_numpy():
        arrays = np.load(folder / f"{name}.npz")
        ends, opening = (arrays["client"], arrays["site"].astype(int)), arrays["opening"]
        costs = sparse.csr_array((1.0 * arrays["cost"], ends), (ends[0].max() + 1, len(opening)))
        solver = partial(
            sparse_ap.cluster,
            costs,
            affinity="precomputed_distance",
            bipartite=True,
            preference=-1.0 * opening,
        )
        suite = {"set": "set cover", "gap": "Gap"}.get(family[:3], "other facility location")
        yield suite, best, solver, lambda result: -result.netsim


def medians(setup: Setup) -> Iterator[Case]:
    folder = setup.data / "location" / "pmed"
    for name, count, best in pd.read_csv(folder / "best.csv").to_numpy():
        first, second, lengths = pd.read_csv(folder / f"{name}.csv.gz").to_numpy().T
        graph = graphs.undirected(max(*first, *second), (first - 1, second - 1), 1.0 * lengths)
        for suite, solver in [
            ("p-median, as a matrix", on_graph(sparse.csr_array(-shortest_path(graph)))),
            ("p-median, by `--paths`", on_graph(-graph, paths=True)),
        ]:
            yield suite, best, partial(solver, n_clusters=count), lambda result: -result.dpsim


def location(setup: Setup) -> None:
    """The excess over the published values, on each half of each suite."""
    suites = defaultdict(list)
    for case in [*sites(setup), *medians(setup)]:
        suites[case[0]].append(case)
    head("suite", "effort", "first half", "second half", "worst", "mean s")
    for suite in setup.chosen(suites):
        for effort in (1, 2):
            excess, seconds = [], []
            for _, best, solver, cost in suites[suite]:
                result, taken = timed(partial(solver, effort=effort))
                excess.append(max(cost(result) / best - 1, 0))
                seconds.append(taken)
            shares = mean(excess[::2]), mean(excess[1::2]), max(excess)
            row(suite, effort, *(f"{share:.3%}" for share in shares), mean(seconds))
    head("dominating set", "effort 1", "s", "effort 2", "s")
    for path in sorted((setup.data / "location" / "pace").glob("*.txt.gz")):
        solver = partial(sparse_ap.cluster, path, directed=False, within=1)
        runs = [timed(partial(solver, effort=effort)) for effort in (1, 2)]
        row(path.name[:3], *(cell for run, taken in runs for cell in (count(run), taken)))


def count(result: Any) -> int:
    return len(result.exemplars)


def copies(number: int) -> sparse.csr_array:
    """Of one 10-NN graph of 200 points, whose optimum at -3000 is -68,121, with 17 exemplars."""
    points = np.random.default_rng(0).random((200, 2))
    distances, columns = (array[:, 1:].ravel() for array in cKDTree(points).query(points, 11))
    values = -(1000 * distances).round() - 1
    one = sparse.csr_array((values, columns, np.arange(0, 2001, 10)), shape=(200, 200))
    return sparse.block_diag([one] * number, format="csr")


def torus(side: int) -> sparse.csr_array:
    """A fifth of its points cover it."""
    cells = np.arange(side * side).reshape(side, side)
    others = np.r_[np.roll(cells, -1, 1).ravel(), np.roll(cells, -1, 0).ravel()]
    return graphs.undirected(cells.size, (np.tile(cells.ravel(), 2), others), -np.ones(len(others)))


def planted(points: int) -> sparse.csr_array:
    """A tenth of its points cover it, among random edges that hide them."""
    rng, members = np.random.default_rng(0), np.flatnonzero(np.arange(points) % 10)
    others = np.concatenate([members // 10 * 10, *(rng.permutation(members) for _ in range(4))])
    order = rng.permutation(points)
    ends = order[np.tile(members, 5)], order[others]
    return graphs.undirected(points, ends, -np.ones(len(others)))


def hub(points: int) -> sparse.csr_array:
    """One point is linked to half of the others."""
    rng, later = np.random.default_rng(0), np.arange(1, points)
    earlier = (np.tile(later, 2) * rng.random(2 * len(later)) ** 3).astype(int)
    ends = np.r_[later, later, later[::2]], np.r_[earlier, 0 * later[::2]]
    return graphs.undirected(points, ends, -rng.integers(1, 101, len(ends[0])).astype(np.float64))


def cliffs(_: Setup) -> None:
    """Whether quality holds, and time grows in proportion, as one kind of input grows."""
    head("input", "size", "effort", "above the optimum", "s")

    def show(
        name: str, size: int, effort: int, solver: Solver, share: Callable[..., float]
    ) -> None:
        result, seconds = timed(partial(solver, effort=effort))
        row(name, f"{size:,}", effort, f"{share(result) / size - 1:.2%}", seconds)

    on_paths = on_graph(copies(1), preference=-3000, paths=True)(effort=3).netsim
    for size in (230, 270, 2100):
        solver = on_graph(copies(size), preference=-3000)
        show("copies", size, 1, solver, lambda result: result.netsim / -68_121)
        along = partial(solver, paths=True)
        show("copies, `--paths`", size, 1, along, lambda result: result.netsim / on_paths)
        cover = on_graph(copies(size), within=-1e6)
        show("copies, `--within`", size, 1, cover, lambda result: count(result) / 17)
    for side, effort in [(100, 1), (290, 1), (290, 2), (850, 1), (850, 2)]:
        solver = on_graph(torus(side), within=-1)
        show("torus", side * side, effort, solver, lambda result: 5 * count(result))
    for size, effort in [(2000, 1), (2000, 2), (20_000, 2)]:
        solver = on_graph(planted(size), within=-1)
        show("planted cover", size, effort, solver, lambda result: 10 * count(result))

    def cloud(points: int) -> Solver:
        return partial(sparse_ap.cluster, np.random.default_rng(0).normal(size=(points, 8)))

    def covered_hub(points: int) -> Solver:
        return on_graph(hub(points), within=-80)

    head("input", "points", "s", "at ten times that", "ratio")
    for name, size, make in [
        ("hub, `--within`", 100_000, covered_hub),
        ("8-D cloud", 3600, cloud),
    ]:
        small, large = timed(make(size), 3)[1], timed(make(10 * size))[1]
        row(name, f"{size:,}", small, large, large / small)
