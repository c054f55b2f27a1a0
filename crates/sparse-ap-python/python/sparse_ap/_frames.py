"""Recognises data frames, networks and AnnData, and finds their headings and the names of rows.

None of their libraries is needed: an object can only be theirs once the user has imported them.
Frames are those of pandas, polars and pyarrow. Other tables come through Arrow's C stream.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The rows by which a table is judged.
SAMPLE = 1000


def is_of(value: Any, library: str, *classes: str) -> bool:
    return any(isinstance(value, getattr(sys.modules.get(library), name, ())) for name in classes)


def is_pandas(X: Any) -> bool:
    return is_of(X, "pandas", "DataFrame")


def is_series(values: Any) -> bool:
    return is_of(values, "pandas", "Series")


def is_frame(X: Any) -> bool:
    return is_pandas(X) or is_of(X, "polars", "DataFrame") or is_of(X, "pyarrow", "Table")


def as_frame(X: Any) -> Any:
    """A table of another kind as one of pyarrow or polars, and anything else as it is."""
    is_column = is_series(X) or is_of(X, "polars", "Series") or is_of(X, "pyarrow", "ChunkedArray")
    if is_of(X, "pyarrow", "RecordBatch"):
        return sys.modules["pyarrow"].Table.from_batches([X])
    if is_frame(X) or is_column or not hasattr(X, "__arrow_c_stream__"):
        return X
    if find_spec("pyarrow"):
        return import_module("pyarrow").table(X)
    if find_spec("polars"):
        return import_module("polars").DataFrame(X)
    raise TypeError(f"to read a {type(X).__name__}, install pyarrow or polars")


def is_anndata(X: Any) -> bool:
    return is_of(X, "anndata", "AnnData")


def is_network(X: Any) -> bool:
    return is_of(X, "igraph", "Graph") or is_of(X, "networkx", "Graph")


def labels_of(frame: Any) -> list[Any]:
    """The labels of its columns, which need not be text."""
    return list(frame.column_names if is_of(frame, "pyarrow", "Table") else frame.columns)


def has_headings(frame: Any) -> bool:
    return labels_of(frame) != list(range(frame.shape[1]))


def has_made_up_headings(frame: Any) -> bool:
    """Whether they are those that polars or pyarrow gives a file without a header."""
    stem, first = ("column_", 1) if is_of(frame, "polars", "DataFrame") else ("f", 0)
    made_up = [f"{stem}{first + place}" for place in range(frame.shape[1])]
    return not is_pandas(frame) and labels_of(frame) == made_up


def head(frame: Any, rows: int) -> Any:
    return frame.head(rows) if hasattr(frame, "head") else frame[:rows]


def stored_index(frame: Any) -> list[str]:
    """The headings of the columns that were the index of pandas before the frame was saved."""
    about = frame.schema.pandas_metadata if is_of(frame, "pyarrow", "Table") else None
    named = (about or {}).get("index_columns", ())
    labels = (label for label in labels_of(frame) if isinstance(label, str))
    found = [h for h in labels if h in named or h.startswith(("Unnamed: 0", "__index_level_"))]
    # Only pandas gives a name to the corner of a file's header.
    is_corner_blank = labels_of(frame)[:1] == [""] and labels_of(frame).count("") == 1
    return [*found, ""] if is_corner_blank else found


def number_types(frame: Any) -> set[str] | None:
    """The types of its columns, or None unless they are all plain numbers, and none an index."""
    if stored_index(frame):
        return None
    if is_pandas(frame):
        types = set(frame.dtypes)
        are_numbers = all(kind.kind in "biuf" for kind in types)
    elif is_of(frame, "polars", "DataFrame"):
        types = set(frame.dtypes)
        are_numbers = all(kind.is_numeric() or str(kind) == "Boolean" for kind in types)
    else:
        types, arrow = set(frame.schema.types), sys.modules["pyarrow"].types
        tests = arrow.is_integer, arrow.is_floating, arrow.is_boolean
        are_numbers = all(any(test(kind) for test in tests) for kind in types)
    return {str(kind) for kind in types} if are_numbers else None


def index_of(X: Any) -> NDArray[Any] | None:
    """The index of a DataFrame or Series of pandas, if it is more than the positions."""
    if not is_of(X, "pandas", "DataFrame", "Series"):
        return None
    is_plain = X.index.equals(sys.modules["pandas"].RangeIndex(len(X)))
    return None if is_plain else np.array(X.index)


def is_reordered(X: Any, other: Any) -> bool:
    """Whether two DataFrames or AnnData have the same rows by name, but not by their positions."""
    if is_anndata(X) and is_anndata(other):
        X, other = X.obs, other.obs
    if not (is_pandas(X) and is_pandas(other)) or X.index.equals(other.index):
        return False
    return len(X) == len(other) and bool(X.index.isin(other.index).all())


def names_its_points(X: Any) -> bool:
    """Whether the rows and the columns of a DataFrame have the same names, in any order."""
    if not is_pandas(X) or X.shape[0] != X.shape[1]:
        return False
    is_labelled = has_headings(X) or index_of(X) is not None
    return is_labelled and sorted(map(str, X.index)) == sorted(map(str, X.columns))


def node_names(graph: Any) -> NDArray[Any] | None:
    if is_of(graph, "networkx", "Graph"):
        return np.fromiter(graph, object, len(graph))
    return np.array(graph.vs["name"], object) if "name" in graph.vs.attributes() else None
