"""From what users have to the solver's input. Nothing here changes what it is given."""

import warnings
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _native
from ._files import Graph
from ._native import Data
from ._options import Options, one_of, threads, whole

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# scikit-learn's "euclidean" is the negative squared distance.
METRICS = {
    "euclidean": "sqeuclidean",
    "sqeuclidean": "sqeuclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cosine": "cosine",
    "correlation": "correlation",
    "tanimoto": "tanimoto",
    "jaccard": "tanimoto",
    "hamming": "hamming",
}
GRAPHS = ("precomputed", "precomputed_distance", "triples", "neighbor_similarities")


@dataclass(frozen=True)
class Reading:
    """All that decides what an input means."""

    affinity: str
    n_neighbors: int | None
    options: Options | None
    """Of the job that it is read for, or None for a cover."""


@dataclass(frozen=True)
class GraphReading:
    distances: bool | None
    directed: bool | None
    options: Options | None
    threads: int


def floats(values: Any) -> Floats:
    """Contiguous single or double precision numbers, which are copied only if they are not yet."""
    array = np.asarray(values)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"the input must hold real numbers, but holds {array.dtype}")
    return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["C", "A"])


def integers(values: Any) -> Integers:
    array = np.asarray(values)
    return np.require(array, np.int32 if array.dtype == np.int32 else np.int64, ["C", "A"])


def is_neighbour_lists(X: Any) -> bool:
    return isinstance(X, tuple) and len(X) == 2 and all(np.ndim(part) == 2 for part in X)


def neighbour_lists(X: tuple[Any, Any], points: int | None = None) -> tuple[Any, Floats]:
    """The indices and their values, in whichever order they came: faiss puts distances first."""
    indices, values = map(np.asarray, X)
    if indices.dtype.kind not in "iu":
        indices, values = values, indices
    if indices.dtype.kind not in "iu" or indices.shape != values.shape:
        found = " and ".join(f"{part.dtype} {part.shape}" for part in (indices, values))
        raise ValueError(
            f"neighbour lists are integer indices and values of one shape, not {found}"
        )
    if values.dtype.kind in "iu" and _native.has_indices_second(
        indices.shape, floats(indices), floats(values), points or len(indices)
    ):
        indices, values = values, indices
    return indices, floats(values)


def row_names(X: Any) -> list[str] | None:
    """The names of a DataFrame's rows, or of a graph's points."""
    if isinstance(X, Graph):
        return X.names
    is_frame = hasattr(X, "columns") and hasattr(X, "iloc")
    return [str(name) for name in X.index] if is_frame else None


def aligned(X: Any, names: list[str] | None) -> Any:
    """A DataFrame with its columns in the order of `names`, if it has just those. Else `X`."""
    if names is None or not hasattr(X, "iloc") or row_names(X) is None:
        return X
    places = {str(name): place for place, name in enumerate(X.columns)}
    if len(places) == len(X.columns) == len(names) and places.keys() == set(names):
        return X.iloc[:, [places[name] for name in names]]
    return X


def square(pairs: Floats) -> Floats:
    """The matrix of a vector from SciPy's `pdist`, which has no diagonal."""
    from scipy.spatial.distance import squareform

    matrix: Floats = squareform(pairs, checks=False)
    np.fill_diagonal(matrix, np.nan)
    return matrix


def load(X: Any, reading: Reading, n_jobs: int | None, stacklevel: int = 3) -> Data:
    """Read `X`, and warn of any guess that changes what its values mean."""
    options = reading.options
    data = _load(X, reading.affinity, options, reading.n_neighbors, n_jobs)
    if options and options.paths:
        data = data.along_paths(bool(options.squared), bool(options.directed), threads(n_jobs))
    for warning in data.warnings:
        warnings.warn(warning, UserWarning, stacklevel=stacklevel)
    return data


