"""Graphs and fingerprints from files, by the rules of the `sparse-ap` command."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _native
from ._inputs import Graph, read
from ._options import READING, File, chosen


def read_graph(
    path: File | Any,
    *,
    columns: str | Iterable[str | int] = (),
    where: str | Iterable[str] = (),
    ids: File | Iterable[str | int] | None = None,
    distances: bool | None = None,
    directed: bool | None = None,
    format: str | None = None,
    header: bool | None = None,
    comments: bool = True,
    encoding: str | None = None,
    size: int | None = None,
    index_base: int | None = None,
    variable: str | None = None,
    neighbor_values: File | None = None,
    n_jobs: int | None = None,
) -> Graph:
    """Read a graph from a data frame, or any file that the command takes. None leaves it a choice.

    `where` holds conditions on the rows, such as "pident>=50". `ids` is a file or a list of all
    the points, in their order. Numbers in `columns` count from 1. `neighbor_values` is the file
    or array with the values of kNN lists.
    """
    options = {name: value for name, value in locals().items() if name in READING}
    data = read("read_graph", path, chosen(options, READING, points=False), n_jobs)
    ((values, indices, starts), diagonal), found = data.rows(), data.ids()
    names = found if isinstance(found, list) else [*map(str, found.tolist())]
    offsets = starts.astype(np.int64)
    if diagonal:
        # Adding a diagonal matrix would drop the stored zeros, which are edges.
        points, own = map(np.array, zip(*diagonal, strict=True))
        indices = np.insert(indices, offsets[points], points)
        values = np.insert(values, offsets[points], own)
        offsets = offsets + np.searchsorted(points, np.arange(len(offsets)))
    matrix = sparse.csr_array((values, indices, offsets), shape=(len(names), len(names)))
    matrix.sort_indices()
    return Graph(matrix, names, data.notes)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Cluster the `bits` with `affinity="tanimoto"`."""

    bits: NDArray[np.bool_]
    """A row for each fingerprint."""
    names: list[str]
    """The id of each row."""


def read_fingerprints(path: File) -> Fingerprints:
    """Read a file in the FPS format."""
    packed, width, names = _native.read_fingerprints(path)
    rows = np.frombuffer(packed, np.uint8).reshape(len(names), -1)
    bits = np.unpackbits(rows, axis=1, count=width, bitorder="little")
    return Fingerprints(bits.view(np.bool_), names)
