"""The jobs of the `sparse-ap` command, as functions.

`X`, and the arguments that say how to read it, are as for `cluster`. A result holds its input as
it was read, so the functions that take one need none of those, and take None for `X`.
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._arrays import integers
from ._inputs import load, names_of, settled
from ._native import Clusters, Data
from ._options import Options, group_count, id_texts, one_of, threads, whole
from ._origin import Origin, form_of, recall
from ._per_point import has_keys, labels_by_point, options_by_point
from ._reading import METRICS, Reading
from ._results import Clustering, Comparison, Cover, Merge, Result, SweepPoint

_Kind = TypeVar("_Kind", bound=Clustering)


def _remembering(
    kind: type[_Kind],
    found: tuple[dict[str, Any], Clusters],
    X: Any,
    reading: Reading,
    data: Data,
    labels: list[str] | None = None,
) -> _Kind:
    fields, clusters = found
    names = names_of(X, data)
    is_per_point = names is not None and len(names) == len(fields["labels"])
    result = kind(**fields, names=names if is_per_point else None)
    origin = Origin(reading, form_of(X), data.has_features, labels, X, data, clusters)
    object.__setattr__(result, "_origin", origin)
    return result


def _read(X: Any, n_jobs: int | None, **given: Any) -> tuple[Data, Reading, Options]:
    """The input, how it was read, and the options of its job."""
    reading, others = Reading.split(**given)
    options = Options.of(**others)
    reading = settled(X, replace(reading, options=options))
    data = load(X, reading, n_jobs, stacklevel=4)
    if any(map(has_keys, others.values())):
        reading.options = options = Options(**options_by_point(others, X, data))
    return data, reading, options


def _only_reading(X: Any, **given: Any) -> Reading:
    reading, others = Reading.split(**given)
    for name in others:
        raise TypeError(f"there is no argument {name!r}")
    return settled(X, reading)


def cluster(
    X: Any,
    *,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    n_groups: int | str | None = None,
    labels: Any = None,
    details: bool = False,
    **options: Any,
) -> Result:
    """Cluster `X`: a file, a data frame, an igraph or NetworkX graph, or arrays.

    Files, data frames and square sparse matrices are read by the command's rules, and the
    result's `notes` say how. Other arrays hold features, unless `affinity` says otherwise.

    Parameters
    ----------
    n_groups : int or "auto", optional
        Also join the clusters into `groups`, as `merge` does.
    labels : one for each point, or a dict by id, optional
        Known classes. They never change the result, but give it `adjusted_rand_index` and
        `purity`, and its plots their colours.
    details : bool
        Keep each iteration's scores in `history`.
    seed, sample_weight
        The estimator's `random_state`, and the argument of its `fit`. It also describes `affinity`,
        `n_neighbors`, `n_jobs`, `preference`, `preferences`, `n_clusters`, `within`, `distinct`,
        `priority`, `preset`, `effort`, `certify`, `damping`, `max_iter`, `convergence_iter`,
        `noise`, `paths`, `squared` and `directed`.
    points, distances : bool, optional
        Whether the rows are features, and whether the values of a graph are distances.
    standardize, links, exact
        For features: give each mean 0 and deviation 1; and with `n_neighbors`, as for `knn`.
    columns, id_column, weight_column, label_column
        Of a table, by heading or by number from 1. `columns` are two ids and a value, or the
        features. For a network, it is the attribute that holds the values.
    where, ids, format, header, comments, encoding, size, index_base, variable, neighbor_values
        As for `read_graph`.
    """
    groups = None if n_groups is None else group_count(n_groups)
    data, reading, checked = _read(X, n_jobs, affinity=affinity, n_neighbors=n_neighbors, **options)
    ids = id_texts(names_of(X, data)) if has_keys(labels) else None
    points = 0 if labels is None else len(data.ids())
    known = labels_by_point(labels, X, data.has_features, ids, points)
    found = data.cluster(checked, groups, known, bool(details), threads(n_jobs))
    return _remembering(Result, found, X, reading, data, known or data.labels())


def sweep(
    X: Any,
    preferences: Iterable[float | str] | None = None,
    *,
    steps: int = 10,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> list[SweepPoint]:
    """Cluster at each of `preferences`, or at `steps` that run from few clusters to many."""
    given = [
        p if isinstance(p, str) else repr(float(p))
        for p in (() if preferences is None else preferences)
    ]
    if preferences is not None and not given:
        return []
    options |= {"affinity": affinity, "n_neighbors": n_neighbors}
    data, _, checked = _read(X, n_jobs, preference=0.0 if given else None, **options)
    rows = data.sweep(given, whole("steps", steps, 2, 1000), checked, threads(n_jobs))
    return [SweepPoint(*row) for row in rows]


def merge(
    X: Any,
    clustering: Clustering,
    n_groups: int | str = "auto",
    *,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
) -> Merge:
    """Join the clusters of `X` into `n_groups` of any shape, or as many as the data suggests.

    A graph gives more if it has more components, or some that are too small to count.
    """
    data = recall(X, clustering._origin, affinity, n_neighbors, n_jobs)
    fields = data.merge(clustering._clusters(), group_count(n_groups), threads(n_jobs))
    linkage = np.array(fields["_tree"].linkage(), float).reshape(-1, 4)
    return Merge(
        linkage=linkage,
        exemplars=clustering.exemplars,
        _data=data,
        _clustering=clustering,
        **fields,
    )


def knn(
    X: Any,
    n_neighbors: int,
    *,
    affinity: str | None = None,
    links: str = "directed",
    exact: bool | None = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> tuple[sparse.csr_array, float]:
    """Each point's similarities to its nearest others, and the estimated recall of the search.

    `links` is `directed`, `union` or `mutual`. Unless `exact` says, only large sets in many
    dimensions are searched approximately.
    """
    graph = {"n_neighbors": whole("n_neighbors", n_neighbors, 1), "links": links, "exact": exact}
    data = load(X, _only_reading(X, affinity=affinity, **graph, **reading), n_jobs)
    rows = data.rows()
    shape = (len(rows["indptr"]) - 1,) * 2
    matrix = sparse.csr_array((rows["data"], rows["indices"], rows["indptr"]), shape=shape)
    return matrix, 1.0 if data.recall is None else data.recall


def kcenter(
    X: Any,
    n_clusters: int | None = None,
    *,
    radius: float | None = None,
    start: int | str = 0,
    affinity: str | None = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> Cover:
    """Farthest-first centres, until there are `n_clusters` or all points are within `radius`.

    The first is `start`: a position, or an id as text. Features are measured by plain distance,
    and a graph by its shortest paths. With `paths=True`, those are as for `cluster`: both ways,
    and over similarities too.
    """
    count = None if n_clusters is None else whole("n_clusters", n_clusters, 1)
    checked = _only_reading(X, affinity=affinity, **reading)
    data = load(X, checked, n_jobs)
    if isinstance(start, str):
        names = names_of(X, data)
        places = np.flatnonzero(names is not None and names.astype(str) == start)
        if not len(places):
            raise ValueError(f"start={start!r} is not the id of a point")
        start = int(places[0])
    found = data.kcenter(whole("start", start, 0, 2**32 - 1), count, radius, threads(n_jobs))
    return _remembering(Cover, found, X, checked, data)


def silhouette(
    X: Any, clustering: Clustering, *, affinity: str | None = None, n_jobs: int | None = None
) -> float | None:
    """The mean silhouette, sampled for large inputs. None with one cluster, or one per point."""
    origin = clustering._origin
    if origin and not origin.has_features:
        origin = None
    metric = None if affinity is None else one_of("affinity", affinity, METRICS)
    data = recall(X, origin, metric, None, n_jobs)
    if not data.has_features:
        raise ValueError("a silhouette needs features, but X is a graph")
    return data.silhouette(clustering._clusters(), threads(n_jobs))


def compare(
    X: Any,
    theirs: ArrayLike | PathLike[str],
    ours: Result | None = None,
    *,
    centers: ArrayLike | None = None,
    names: Iterable[object] | None = None,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Comparison:
    """Validate and score another tool's result, at the preferences of `ours` or of a new run.

    `theirs` holds each point's exemplar from 0, or with `centers` scikit-learn's labels.
    -1 means that a point has none. It may also be a file that the command's `compare` reads,
    such as MMseqs2's or mcl's, in which the points go by their own ids or by `names`.
    """
    if ours is None:
        data, _, checked = _read(X, n_jobs, affinity=affinity, n_neighbors=n_neighbors, **options)
        clusters = None
    else:
        data, clusters = recall(X, ours._origin, affinity, n_neighbors, n_jobs), ours._clusters()
        given: dict[str, Any] = {
            "preference": ours.preferences,
            "sample_weight": options.get("sample_weight"),
        }
        if has_keys(given["sample_weight"]):
            source = ours._origin.source if ours._origin and X is None else X
            given = options_by_point(given, source, data)
        checked = Options(**given)
        earlier = ours._origin.reading.options if ours._origin else None
        if earlier and "sample_weight" not in options:
            checked.sample_weight = earlier.sample_weight
    if isinstance(theirs, str | PathLike):
        if centers is not None:
            raise ValueError("centers go with an array of labels, not with a file")
        own = names_of(X, data) if ours is None else ours.names
        theirs = data.read_result(theirs, id_texts(own if names is None else names))
    assignment = integers(np.nan_to_num(np.ravel(theirs), nan=-1))
    if centers is not None:
        exemplars = np.append(integers(centers), -1)
        if assignment.max(initial=-1) >= len(exemplars) - 1 or assignment.min(initial=0) < -1:
            raise ValueError(
                f"the labels must run from -1 to {len(exemplars) - 2}, "
                f"but reach {assignment.min()} and {assignment.max()}"
            )
        assignment = exemplars[assignment]
    return Comparison(**data.compare(assignment, clusters, checked, threads(n_jobs)))