def _load(
    X: Any, affinity: str, options: Options | None, n_neighbors: int | None, n_jobs: int | None
) -> Data:
    one_of("affinity", affinity, (*METRICS, *GRAPHS))
    if isinstance(X, str | PathLike):
        raise TypeError(f"X must hold the data; for the graph in a file, give read_graph({X!r})")
    if isinstance(X, Graph):
        X, affinity = X.matrix, "precomputed"
    if affinity in METRICS and not is_neighbour_lists(X):
        return load_points(
            X,
            affinity,
            None
            if n_neighbors is None
            else (whole("n_neighbors", n_neighbors, 1), "directed", None),
            n_jobs,
        )
    if n_neighbors is not None:
        raise ValueError(f"n_neighbors={n_neighbors!r} needs features, but the input is a graph")
    # Triples and a full matrix may be undirected, unless paths are to follow their direction.
    guess = True if options and options.directed else None
    options = None if options and options.paths else options
    reading = GraphReading(affinity == "precomputed_distance", True, options, threads(n_jobs))
    if is_neighbour_lists(X):
        indices, values = neighbour_lists(X)
        distances = {"precomputed_distance": True, "neighbor_similarities": False}.get(affinity)
        reading = replace(reading, distances=distances)
        return _native.read_neighbours(indices.shape, floats(indices), values, reading)
    if affinity == "neighbor_similarities":
        raise TypeError(f"{affinity} takes a tuple of two arrays, not {type(X).__name__}")
    matrix = (
        X
        if sparse.issparse(X)
        else floats(aligned(X, row_names(X) if affinity != "triples" else None))
    )
    if matrix.ndim == 1 and matrix.size > 0 and affinity != "triples" and not sparse.issparse(X):
        matrix = square(matrix)
    is_square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    if (
        not sparse.issparse(X)
        and matrix.shape[1:] == (3,)
        and (affinity == "triples" or not is_square)
    ):
        return load_triples(matrix, replace(reading, directed=guess))
    if not is_square or affinity == "triples":
        wanted = "M x 3" if affinity == "triples" else "a square matrix or M x 3 triples"
        raise ValueError(f"the similarities must be {wanted}, but have the shape {matrix.shape}")
    if not sparse.issparse(X):
        return _native.read_matrix(len(matrix), matrix, replace(reading, directed=guess))
    if X.format == "csr":
        return _native.read_rows(
            integers(X.indptr), integers(X.indices[: X.nnz]), floats(X.data[: X.nnz]), reading
        )
    # This keeps stored zeros and repeated pairs, which converting to CSR would sum.
    triples = X.tocoo()
    return _native.read_edges(
        X.shape[0], integers(triples.row), integers(triples.col), floats(triples.data), reading
    )


def load_triples(triples: Floats, reading: GraphReading) -> Data:
    ids = triples[:, :2]
    is_bad = ~((ids >= 0) & (ids < 2**32 - 2) & (ids == np.floor(ids)))
    if is_bad.any():
        row, column = np.argwhere(is_bad)[0]
        raise ValueError(
            f"triple {row} has the id {ids[row, column]}, which is not a position from 0; "
            "a matrix of similarities must be square"
        )
    preference = reading.options.preference if reading.options else 0.0
    points = max(int(ids.max(initial=-1)) + 1, np.size(preference) if np.ndim(preference) else 0)
    return _native.read_edges(
        points, integers(ids[:, 0]), integers(ids[:, 1]), floats(triples[:, 2]), reading
    )


def features(rows: Any) -> Any:
    """The arrays of a sparse matrix, or the values of a full one without widening them."""
    if sparse.issparse(rows):
        rows = rows.tocsr()
        used = slice(rows.nnz)
        return integers(rows.indptr), integers(rows.indices[used]), floats(rows.data[used])
    if rows.dtype in (np.bool_, np.uint8):
        return np.ascontiguousarray(rows).view(np.uint8)
    is_small = rows.dtype.kind in "iuf" and rows.itemsize <= 2
    return floats(rows.astype(np.float32) if is_small else rows)


def load_points(
    X: Any, affinity: str, neighbours: tuple[int, str, bool | None] | None, n_jobs: int | None
) -> Data:
    rows = X if sparse.issparse(X) else np.asarray(X)
    if rows.ndim != 2:
        raise ValueError(f"features must have two dimensions, but have the shape {rows.shape}")
    metric = METRICS[one_of("affinity", affinity, METRICS)]
    return _native.read_points(rows.shape[1], features(rows), metric, neighbours, threads(n_jobs))


def best_exemplars(
    X: Any, is_distance: bool, exemplars: Integers, points: int, within: float | None
) -> Integers:
    """For each row of similarities to the fitted points, its best cluster, or -1 if it has none."""
    if is_neighbour_lists(X):
        indices, values = neighbour_lists(X, points)
        count = len(indices)
        rows, columns = np.repeat(np.arange(count), indices.shape[1]), indices.ravel()
    else:
        matrix = X.tocoo() if sparse.issparse(X) else floats(X)
        if matrix.ndim != 2 or matrix.shape[1] != points:
            raise ValueError(
                f"X must have a column for each of {points} fitted points, "
                f"but has the shape {matrix.shape}"
            )
        count = matrix.shape[0]
        if sparse.issparse(X):
            rows, columns, values = matrix.row, matrix.col, floats(matrix.data)  # type: ignore[union-attr]
        else:
            rows, columns = np.repeat(np.arange(count), len(exemplars)), np.tile(exemplars, count)
            values = matrix[:, exemplars]
    offers = np.flatnonzero(np.isin(columns, exemplars))
    clusters = integers(np.searchsorted(exemplars, columns[offers]))
    return np.array(
        _native.best_clusters(
            count, integers(rows[offers]), clusters, values.ravel()[offers], is_distance, within
        ),
        dtype=np.int64,
    )
