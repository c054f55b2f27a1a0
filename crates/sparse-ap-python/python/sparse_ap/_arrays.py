"""NumPy's and SciPy's arrays in the forms that Rust takes. They are copied only if they must be."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Matrix(NamedTuple):
    shape: tuple[int, int]
    values: NDArray[Any]
    """All of them row by row, or the stored ones."""
    headings: list[str]
    columns: Integers | None = None
    """Those of a sparse matrix's values, which have `offsets` or `rows` too."""
    offsets: Integers | None = None
    rows: Integers | None = None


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


def objects(values: NDArray[Any] | list[str] | None) -> NDArray[Any] | None:
    """The engine's texts as an array. Its arrays of integer ids stay as they are."""
    return np.array(values, object) if isinstance(values, list) else values


def _is_binary(name: object) -> bool:
    return isinstance(name, bytes) and (0 in name or name.decode(errors="ignore").encode() != name)


def texts_of(names: Iterable[object]) -> list[str]:
    """Ids as text. Bytes are UTF-8, unless any are not; then all are keys, and written in hex."""
    names = [*names]
    spell = bytes.hex if any(map(_is_binary, names)) else bytes.decode
    return [spell(name) if isinstance(name, bytes) else str(name) for name in names]


def is_neighbour_lists(X: Any) -> bool:
    return isinstance(X, tuple) and len(X) == 2 and all(np.ndim(part) == 2 for part in X)


def lists(X: tuple[Any, Any]) -> tuple[Matrix, ...]:
    """Integers stay integers, which shows the engine where the indices are."""
    parts = [
        integers(part) if part.dtype.kind in "iu" else floats(part) for part in map(np.asarray, X)
    ]
    return tuple(Matrix(part.shape, part, []) for part in parts)


def matrix(X: Any, labels: Iterable[object] = ()) -> Matrix:
    """Small types stay small. Stored zeros stay, as do repeats, which a conversion would sum."""
    headings = texts_of(labels)
    if len(X.shape) != 2:
        raise ValueError(f"X must have two dimensions, but has the shape {X.shape}")
    if sparse.issparse(X) and X.format == "csr":
        values, columns = floats(X.data[: X.nnz]), integers(X.indices[: X.nnz])
        return Matrix(X.shape, values, headings, columns, offsets=integers(X.indptr))
    if sparse.issparse(X):
        X = X.tocoo(copy=False)
        return Matrix(X.shape, floats(X.data), headings, integers(X.col), rows=integers(X.row))
    rows = np.asarray(X)
    if rows.dtype in (np.bool_, np.uint8):
        return Matrix(X.shape, np.ascontiguousarray(rows).view(np.uint8), headings)
    if rows.dtype.kind in "iuf" and rows.itemsize <= 2:
        rows = rows.astype(np.float32)
    return Matrix(X.shape, floats(X if rows.dtype == object else rows), headings)
