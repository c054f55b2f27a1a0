"""The jobs of the `sparse-ap` command, as functions.

`X`, `affinity`, `n_neighbors` and `n_jobs` are as for `AffinityPropagation`. A result holds its
input as it was read, so the functions that take one need neither `affinity` nor
`n_neighbors`, and take None for `X`.
"""

from collections.abc import Iterable
from os import PathLike
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._inputs import METRICS, Reading, integers, load, load_points
from ._native import Clusters, Data
from ._options import Options, group_count, label_texts, one_of, threads, whole
from ._origin import Origin, recall, shape_of
from ._results import Clustering, Comparison, Cover, Merge, Result, SweepPoint

_Kind = TypeVar("_Kind", bound=Clustering)


def _remembering(
    result: _Kind,
    X: Any,
    reading: Reading,
    data: Data,
    clusters: Clusters,
    labels: list[str] | None = None,
) -> _Kind:
    object.__setattr__(result, "_origin", Origin(reading, shape_of(X), X, data, clusters, labels))
    return result


def cluster(
    X: Any,
    *,
    affinity: str = "euclidean",
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    n_groups: int | str | None = None,
    labels: ArrayLike | None = None,
    details: bool = False,
    **options: Any,
) -> Result:
    """Cluster `X`. With `details`, keep each iteration's scores in `history`.

    `n_groups`, a number or "auto", also joins the clusters into `groups`, as `merge` does.
    `labels` are known classes, one for each point or None. They never change the result, but give
    it `adjusted_rand_index` and `purity`, and its plots their colours.

    The options are `preference`, `preferences`, `n_clusters`, `within`, `distinct`, `priority`,
    `preset`, `effort`, `certify`, `damping`, `max_iter`, `convergence_iter`, `noise`, `seed`,
    `paths`, `squared`, `directed` and `sample_weight`.
    """
    checked = Options.of(**options)
    groups = None if n_groups is None else group_count(n_groups)
    reading = Reading(affinity, n_neighbors, checked)
    data = load(X, reading, n_jobs)
    known = label_texts(labels)
    fields, clusters = data.cluster(checked, groups, known, bool(details), threads(n_jobs))
    return _remembering(Result(**fields), X, reading, data, clusters, known)


def sweep(
    X: Any,
    preferences: Iterable[float | str] | None = None,
    *,
    steps: int = 10,
    affinity: str = "euclidean",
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
    checked = Options.of(preference=0.0 if given else None, **options)
    data = load(X, Reading(affinity, n_neighbors, checked), n_jobs)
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
    affinity: str = "euclidean",
    links: str = "directed",
    exact: bool | None = None,
    n_jobs: int | None = None,
) -> tuple[sparse.csr_array, float]:
    """Each point's similarities to its nearest others, and the estimated recall of the search.

    `links` is `directed`, `union` or `mutual`. Unless `exact` says, only large sets in many
    dimensions are searched approximately.
    """
    links = one_of("links", links, ("directed", "union", "mutual"))
    data = load_points(X, affinity, (whole("n_neighbors", n_neighbors, 1), links, exact), n_jobs)
    rows = data.rows()
    shape = (len(rows["indptr"]) - 1,) * 2
    graph = sparse.csr_array((rows["data"], rows["indices"], rows["indptr"]), shape=shape)
    return graph, 1.0 if data.recall is None else data.recall


def kcenter(
    X: Any,
    n_clusters: int | None = None,
    *,
    radius: float | None = None,
    start: int = 0,
    paths: bool = False,
    squared: bool = False,
    directed: bool = False,
    affinity: str = "euclidean",
    n_jobs: int | None = None,
) -> Cover:
    """Farthest-first centres, until there are `n_clusters` or all points are within `radius`.

    Features are measured by plain distance, and a graph by its shortest paths. With `paths`,
    those are as for `cluster`: both ways, and over similarities too.
    """
    count = None if n_clusters is None else whole("n_clusters", n_clusters, 1)
    options = Options(paths=paths, squared=squared, directed=directed)
    reading = Reading(affinity, None, options if paths else None)
    data = load(X, reading, n_jobs)
    first = whole("start", start, 0, 2**32 - 1)
    fields, clusters = data.kcenter(first, count, radius, threads(n_jobs))
    return _remembering(Cover(**fields), X, reading, data, clusters)


def silhouette(
    X: Any, clustering: Clustering, *, affinity: str | None = None, n_jobs: int | None = None
) -> float | None:
    """The mean silhouette, sampled for large inputs. None with one cluster, or one per point."""
    origin = clustering._origin
    if origin and origin.reading.affinity not in METRICS:
        origin = None
    metric = None if affinity is None else one_of("affinity", affinity, METRICS)
    data = recall(X, origin, metric, None, n_jobs)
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
    such as MMseqs2's or mcl's, in which the points go by their `names`.
    """
    if ours is None:
        checked, clusters = Options.of(**options), None
        data = load(X, Reading(affinity or "euclidean", n_neighbors, checked), n_jobs)
    else:
        earlier = ours._origin.reading.options if ours._origin else None
        weights = options.get("sample_weight", earlier.sample_weight if earlier else None)
        checked = Options(preference=ours.preferences, sample_weight=weights)
        clusters = ours._clusters()
        data = recall(X, ours._origin, affinity, n_neighbors, n_jobs)
    if isinstance(theirs, str | PathLike):
        if centers is not None:
            raise ValueError("centers go with an array of labels, not with a file")
        theirs = data.read_result(theirs, None if names is None else [str(name) for name in names])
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
