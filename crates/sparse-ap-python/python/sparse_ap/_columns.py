"""The columns of a data frame, or of a network's edges, in the forms that Rust takes."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats, Integers, floats, integers, texts_of
from ._frames import SAMPLE, is_of, is_pandas, is_series, labels_of, stored_index

# The libraries convert columns without the GIL. From here on that outlasts starting threads.
LEAST_THREADED_ROWS = 50_000


class Texts(NamedTuple):
    codes: Integers
    """Each row's place among the texts, or -1."""
    texts: list[str] | list[bytes]


class Chunk(NamedTuple):
    """Texts that lie end to end, as Arrow keeps them. An empty one is missing."""

    rows: int
    offsets: Integers
    utf8: NDArray[np.uint8]


class Strings(NamedTuple):
    chunks: list[Chunk]


class Objects(NamedTuple):
    objects: NDArray[np.object_]
    otherwise: Callable[[], Texts]
    """Gives the column if not all its cells are `str`."""


class Coded(NamedTuple):
    codes: Integers
    """Each row's place among the levels, or -1."""
    levels: "AnyTexts"


class Times(NamedTuple):
    times: Floats


AnyTexts = Texts | Strings | Objects | Coded
Series = NDArray[Any] | AnyTexts | Times


class Frame(NamedTuple):
    headings: list[str]
    series: list[Series]
    stored_index: Sequence[str] = ()


class Network(NamedTuple):
    edges: Frame
    """Their ends are positions from 0."""
    size: int
    directed: bool


def _chunk(texts: Any) -> Chunk:
    """Of an array of pyarrow. The engine looks these up several times as fast as the libraries."""
    is_short = str(texts.type) == "string"
    texts = texts if is_short else texts.cast("large_string")
    texts = texts.fill_null("") if texts.null_count else texts
    _, offsets, utf8 = (buffer or b"" for buffer in texts.buffers())
    ends = np.frombuffer(offsets, np.int32 if is_short else np.int64)
    return Chunk(len(texts), integers(ends[texts.offset :]), np.frombuffer(utf8, np.uint8))


def _of_arrow(column: Any) -> Strings | Coded:
    chunks = [chunk for chunk in getattr(column, "chunks", [column]) if len(chunk)]
    if not chunks or not str(column.type).startswith("dictionary"):
        return Strings([*map(_chunk, chunks)])
    levels: list[Any] = []
    codes, first = [], 0
    for chunk in chunks:
        # Chunks mostly share one dictionary.
        if not levels or not chunk.dictionary.equals(levels[-1]):
            first += len(levels[-1]) if levels else 0
            levels.append(chunk.dictionary)
        own = np.asarray(chunk.indices.cast("int32").fill_null(-1))
        codes.append(np.where(own < 0, own, own + np.int64(first)) if first else own)
    return Coded(integers(np.concatenate(codes)), Strings([*map(_chunk, levels)]))


def _of_pandas(column: Any) -> AnyTexts:
    def factorized() -> Texts:
        codes, texts = column.factorize()
        return Texts(integers(codes), _spelt(texts.tolist()))

    if getattr(column.dtype, "storage", "") == "pyarrow" and column.dtype.type is str:
        return _of_arrow(sys.modules["pyarrow"].array(column.array))
    if column.dtype.type in (str, np.object_):
        return Objects(np.ascontiguousarray(column.array, object), factorized)
    return factorized()


def _spelt(cells: list[Any]) -> list[str] | list[bytes]:
    """The engine spells bytes, since it knows which columns hold the same ids."""
    if all(isinstance(cell, bytes) for cell in cells):
        return cells
    texts = texts_of(cells)
    # This names a lone surrogate, which the engine cannot take.
    "".join(texts).encode()
    return texts


