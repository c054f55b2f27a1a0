"""Awkward inputs at one size and at ten times that, to show what grows faster than its job."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from harness import Setup, head, ours, row

RNG = np.random.default_rng(0)


def edges(sources: object, targets: object, is_equal: bool = False) -> pd.DataFrame:
    frame = pd.DataFrame({"source": sources, "target": targets})
    return frame.assign(weight=1.0 if is_equal else -RNG.random(len(frame)).round(6))


def band(n: int, is_equal: bool = False) -> pd.DataFrame:
    sources = np.arange(n) // 5
    return edges(sources, sources + 1 + np.arange(n) % 5, is_equal)


def long_names(n: int) -> pd.DataFrame:
    frame = band(n)
    return frame.assign(**{end: "x" * 100 + frame[end].astype(str) for end in ("source", "target")})


GRAPH_JOBS = [
    "cluster",
    "cluster --preset matlab --maxits 100 --index-base 0",
    "cluster --merge-to 2",
    "sweep",
    "cluster --clusters {k}",
]
POINT_JOBS = [
    "cluster --points",
    "cluster --points -k 10",
    "cluster --points --clusters 20",
    "kcenter --points --clusters 100",
]
SHAPES: dict[str, tuple[Callable[[int], pd.DataFrame], list[str]]] = {
    "star": (lambda n: edges(0, np.arange(1, n + 1)), GRAPH_JOBS),
    "chain": (lambda n: edges(np.arange(n), np.arange(1, n + 1)), GRAPH_JOBS),
    "pairs": (lambda n: edges(np.arange(n) * 2, np.arange(n) * 2 + 1), GRAPH_JOBS),
    "equal": (
        lambda n: band(n, is_equal=True),
        ["cluster", "cluster -p 1", "cluster -p 0 --certify"],
    ),
    "long-names": (long_names, ["cluster", "cluster --report {work}/report.html"]),
    "low-preference": (band, ["cluster -p -1e300", "cluster -p -1e6 --effort 2"]),
    "duplicates": (
        lambda n: pd.DataFrame(RNG.integers(3, size=(n // 5, 3))).add_prefix("f"),
        POINT_JOBS,
    ),
    "wide-duplicates": (
        lambda n: pd.DataFrame(RNG.random((9, 40))[RNG.integers(9, size=n // 50)]).add_prefix("f"),
        POINT_JOBS,
    ),
}


def shapes(setup: Setup) -> None:
    """Whole commands on 100,000 and 1,000,000 lines; for points, a fifth or a fiftieth of that."""
    head("input", "job", "small s", "large s", "ratio", "large MB")
    for name in setup.chosen(SHAPES):
        make, jobs = SHAPES[name]
        paths = {size: setup.work / f"{name}-{size}.csv" for size in (100_000, 1_000_000)}
        for size, path in paths.items():
            if not path.exists():
                make(size).to_csv(path, index=False)
        for job in jobs:
            share = 1.2 if name == "pairs" else 0.6
            small, large = (
                ours(setup, *job.format(k=int(share * size), work=setup.work).split(), path)
                for size, path in paths.items()
            )
            row(
                name,
                f"`{job}`",
                small["wall"],
                large["wall"],
                large["wall"] / small["wall"],
                large["mb"],
            )
