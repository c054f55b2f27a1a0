"""Inputs that are read by the command's rules: files, data frames, networks and open matrices."""

import re
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

from scipy import sparse

from . import _native
from ._arrays import entries
from ._frames import (
    Frame,
    aligned,
    check_order,
    has_headings,
    index_of,
    is_frame,
    is_network,
    is_pandas,
    labels_of,
    network,
    node_names,
    number_types,
    typed,
)
from ._native import Data
from ._options import id_texts
from ._reading import COLUMNS, GRAPHS, OF_FILES, OF_TABLES, File, Reading

# No list of edges is wider. So many columns of one type are features, and can stay in that type.
MOST_EDGE_COLUMNS = 64


class Square(NamedTuple):
    points: int
    entries: Any


def is_file(X: Any) -> bool:
    return isinstance(X, str | PathLike)


def all_pairs(X: Any) -> Any:
    """A DataFrame whose rows and columns name the same points, in one order. Else None."""
    index = index_of(X) if X.shape[0] == X.shape[1] else None
    return None if index is None else aligned(X, index)


def square_of(X: Any, reading: Reading) -> Square | None:
    """The matrix in a DataFrame whose rows and columns name the same points."""
    if not is_pandas(X) or reading.format == "edges":
        return None
    pairs = aligned(X, X.index) if has_headings(X) else all_pairs(X)
    if pairs is None:
        if reading.wants_features() is False:
            check_order(X, index_of(X))
        return None
    for name in set(reading.given(*OF_TABLES)) - {"format"}:
        raise TypeError(f"{name} does not apply, since X is a matrix that names its points")
    return Square(len(X), entries(pairs))


def is_table(X: Any, reading: Reading) -> bool:
    """Whether the command's rules say what `X` means. Otherwise `affinity` alone does."""
    if sparse.issparse(X):
        is_square = X.shape == (X.shape[0],) * 2
        return is_square and reading.wants_features() is not True and reading.affinity is None
    if not is_frame(X):
        return is_file(X) or is_network(X)
    types, (rows, width) = number_types(X), X.shape
    if is_pandas(X) and (X.index.nlevels, width) == (2, 1) and not reading.wants_features():
        raise ValueError(
            "the two levels of the index may be the ends of edges; for those use "
            "reset_index(), and for one feature give points=True"
        )
    if types is None or reading.given(*OF_TABLES):
        return True
    if reading.affinity in GRAPHS:
        return width not in (rows, 3)
    if all_pairs(X) is not None:
        return True
    if rows == width > 3:
        return False
    if reading.wants_features() is False:
        return True
    if not has_headings(X):
        return width in (2, 3) and (len(types) > 1 or types <= {"int32", "int64"})
    return width <= MOST_EDGE_COLUMNS or len(types) > 1


def _numbered(frame: Any, reading: Reading) -> Reading:
    """Where pandas labels columns with integers, those go before the numbers from 1."""
    labels = enumerate(labels_of(frame), 1)
    numbers = {str(label): str(place) for place, label in labels if not isinstance(label, str)}

    def number(name: str) -> str:
        return numbers.get(name, name)

    return replace(
        reading,
        columns=[*map(number, reading.columns)],
        where=[re.sub(r"^\s*(\d+)\b", lambda at: number(at[1]), text) for text in reading.where],
        **{name: getattr(reading, name) and number(getattr(reading, name)) for name in COLUMNS},  # type: ignore[arg-type]
    )


def content(X: Any, reading: Reading, threads: int) -> tuple[File | Frame, Reading]:
    """A file or a data frame as Rust takes it, and how to read that."""
    if is_file(X):
        return X, reading
    if not is_frame(X):
        raise TypeError(f"this needs the name of a file or a data frame, not {type(X).__name__}")
    for name in reading.given(*OF_FILES):
        raise TypeError(f"{name} is for a file, but X is a data frame")
    frame = typed(X, None, threads)
    # Columns without headings are read as those of a file, in which whole numbers are ids. But a
    # frame of one type may have been an array of features, so it keeps its labels, and its doubt.
    is_uniform = len(number_types(X) or ()) == 1 and reading.wants_features() is None
    if not has_headings(X) and (reading.columns or not is_uniform):
        frame.headings[:] = (f"V{place + 1}" for place in range(len(frame.series)))
    return frame, _numbered(X, reading)


def load_table(X: Any, reading: Reading, threads: int) -> Data:
    points, names, is_numeric = reading.wants_features(), None, False
    if reading.affinity == "precomputed_distance":
        reading = replace(reading, distances=True)
    source: File | Frame | Square
    if is_network(X):
        source, reading = _edges_of(X, reading)
        points, names = False, node_names(X)
    elif sparse.issparse(X):
        for name in set(reading.given(*OF_TABLES)) - {"ids"}:
            raise TypeError(f"{name} is for a file or a data frame, but X is a sparse matrix")
        source, reading = Square(X.shape[0], entries(X)), replace(reading, index_base=0)
    elif not points and (pairs := square_of(X, reading)) is not None:
        source, names = pairs, index_of(X)
    else:
        source, reading = content(X, reading, threads)
        is_numeric = is_frame(X) and number_types(X) is not None
    reading = replace(reading, points=points)
    return _native.read_table(source, reading, reading.job, id_texts(names), is_numeric, threads)


def _edges_of(graph: Any, reading: Reading) -> tuple[Frame, Reading]:
    if reading.wants_features():
        raise ValueError("an argument for features was given, but X is a graph")
    if len(reading.columns) > 1 or set(reading.given(*OF_TABLES)) - {"columns"}:
        raise ValueError("a network takes only `columns`, with one attribute of its edges")
    edges, size, is_directed = network(graph, next(iter(reading.columns), None))
    if size == 0:
        raise ValueError("there are no points: the graph has no node")
    columns = [str(place + 1) for place in range(len(edges.series))]
    directed = is_directed if reading.directed is None else reading.directed
    return edges, replace(reading, columns=columns, size=size, index_base=0, directed=directed)