def _coded(column: Any) -> AnyTexts | None:
    """A column of text, or None for any other."""
    if is_series(column):
        is_arrow = hasattr(column.dtype, "pyarrow_dtype")
        if is_arrow and (coded := _coded(sys.modules["pyarrow"].array(column.array))):
            return coded
        if column.dtype.kind in "biufcmM":
            return None
        if column.dtype != "category":
            first = next(iter(column.head(SAMPLE).dropna()), "")
            is_text = not isinstance(first, Number | list | tuple | np.ndarray)
            return _of_pandas(column) if is_text else None
        levels, codes = column.array.categories, column.array.codes
        if levels.inferred_type == "string":
            return Coded(np.require(codes, np.int32, "C"), _of_pandas(levels.to_series()))
        return _of_pandas(column)
    if is_of(column, "polars", "Series"):
        polars = sys.modules["polars"]
        if column.dtype not in (polars.String, polars.Categorical, polars.Enum):
            return None
        if "pyarrow" in sys.modules:
            return _of_arrow(column.to_arrow())
        column = column.cast(polars.Categorical)
        # Its own codes are shared with other columns, so they may have gaps.
        distinct = column.drop_nulls().unique()
        own = np.asarray(distinct.to_physical())
        places = np.full(int(own.max(initial=0)) + 2, -1, np.int32)
        places[own] = np.arange(len(own))
        codes = places[np.asarray(column.to_physical().cast(polars.Int64).fill_null(-1))]
        return Texts(integers(codes), distinct.cast(polars.String).to_list())
    is_coded = str(column.type).startswith("dictionary") and "binary" not in str(column.type)
    is_text = is_coded or "string" in str(column.type).partition("<")[0]
    return _of_arrow(column) if is_text else None


def _is_missing(cell: Any) -> bool:
    is_nan = isinstance(cell, float | np.floating) and bool(np.isnan(cell))
    return cell is None or is_nan or cell is getattr(sys.modules.get("pandas"), "NA", None)


def _as_texts(values: NDArray[Any]) -> Texts:
    known: dict[str | bytes, int] = {}

    def place(cell: Any) -> int:
        key = cell if isinstance(cell, bytes) else str(cell)
        return -1 if _is_missing(cell) else known.setdefault(key, len(known))

    places = np.fromiter(map(place, values.tolist()), np.int64, len(values))
    return Texts(places, _spelt([*known]))


def _uneven(vectors: list[Any]) -> Texts:
    """Lists of several lengths. The engine refuses the first odd one, so one of each will do."""
    _, firsts, codes = np.unique([*map(np.size, vectors)], return_index=True, return_inverse=True)
    if 2 * np.bincount(codes).max() < len(codes):
        # Lists without a usual length, such as tokens, are no vectors.
        return Texts(np.full(len(codes), -1), [])
    return Texts(integers(codes), [str(np.ravel(vectors[row]).tolist()) for row in firsts])


def _series(values: NDArray[Any]) -> list[Series]:
    """A column that holds a vector in each row gives a series for each place."""
    present = (cell for cell in values if not _is_missing(cell))
    first = next(present, 0) if values.dtype == object and values.ndim == 1 else 0
    if isinstance(first, tuple) and all(isinstance(part, int | str) for part in first):
        # A grid's nodes have such ids. As features, the engine reads them from their text.
        return [_as_texts(values)]
    if np.ndim(first) == 1:
        shape = np.shape(first)
        vectors = [np.full(shape, np.nan) if _is_missing(cell) else cell for cell in values]
        if any(np.shape(vector) != shape for vector in vectors):
            return [_uneven(vectors)]
        values = np.stack(vectors)
    if values.ndim == 2:
        return [series for place in values.T for series in _series(place)]
    if values.dtype.kind in "mM":
        return [Times(np.where(np.isnat(values), np.nan, values.astype(np.int64)))]
    if values.dtype.kind in "iu" and len(values):
        size = max(-int(values.min()), int(values.max()))
        if size >= 2**63:
            return [_as_texts(values)]
        return [np.ascontiguousarray(values, np.int32 if size < 2**31 else np.int64)]
    try:
        return [floats(values)]
    except (TypeError, ValueError):
        return [_as_texts(values)]


