"""From what users have to the solver's input. Nothing here changes what it is given."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ._native import Data
from ._options import Options, one_of, threads, whole
from ._results import Floats, Integers

# scikit-learn's "euclidean" is the negative squared distance.
METRICS = {
    "euclidean": "sqeuclidean",
    "sqeuclidean": "sqeuclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cosine": "cosine",
    "correlation": "correlation",
}
GRAPHS = ("precomputed", "precomputed_distance", "triples", "neighbor_similarities")


@dataclass(frozen=True)
class Reading:
    distances: bool
    directed: bool | None
    like_matlab: bool
    has_preference: bool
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


def neighbour_lists(X: tuple[Any, Any]) -> tuple[Any, Floats]:
    """The indices and their values, in whichever order they came: faiss puts distances first."""
    indices, values = map(np.asarray, X)
    if indices.dtype.kind not in "iu":
        indices, values = values, indices
    if indices.dtype.kind not in "iu" or indices.shape != values.shape:
        found = " and ".join(f"{part.dtype} {part.shape}" for part in (indices, values))
        raise ValueError(
            f"neighbour lists are integer indices and values of one shape, not {found}"
        )
    return indices, floats(values)


def load(
    X: Any, affinity: str, options: Options, n_neighbors: int | None, n_jobs: int | None
) -> Data:
    one_of("affinity", affinity, (*METRICS, *GRAPHS))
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
    reading = Reading(
        affinity == "precomputed_distance",
        True,
        options.preset == "matlab",
        options.has_preference,
        threads(n_jobs),
    )
    if is_neighbour_lists(X):
        indices, values = neighbour_lists(X)
        reading = replace(reading, distances=affinity != "neighbor_similarities")
        return Data.from_neighbours(indices.shape[1], floats(indices), values, reading)
    if affinity == "neighbor_similarities":
        raise TypeError(f"{affinity} takes a tuple of two arrays, not {type(X).__name__}")
    matrix = X if sparse.issparse(X) else floats(X)
    is_square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    if (
        not sparse.issparse(X)
        and matrix.shape[1:] == (3,)
        and (affinity == "triples" or not is_square)
    ):
        return load_triples(matrix, replace(reading, directed=None), options)
    if not is_square or affinity == "triples":
        wanted = "M x 3" if affinity == "triples" else "a square matrix or M x 3 triples"
        raise ValueError(f"the similarities must be {wanted}, but have the shape {matrix.shape}")
    if not sparse.issparse(X):
        return Data.from_matrix(len(matrix), matrix, reading)
    if X.format == "csr":
        return Data.from_rows(
            integers(X.indptr), integers(X.indices[: X.nnz]), floats(X.data[: X.nnz]), reading
        )
    # This keeps stored zeros and repeated pairs, which converting to CSR would sum.
    triples = X.tocoo()
    return Data.from_edges(
        X.shape[0], integers(triples.row), integers(triples.col), floats(triples.data), reading
    )


def load_triples(triples: Floats, reading: Reading, options: Options) -> Data:
    ids = triples[:, :2]
    is_bad = ~((ids >= 0) & (ids < 2**32 - 2) & (ids == np.floor(ids)))
    if is_bad.any():
        row, column = np.argwhere(is_bad)[0]
        raise ValueError(
            f"triple {row} has the id {ids[row, column]}, which is not a position from 0; "
            "a matrix of similarities must be square"
        )
    points = max(
        int(ids.max(initial=-1)) + 1,
        np.size(options.preference) if np.ndim(options.preference) else 0,
    )
    return Data.from_edges(
        points, integers(ids[:, 0]), integers(ids[:, 1]), floats(triples[:, 2]), reading
    )


def load_points(
    X: Any, affinity: str, neighbours: tuple[int, str, bool | None] | None, n_jobs: int | None
) -> Data:
    features = floats(X.toarray() if sparse.issparse(X) else X)
    if features.ndim != 2:
        raise ValueError(f"features must have two dimensions, but have the shape {features.shape}")
    metric = METRICS[one_of("affinity", affinity, METRICS)]
    return Data.from_points(features.shape[1], features, metric, neighbours, threads(n_jobs))


def best_exemplars(X: Any, affinity: str, exemplars: Integers, points: int) -> Integers:
    """For each row of similarities to the fitted points, its best cluster, or -1 if it has none."""
    is_distance = affinity == "precomputed_distance"
    if is_neighbour_lists(X):
        indices, values = neighbour_lists(X)
        count, is_distance = len(indices), affinity != "neighbor_similarities"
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
    values = -values.ravel() if is_distance else values.ravel()
    offers = np.flatnonzero(np.isin(columns, exemplars) & (values != -np.inf))
    if np.isnan(values[offers]).any():
        raise ValueError("X holds NaN")
    clusters = np.searchsorted(exemplars, columns[offers])
    order = np.lexsort((clusters, -values[offers], rows[offers]))
    assigned, first = np.unique(rows[offers][order], return_index=True)
    labels = np.full(count, -1, dtype=np.int64)
    labels[assigned] = clusters[order][first]
    return labels
