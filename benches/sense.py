"""Telling distances from similarities in lists without headings."""

import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from harness import PROGRAMS, Setup, head, row

Graph = tuple[pd.DataFrame, bool]
"""Two ids and a value, and whether the values are distances."""


def neighbour_lists(data: Path) -> Iterator[Graph]:
    """The labelled kNN graphs, which hold negated squared distances."""
    for path in sorted(data.glob("labelled/*.npz")):
        graph = sparse.load_npz(path).tocoo()
        if graph.data.min() < 0:
            yield pd.DataFrame({0: graph.row, 1: graph.col, 2: np.sqrt(-graph.data)}), True


def networks(data: Path, kind: str) -> Iterator[Graph]:
    """Lists of weighted edges in the folder `distances` or `similarities`."""
    for path in sorted(data.glob(f"{kind}/*.tsv")):
        table = pd.read_csv(path, sep="\t", header=None, dtype={0: str, 1: str}, na_filter=False)
        yield table, kind == "distances"


def turned(table: pd.DataFrame, are_distances: bool) -> Graph:
    """The same graph with positive values that are better the other way."""
    values = table[2].to_numpy(float)
    other = 1 / (1 + values / values.mean()) if are_distances else 1.01 * values.max() - values
    return pd.DataFrame({0: table[0], 1: table[1], 2: other}), not are_distances


def outcome(setup: Setup, table: pd.DataFrame, are_distances: bool) -> str:
    path = setup.work / "bare.tsv"
    table.sample(frac=1, random_state=0).to_csv(path, sep="\t", header=False, index=False)
    line = [PROGRAMS / "sparse-ap", "convert", path, setup.work / "bare.sap"]
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True)
    if done.returncode:
        return "asked"
    return "right" if ("smaller is better" in done.stderr) == are_distances else "upside down"


def sense(setup: Setup) -> None:
    """Real graphs, shuffled and without headings, each as distances and as similarities."""
    groups = {
        "labelled kNN lists": neighbour_lists(setup.data),
        "similarities": networks(setup.data, "similarities"),
        "distances": networks(setup.data, "distances"),
    }
    outcomes = ["right", "asked", "upside down"]
    head("graphs", "lists", *outcomes)
    for name, graphs in groups.items():
        both = (version for graph in graphs for version in (graph, turned(*graph)))
        counts = Counter(outcome(setup, *version) for version in both)
        if counts:
            row(name, counts.total(), *(counts[found] for found in outcomes))
