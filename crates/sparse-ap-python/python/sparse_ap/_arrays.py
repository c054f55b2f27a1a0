"""NumPy's and SciPy's arrays in the forms that Rust takes. They are copied only if they must be."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _native

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Rows(NamedTuple):
    offsets: Integers
    columns: Integers
    values: Floats


class Triples(NamedTuple):
    sources: Integers
    targets: Integers
    values: Floats


def floats(values: Any) -> Floats:
    """Contiguous numbers in single or double precision."""
    array = np.asarray(values)
    if array.dtype.kind in "OSU" and any(isinstance(cell, str | bytes) for cell in array.flat[:9]):
        raise TypeError("the input holds text; give edges or features with ids as a data frame")
    if array.dtype.kind not in "biufO":
        raise TypeError(f"the input must hold real numbers, but holds {array.dtype}")
    if array.dtype == object and hasattr(values, "isna"):
        array = np.where(values.isna(), np.nan, array)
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


def square(pairs: Floats) -> Floats:
    """The matrix of a vector from SciPy's `pdist`, which has no diagonal."""
    from scipy.spatial.distance import squareform

    matrix: Floats = squareform(pairs, checks=False)
    np.fill_diagonal(matrix, np.nan)
    return matrix


def entries(matrix: Any) -> Rows | Triples | Floats:
    """A sparse matrix keeps its stored zeros, and repeated pairs, which a conversion would sum."""
    if not sparse.issparse(matrix):
        return floats(matrix)
    if matrix.format == "csr":
        used = slice(matrix.nnz)
        indices, values = integers(matrix.indices[used]), floats(matrix.data[used])
        return Rows(integers(matrix.indptr), indices, values)
    triples = matrix.tocoo(copy=False)
    return Triples(integers(triples.row), integers(triples.col), floats(triples.data))


def features(rows: Any) -> Any:
    """The arrays of a sparse matrix, or the values of a full one without widening them."""
    if sparse.issparse(rows):
        return entries(rows.tocsr())
    if rows.dtype in (np.bool_, np.uint8):
        return np.ascontiguousarray(rows).view(np.uint8)
    is_small = rows.dtype.kind in "iuf" and rows.itemsize <= 2
    return floats(rows.astype(np.float32) if is_small else rows)
