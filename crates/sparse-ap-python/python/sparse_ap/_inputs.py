"""From what users have to a content, which the engine reads. Nothing here changes its input."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _native
from ._arrays import floats, is_neighbour_lists, lists, matrix, objects, texts_of
from ._cells import embedding_of, graph_of
from ._columns import Frame, network, typed
from ._frames import (
    SAMPLE,
    as_frame,
    has_headings,
    has_made_up_headings,
    head,
    index_of,
    is_anndata,
    is_frame,
    is_network,
    is_pandas,
    labels_of,
    names_its_points,
    node_names,
    number_types,
)
from ._native import Data
from ._options import (
    COLUMNS,
    OF_ANNDATA,
    OF_FEATURES,
    OF_TABLES,
    Keywords,
    OptionError,
    arguments,
    id_keys,
    id_texts,
    one_of,
    threads,
)

# scikit-learn's "euclidean" is the negative squared distance.
METRICS = {
    "euclidean": "sqeuclidean",
    "sqeuclidean": "sqeuclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cosine": "cosine",
    "correlation": "correlation",
    "haversine": "haversine",
    "tanimoto": "tanimoto",
    "jaccard": "tanimoto",
    "hamming": "hamming",
}
# What each affinity of a graph says besides.
GRAPHS: dict[str, Keywords] = {
    "precomputed": {"presumes_similarities": True},
    "precomputed_distance": {"distances": True},
    "triples": {"format": "edges", "presumes_similarities": True},
    "neighbor_similarities": {"distances": False},
}
# The estimator's advice on an input that could be either.
GRAPH_OR_FEATURES = (
    'for a graph, give affinity="precomputed" or "precomputed_distance"; '
    'for features, give affinity="sqeuclidean"'
)

# No list of edges is wider. So many columns of one type are features, and can stay in that type.
MOST_EDGE_COLUMNS = 64


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph as it was read. It can be clustered as it is, and gives plots its names."""

    matrix: sparse.csr_array
    """The similarities: distances are negated, and undirected edges run both ways."""
    names: list[str]
    """The id of each row and column."""
    notes: list[str]
    """How the file was read."""


def is_file(X: Any) -> bool:
    return isinstance(X, str | PathLike)


def _row_names(X: Any) -> NDArray[Any] | None:
    if isinstance(X, Graph):
        return np.array(X.names, object)
    if is_network(X):
        return node_names(X)
    if is_anndata(X):
        return np.array(X.obs_names, object)
    return index_of(X) if is_pandas(X) else None


def names_of(X: Any, data: Data) -> NDArray[Any] | None:
    """The ids of the points, if they have any besides their positions."""
    if not data.has_ids:
        return _row_names(X) if data.rows_are_points else None
    return objects(data.ids())


def _without_affinity(X: Any, options: Keywords) -> Keywords:
    """The options, with those that `affinity` stands for in its place."""
    options = dict(options)
    affinity = options.pop("affinity", None)
    if isinstance(X, Graph):
        affinity = "precomputed"
    if affinity is None:
        return options
    if one_of("affinity", affinity, [*METRICS, *GRAPHS]) in METRICS:
        return options if is_neighbour_lists(X) else options | {"metric": METRICS[affinity]}
    if options.get("points"):
        raise OptionError(f"points=True needs features, but affinity={affinity!r} is for a graph")
    options |= {"points": False} | GRAPHS[affinity]
    # The engine presumes nothing between points and sites, so an array's affinity must say it.
    if options.get("bipartite") and not is_file(X) and (not is_frame(X) or number_types(X)):
        options.setdefault("distances", False)
    # Neighbour lists hold distances under any name for a graph.
    return options | {"presumes_similarities": None} if is_neighbour_lists(X) else options


def array_of(X: Any) -> Any:
    """The content of neighbour lists, a condensed vector or a matrix."""
    if is_neighbour_lists(X):
        return lists(X)
    if not (isinstance(X, Sequence) or hasattr(X, "__array__") or sparse.issparse(X)):
        kinds = "an array, a data frame, a network or the name of a file"
        raise TypeError(f"X must be {kinds}, but is a {type(X).__name__}")
    X = X if hasattr(X, "shape") else np.asarray(X)
    return floats(X) if len(X.shape) == 1 else matrix(X)


def _is_array(frame: Any, options: Keywords) -> bool:
    """Whether a data frame is only an array of numbers, which is quicker to take whole."""
    types, (rows, width) = number_types(frame), frame.shape
    if types is None or options.keys() & set(OF_TABLES):
        return False
    if has_headings(frame) and is_frame(as_frame(options.get("sites"))):
        # Only a table finds the sites' columns by their headings.
        return False
    if options.get("affinity") in GRAPHS:
        return width in (rows, 3)
    if rows == width > 3:
        return True
    if options.get("points") is False or "distances" in options:
        return False
    if not has_headings(frame):
        return width not in (2, 3) or (len(types) == 1 and not types <= {"int32", "int64"})
    return width > MOST_EDGE_COLUMNS and len(types) == 1