def _values(column: Any) -> NDArray[Any]:
    """With NaN for a missing number, and without time zones."""
    if is_series(column):
        column = column.infer_objects()
        if column.dtype.kind == "M":
            return np.asarray(column.to_numpy("datetime64[ns]"))
        if (
            column.dtype.kind in "biuf"
            and not isinstance(column.dtype, np.dtype)
            and column.hasnans
        ):
            return np.asarray(column.to_numpy(float, na_value=np.nan))
    return np.asarray(column)


def _columns(frame: Any) -> list[Any]:
    if is_pandas(frame):
        return [column for _, column in frame.items()]
    return list(frame.get_columns() if is_of(frame, "polars", "DataFrame") else frame.columns)


def typed(frame: Any, wanted: list[str] | None = None, threads: int = 1) -> Frame:
    """All its columns, or those with the `wanted` headings. 0 threads means all."""
    labelled = zip(texts_of(labels_of(frame)), _columns(frame), strict=True)
    chosen = [(label, column) for label, column in labelled if wanted is None or label in wanted]

    def convert(column: Any) -> list[Series]:
        texts = _coded(column)
        return [texts] if texts else _series(_values(column))

    columns = [column for _, column in chosen]
    if threads == 1 or frame.shape[0] < LEAST_THREADED_ROWS:
        converted = [*map(convert, columns)]
    else:
        with ThreadPoolExecutor(threads or None) as pool:
            converted = [*pool.map(convert, columns)]
    result = Frame([], [], stored_index(frame))
    for (label, _), series in zip(chosen, converted, strict=True):
        result.headings.extend([label] * len(series))
        result.series.extend(series)
    return result


def matrix_of(frame: Any, headings: list[str]) -> Floats:
    """The columns of numbers with these headings. The places of a vector share theirs."""
    own = typed(frame, headings)
    columns: list[Any] = []
    for heading in dict.fromkeys(headings):
        named = zip(own.headings, own.series, strict=True)
        found = [series for name, series in named if name == heading]
        if len(found) == 1 and isinstance(found[0], AnyTexts):
            found = [_native.read_vectors(Frame([heading], found)).reshape(frame.shape[0], -1)]
        if not found or not all(isinstance(series, np.ndarray) for series in found):
            raise ValueError(f"X has no column of numbers called {heading!r}, which was fitted")
        columns += found
    return floats(np.column_stack(columns))


def network(graph: Any, columns: list[str]) -> Network:
    """The values of the edges are the attribute in `columns`, or by default any `weight`."""
    if len(columns) > 1:
        raise ValueError("for a network, `columns` is one attribute of its edges")
    attribute = next(iter(columns), None)
    name = attribute or "weight"
    if is_of(graph, "igraph", "Graph"):
        size, ends = graph.vcount(), chain.from_iterable(graph.get_edgelist())
        values = graph.es[name] if name in graph.es.attributes() else []
    else:
        places = {node: place for place, node in enumerate(graph)}
        # NetworkX counts an edge without a weight as 1, where others have one.
        has_weights = name == "weight" and any("weight" in edge[2] for edge in graph.edges.data())
        listed = list(graph.edges(data=name, default=1.0 if has_weights else None))
        size, ends = len(places), chain.from_iterable((places[i], places[k]) for i, k, _ in listed)
        values = [value for *_, value in listed]
    pairs = np.fromiter(ends, np.int32).reshape(-1, 2)
    edges = Frame(["source", "target"], [pairs[:, 0].copy(), pairs[:, 1].copy()])
    if any(value is not None for value in values):
        # None becomes NaN, an unknown pair.
        edges.headings.append(name)
        edges.series.append(np.array(values, float))
    elif attribute and len(pairs):
        raise ValueError(f"no edge has the attribute {attribute!r}")
    return Network(edges, size, graph.is_directed())
