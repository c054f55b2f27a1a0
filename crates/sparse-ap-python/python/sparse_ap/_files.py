"""Graphs and fingerprints from files, by the rules of the `sparse-ap` command."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _native
from ._options import one_of, threads, whole

File = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph as it was read. It can be clustered as it is, and gives plots its names."""

    matrix: sparse.csr_array
    """The similarities: distances are negated, and undirected edges run both ways."""
    names: list[str]
    """The id of each row and column."""
    notes: list[str]
    """How the file was read."""


@dataclass(frozen=True)
class FileReading:
    columns: list[str]
    conditions: list[str]
    ids: File | list[str] | None
    distances: bool | None
    directed: bool | None
    format: str | None
    header: bool | None
    comments: bool
    encoding: str | None
    size: int | None
    index_base: int | None
    variable: str | None
    neighbor_values: File | None


def read_graph(
    path: File,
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
    """Read a graph in any format that the command takes. None leaves a choice to the file.

    `where` holds conditions on the rows, such as "pident>=50". `ids` is a file or a list of all
    the points, in their order. Numbers in `columns` count from 1. `neighbor_values` is the file
    or array with the values of kNN lists.
    """
    reading = FileReading(
        columns.split(",") if isinstance(columns, str) else [str(name) for name in columns],
        [where] if isinstance(where, str) else list(where),
        ids if ids is None or isinstance(ids, str | PathLike) else [str(name) for name in ids],
        distances,
        directed,
        None if format is None else one_of("format", format, ("edges", "matrix", "condensed")),
        header,
        comments,
        encoding,
        None if size is None else whole("size", size, 1, 2**32 - 2),
        None if index_base is None else whole("index_base", index_base, 0, 1),
        variable,
        neighbor_values,
    )
    data, names, diagonal, notes = _native.read_file(path, reading, threads(n_jobs))
    rows = data.rows()
    offsets, indices, values = rows["indptr"].astype(np.int64), rows["indices"], rows["data"]
    if diagonal:
        # Adding a diagonal matrix would drop the stored zeros, which are edges.
        points, own = map(np.array, zip(*diagonal, strict=True))
        indices = np.insert(indices, offsets[points], points)
        values = np.insert(values, offsets[points], own)
        offsets = offsets + np.searchsorted(points, np.arange(len(offsets)))
    matrix = sparse.csr_array((values, indices, offsets), shape=(len(names), len(names)))
    matrix.sort_indices()
    return Graph(matrix, names, notes)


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
