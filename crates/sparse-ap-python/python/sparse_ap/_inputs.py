"""From what users have to the solver's input. Nothing here changes what it is given."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _native
from ._arrays import (
    Floats,
    Triples,
    entries,
    features,
    floats,
    integers,
    is_neighbour_lists,
    neighbour_lists,
    square,
)
from ._files import Graph
from ._frames import aligned, check_order, index_of, is_network, is_pandas, node_names
from ._native import Data
from ._options import Options, threads
from ._reading import GRAPHS, METRICS, OF_FEATURES, OF_TABLES, Reading
from ._tables import all_pairs, is_table, load_table


class GraphReading(NamedTuple):
    distances: bool | None
    directed: bool | None
    options: Options | None
    threads: int


def settled(X: Any, reading: Reading) -> Reading:
    """With the `affinity` that an array has by default."""
    has_features = reading.wants_features()
    if reading.affinity is not None or is_table(X, reading):
        return reading
    if is_neighbour_lists(X):
        given = {None: None, True: "precomputed_distance", False: "neighbor_similarities"}
        return replace(reading, affinity=given[reading.distances])
    if isinstance(X, Graph) or has_features is False:
        graph = "precomputed_distance" if reading.distances else "precomputed"
        return replace(reading, affinity=graph)
    if has_features is None and _may_be_triples(X):
        warnings.warn(
            'the rows were taken as features, but may be triples; if so, give affinity="triples"',
            UserWarning,
            stacklevel=4,
        )
    return replace(reading, affinity="euclidean")


def _may_be_triples(X: Any) -> bool:
    """Whether two columns could hold the ids of one set of points, and a third could not."""
    if not isinstance(X, np.ndarray) or X.shape[1:] != (3,) or X.dtype.kind not in "if":
        return False
    first = np.asarray(X[:1000])
    are_counts = ((first >= 0) & (first == np.floor(first))).all(axis=0).tolist()
    return are_counts == [True, True, False] and bool(np.isin(first[:, 0], first[:, 1]).any())


def names_of(X: Any, data: Data | None) -> NDArray[Any] | None:
    """The ids of the points, if they have any besides their positions."""
    if isinstance(X, Graph):
        return np.array(X.names, object)
    if is_network(X):
        return node_names(X)
    if is_pandas(X) and all_pairs(X) is not None:
        return index_of(X)
    if data is None or not data.has_ids:
        has_triples = (
            data is not None and not data.has_features and is_pandas(X) and X.shape[1] == 3
        )
        return index_of(X) if is_pandas(X) and not has_triples else None
    ids = data.ids()
    return np.array(ids, object) if isinstance(ids, list) else ids


def load(X: Any, reading: Reading, n_jobs: int | None, stacklevel: int = 3) -> Data:
    """Read `X`, and warn of any guess that changes what its values mean."""
    if is_table(X, reading):
        data = load_table(X, reading, threads(n_jobs))
    else:
        data = _load_arrays(X, settled(X, reading), n_jobs)
    if reading.paths:
        data = data.along_paths(bool(reading.squared), bool(reading.directed), threads(n_jobs))
    for warning in data.warnings:
        warnings.warn(warning, UserWarning, stacklevel=stacklevel)
    return data


def _load_arrays(X: Any, reading: Reading, n_jobs: int | None) -> Data:
    if not (isinstance(X, Graph | Sequence) or hasattr(X, "__array__") or sparse.issparse(X)):
        kinds = "an array, a data frame, a network or the name of a file"
        raise TypeError(f"X must be {kinds}, but is a {type(X).__name__}")
    has_triples = reading.affinity in GRAPHS and isinstance(X, np.ndarray) and X.shape[1:] == (3,)
    if has_triples and reading.index_base is not None:
        X = X - [reading.index_base, reading.index_base, 0]
        reading = replace(reading, index_base=None)
    for name in reading.given(*OF_TABLES):
        raise TypeError(f"{name} is for a file or a data frame, but X is a {type(X).__name__}")
    affinity = reading.affinity
    if isinstance(X, Graph):
        X, affinity = X.matrix, "precomputed"
    if affinity in METRICS and not is_neighbour_lists(X):
        return load_points(X, reading, n_jobs)
    for name in reading.given(*OF_FEATURES):
        raise ValueError(f"{name}={getattr(reading, name)!r} needs features, but X is a graph")
    is_distance = affinity == "precomputed_distance" or bool(reading.distances)
    known = GraphReading(is_distance, reading.directed, reading.job, threads(n_jobs))
    if is_neighbour_lists(X):
        indices, values = neighbour_lists(X)
        if not is_distance and affinity != "neighbor_similarities":
            known = known._replace(distances=None)
        return _native.read_neighbours(indices.shape, floats(indices), values, known)
    if affinity == "neighbor_similarities":
        raise TypeError(f"{affinity} takes a tuple of two arrays, not {type(X).__name__}")
    return _load_matrix(X, affinity == "triples", known)


def _load_matrix(X: Any, are_triples: bool, reading: GraphReading) -> Data:
    if sparse.issparse(X):
        matrix, reading = X, reading._replace(directed=reading.directed is not False)
    else:
        in_order = aligned(X, X.index) if is_pandas(X) and not are_triples else None
        if in_order is None and not are_triples:
            check_order(X, index_of(X))
        matrix = floats(X if in_order is None else in_order)
        if matrix.ndim == 1 and matrix.size > 0 and not are_triples:
            matrix = square(matrix)
        if matrix.shape[1:] == (3,) and (are_triples or len(matrix) != 3):
            return _load_triples(matrix, reading)
    if are_triples or matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        wanted = "M x 3" if are_triples else "a square matrix or M x 3 triples"
        raise ValueError(f"the similarities must be {wanted}, but have the shape {matrix.shape}")
    return _native.read_entries(matrix.shape[0], entries(matrix), reading)


def _load_triples(triples: Floats, reading: GraphReading) -> Data:
    ends = triples[:, 0], triples[:, 1]
    with np.errstate(invalid="ignore"):
        sources, targets = (integers(end) for end in ends)
    least = min(sources.min(initial=0), targets.min(initial=0))
    most = max(sources.max(initial=-1), targets.max(initial=-1))
    if least < 0 or most >= 2**32 - 2 or (sources != ends[0]).any() or (targets != ends[1]).any():
        ids = triples[:, :2]
        row, column = np.argwhere(~((ids >= 0) & (ids < 2**32 - 2) & (ids == np.floor(ids))))[0]
        raise ValueError(
            f"triple {row} has the id {ids[row, column]}, which is not a position from 0; "
            "a matrix of similarities must be square"
        )
    preference = reading.options.preference if reading.options else 0.0
    points = max(int(most) + 1, np.size(preference) if np.ndim(preference) else 0)
    return _native.read_entries(points, Triples(sources, targets, floats(triples[:, 2])), reading)


def load_points(X: Any, reading: Reading, n_jobs: int | None) -> Data:
    rows = X if sparse.issparse(X) else np.asarray(X)
    if rows.ndim != 2:
        raise ValueError(f"features must have two dimensions, but have the shape {rows.shape}")
    return _native.read_points(rows.shape[1], features(rows), reading.measuring, threads(n_jobs))
