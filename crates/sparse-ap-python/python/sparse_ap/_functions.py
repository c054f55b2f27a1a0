"""The jobs of the `sparse-ap` command, as functions.

`X`, `affinity`, `n_neighbors` and `n_jobs` are as for `AffinityPropagation`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._inputs import integers, load, load_points
from ._options import Options, one_of, whole
from ._results import Clustering, Comparison, Cover, Merge, Result, SweepPoint


def cluster(
    X: Any,
    *,
    affinity: str = "euclidean",
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    details: bool = False,
    **options: Any,
) -> Result:
    """Cluster `X`. With `details`, keep each iteration's scores in `history`.

    The options are `preference`, `n_clusters`, `preset`, `effort`, `certify`, `damping`,
    `max_iter`, `convergence_iter`, `noise` and `seed`.
    """
    checked = Options(**options)
    return Result(**load(X, affinity, checked, n_neighbors, n_jobs).cluster(checked, bool(details)))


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
    given = (
        None
        if preferences is None
        else [p if isinstance(p, str) else repr(float(p)) for p in preferences]
    )
    checked = Options(preference=None if given is None else 0.0, **options)
    data = load(X, affinity, checked, n_neighbors, n_jobs)
    return [SweepPoint(*row) for row in data.sweep(given, whole("steps", steps, 2, 1000), checked)]


def merge(
    X: Any,
    clustering: Clustering,
    n_groups: int,
    *,
    affinity: str = "euclidean",
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
) -> Merge:
    """Join the clusters of `X` into `n_groups` of any shape, or more if it has more components."""
    data = load(X, affinity, Options(preference=clustering.similarities), n_neighbors, n_jobs)
    tree = data.merge(clustering.assignment, clustering.similarities)
    groups = np.array(tree.cut(whole("n_groups", n_groups, 1)), dtype=np.int64)[clustering.labels]
    return Merge(groups, np.array(tree.linkage(), float).reshape(-1, 4), clustering.exemplars, tree)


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
    affinity: str = "euclidean",
    n_jobs: int | None = None,
) -> Cover:
    """Farthest-first centres, until there are `n_clusters` or all points are within `radius`.

    Features are measured by plain distance, and a graph by its shortest paths.
    """
    count = None if n_clusters is None else whole("n_clusters", n_clusters, 1)
    data = load(X, affinity, Options(preference=0.0), None, n_jobs)
    return Cover(**data.kcenter(whole("start", start, 0, 2**32 - 1), count, radius))


def silhouette(
    X: Any, clustering: Clustering, *, affinity: str = "euclidean", n_jobs: int | None = None
) -> float | None:
    """The mean silhouette, sampled for large inputs. None with one cluster, or one per point."""
    data = load_points(X, affinity, None, n_jobs)
    return data.silhouette(clustering.assignment, clustering.similarities)


def compare(
    X: Any,
    theirs: ArrayLike,
    ours: Result | None = None,
    *,
    centers: ArrayLike | None = None,
    affinity: str = "euclidean",
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Comparison:
    """Validate and score another tool's result, at the preferences of `ours` or of a new run.

    `theirs` holds each point's exemplar from 0, or with `centers` scikit-learn's labels.
    -1 means that a point has none.
    """
    checked = Options(**options) if ours is None else Options(preference=ours.preferences)
    data = load(X, affinity, checked, n_neighbors, n_jobs)
    ours = ours or Result(**data.cluster(checked, False))
    assignment = integers(np.nan_to_num(np.ravel(theirs), nan=-1))
    if centers is not None:
        exemplars = np.append(integers(centers), -1)
        if assignment.max(initial=-1) >= len(exemplars) - 1 or assignment.min(initial=0) < -1:
            raise ValueError(
                f"the labels must run from -1 to {len(exemplars) - 2}, "
                f"but reach {assignment.min()} and {assignment.max()}"
            )
        assignment = exemplars[assignment]
    return Comparison(**data.compare(assignment, ours.assignment, ours.preferences))