def numbered(frame: Any, options: Keywords) -> Keywords:
    """Where pandas labels columns with integers, those go before the numbers from 1."""
    labels = enumerate(labels_of(frame), 1)
    numbers = {str(label): str(place) for place, label in labels if not isinstance(label, str)}

    def number(name: Any) -> str:
        return numbers.get(str(name), str(name))

    where = [re.sub(r"^\s*(\d+)\b", lambda at: number(at[1]), c) for c in options.get("where", ())]
    renamed = {name: number(options[name]) for name in options.keys() & set(COLUMNS)}
    columns = [*map(number, options.get("columns", ()))]
    return options | renamed | {"columns": columns or None, "where": where or None}


def _has_ends_in_index(X: Any) -> bool:
    """Whether the index of a DataFrame may hold one end of each edge, or both."""
    if not is_pandas(X) or X.shape[1] > MOST_EDGE_COLUMNS:
        return False
    if (X.index.nlevels, X.shape[1]) == (2, 1):
        return True
    rows = head(X, SAMPLE)
    if X.index.nlevels == 1 and (X.index.name is None or X.index.is_unique):
        return False
    frame = typed(rows.reset_index(allow_duplicates=True))
    return _native.holds_edges(frame._replace(stored_index=frame.headings[: X.index.nlevels]))


def _refuse_ends_in_index(caller: str, X: Any, options: Keywords) -> None:
    is_open = not options.get("points") and not options.keys() & {"metric", *OF_FEATURES, *COLUMNS}
    # A frame may list its edges in its columns, whatever its index is.
    if not is_open or "columns" in options or not _has_ends_in_index(X):
        return
    if X.shape[1] == 1 or not _native.holds_edges(typed(head(X, SAMPLE))):
        features = 'affinity="sqeuclidean"' if caller == "fit" else "points=True"
        raise ValueError(
            "the index may hold the ends of edges; for those use reset_index(), "
            f"and for rows of features give {features}"
        )


def _frame_of(X: Any, options: Keywords, n_jobs: int | None) -> tuple[Any, Keywords]:
    frame = typed(X, None, threads(n_jobs))
    # Columns without headings are read as those of a file, in which whole numbers are ids. But a
    # frame of one type may have been an array of features, so it keeps its labels, and its doubt.
    is_open = not options.keys() & {"points", "distances", *OF_TABLES}
    is_unnamed = not has_headings(X) or (has_made_up_headings(X) and not options.keys() & OF_TABLES)
    if is_unnamed and not (is_open and len(number_types(X) or ()) == 1):
        frame.headings[:] = (f"V{place + 1}" for place in range(len(frame.series)))
    return frame, numbered(X, options)


def _is_rectangle(frame: Any, options: Keywords) -> bool:
    """Whether a data frame has a row for each point and a column for each site, and no other."""
    if not options.get("bipartite") or number_types(frame) is None:
        return False
    if options.keys() & {"columns", "where", *COLUMNS} or options.get("format") == "edges":
        return False
    if options.get("format") == "matrix" or not has_headings(frame):
        return True
    # Dropping some rows of a list of pairs leaves an index too, but one of integers without a name.
    is_indexed = is_pandas(frame) and (frame.index.name or frame.index.dtype.kind not in "iu")
    return bool(is_indexed) and not _has_ends_in_index(frame)


def _sites_of(sites: Any, n_jobs: int | None) -> tuple[Any, Any]:
    """The content of the sites' features, and the ids of its rows."""
    if is_frame(sites) and has_headings(sites):
        return typed(sites, None, threads(n_jobs)), id_keys(_row_names(sites))
    return array_of(sites), id_keys(_row_names(sites))


def rows_of(X: Any, options: Keywords, n_jobs: int | None) -> tuple[Any, Any]:
    """The content of rows of features in a file or in memory, and the ids of those rows."""
    if is_file(X):
        return X, None
    if is_frame(X) and (number_types(X) is None or options.keys() & {"columns", *COLUMNS}):
        return typed(X, None, threads(n_jobs)), id_keys(_row_names(X))
    return _sites_of(X, n_jobs)


def _of_anndata(adata: Any, options: Keywords) -> tuple[Any, Keywords]:
    """Its embedding or else its neighbour graph, and the options that read that."""
    options = dict(options)
    use_rep, n_pcs, *keys = (options.pop(name, None) for name in OF_ANNDATA)
    if use_rep is not None or n_pcs is not None:
        if keys != [None, None]:
            raise OptionError(
                "use_rep and n_pcs choose an embedding, so they go with no graph's key"
            )
        return embedding_of(adata, use_rep, n_pcs), {"affinity": "euclidean"} | options
    if options.get("affinity") in METRICS or any(map(options.get, ("points", "n_neighbors"))):
        raise OptionError("an AnnData gives its neighbour graph; for features, give use_rep")
    graph, affinity = graph_of(adata, *keys)
    return graph, {"affinity": affinity} | options


def read(caller: str, X: Any, given: Keywords, n_jobs: int | None) -> Data:
    """Read `X` for the function that is called `caller`."""
    X = named = as_frame(X)
    if is_anndata(X):
        X, given = _of_anndata(X, given)
    for name in sorted(given.keys() & set(OF_ANNDATA)):
        raise OptionError(f"{name} is for an AnnData, but X is a {type(X).__name__}")
    options, row_names = _without_affinity(X, given), lambda: id_keys(_row_names(named))
    # An array means what `affinity` says. A matrix that shows what it is needs none, and then it is
    # read by the command's rules.
    is_as_given = caller != "read_graph"
    if is_file(X):
        content = X
    elif is_network(X):
        content = network(X, options.get("columns", ()))
        options["columns"] = [str(place + 1) for place in range(len(content.edges.series))]
    elif isinstance(X, Graph):
        content = matrix(X.matrix)
    elif not is_frame(X):
        content = array_of(X)
        is_as_given &= not sparse.issparse(X) or "affinity" in given
    elif _is_rectangle(X, given):
        content = matrix(X, labels_of(X))
    elif (
        names_its_points(X)
        and not given.keys() & {"columns", *COLUMNS}
        and given.get("format") != "edges"
    ):
        content, row_names = matrix(X, labels_of(X)), lambda: id_keys(X.index.to_numpy())
        is_as_given = "affinity" in given
    elif _is_array(X, given) and (is_as_given or index_of(X) is not None):
        content = matrix(X, labels_of(X) if has_headings(X) else ())
    else:
        _refuse_ends_in_index(caller, X, options)
        content, options = _frame_of(X, options, n_jobs)
        is_as_given = number_types(X) is not None
    # Values for the points can be long, and do not change how an input is read.
    options |= dict.fromkeys(("labels", "priority", "sample_weight"))
    options["takes_arrays_as_given"] = is_as_given
    has_site_rows = "sites" in options and not is_file(options["sites"])
    sites = _sites_of(as_frame(options.pop("sites")), n_jobs) if has_site_rows else None
    data = _native.read(caller, content, row_names, sites, arguments(options), threads(n_jobs))
    is_table = given.get("bipartite") and isinstance(content, Frame)
    if is_table and id_texts(data.site_ids()) == texts_of(labels_of(X)):
        # Every column has turned out to be a site, so the rows go by their index or position.
        rectangle = given | {"format": "matrix"}
        return read(caller, X, rectangle, n_jobs) if _is_rectangle(X, rectangle) else data
    return data


def load(caller: str, X: Any, options: Keywords, n_jobs: int | None, stacklevel: int = 3) -> Data:
    """Read `X`, and warn of any guess that changes what its values mean."""
    data = read(caller, X, options, n_jobs)
    for warning in data.warnings:
        warnings.warn(warning, UserWarning, stacklevel=stacklevel)
    return data


def is_sparse_graph(X: Any, n_jobs: int | None) -> bool:
    """Whether a matrix that could hold features is a graph, by where its entries lie."""
    if not sparse.issparse(X) or X.shape != (X.shape[0],) * 2 or X.dtype.kind not in "biuf":
        return False
    try:
        return _native.holds_graph(matrix(X), threads(n_jobs))
    except ValueError as doubt:
        raise ValueError(f"{doubt}; {GRAPH_OR_FEATURES}") from None


def may_be_graph(X: Any) -> bool:
    """Whether numbers that will be taken as features have the form of edges, or of their matrix."""
    if sparse.issparse(X):
        return X.shape == (X.shape[0],) * 2 and X.nnz >= X.shape[0] > 2 and not X.diagonal().any()
    if not is_frame(X) or not has_headings(X) or X.shape[1] > MOST_EDGE_COLUMNS:
        return False
    return X.shape[0] > X.shape[1] and _native.holds_edges(typed(head(X, SAMPLE)))


def offers_of(X: Any, names: Any, points: int, n_jobs: int | None) -> tuple[Any, Keywords]:
    """The content of new points' values with so many old `points`, and how to read that."""
    edges = {"format": "edges"}
    if is_file(X):
        return X, edges
    if not is_frame(X):
        return array_of(X), {}
    if number_types(X) is None or X.shape[1] <= 3 < points:
        _refuse_ends_in_index("predict", X, edges)
        return _frame_of(X, edges, n_jobs)
    is_headed = has_headings(X) or (names is not None and set(labels_of(X)) == set(names))
    return matrix(X, labels_of(X) if is_headed else ()), {}
