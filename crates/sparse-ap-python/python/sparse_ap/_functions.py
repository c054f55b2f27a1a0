"""The jobs of the `sparse-ap` command, as functions.

`X`, and the arguments that say how to read it, are as for `cluster`. A result holds its input as
it was read, so the functions that take one need none of those, and take None for `X`.
"""

from collections.abc import Iterable
from dataclasses import fields
from os import PathLike
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._arrays import integers, objects
from ._inputs import METRICS, load, names_of
from ._native import Clusters, Data
from ._options import (
    CLAIMS,
    COVERING,
    METHOD,
    READING,
    ROLES,
    SIZES,
    SOLVING,
    GroupCounts,
    Keywords,
    OptionError,
    arguments,
    chosen,
    id_texts,
    one_of,
    threads,
    thresholds,
)
from ._origin import Origin, form_of, lasting, recall
from ._per_point import job_arguments, placed
from ._reading import migrated_values
from ._results import (
    Clustering,
    Comparison,
    Cover,
    Groups,
    Merge,
    Result,
    SweepPoint,
    ThresholdPoint,
)

_Kind = TypeVar("_Kind", bound=Clustering)

# What a result calls some of the engine's fields.
_FIELDS = {
    "labels": "cluster",
    "similarities": "similarity",
    "n_iter": "iterations",
    "groups": "group",
}


def _remembering(
    kind: type[_Kind],
    found: dict[str, Any],
    clusters: Clusters,
    X: Any,
    options: Keywords,
    data: Data,
) -> _Kind:
    found["names"], found["site_names"] = names_of(X, data), objects(data.site_ids())
    for name in ("texts", "site_texts"):
        found[name] = objects(found[name])
    result = kind(**{part.name: found[_FIELDS.get(part.name, part.name)] for part in fields(kind)})
    caller, classes = "kcenter" if kind is Cover else "cluster", found.get("classes")
    origin = Origin(
        lasting(options), form_of(X), data.has_features, classes, caller, X, data, clusters
    )
    object.__setattr__(result, "_origin", origin)
    return result


def cluster(
    X: Any,
    *,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    n_groups: GroupCounts | None = None,
    resolution: float | None = None,
    group_centers: bool = False,
    labels: Any = None,
    details: bool = False,
    **options: Any,
) -> Result:
    """Cluster `X`: a file, a data frame, an igraph or NetworkX graph, an AnnData, or arrays.

    Files, data frames and square sparse matrices are read by the command's rules, and the
    result's `notes` say how. Other arrays hold features, unless `affinity` says otherwise.

    Parameters
    ----------
    n_groups, resolution : optional
        Also find groups, as `groups` does.
    group_centers : bool
        Also find the point that stands for each group: one to `keep`, then the highest `priority`,
        then the most central. A `priority` without `within` implies it.
    labels : one for each point, or a dict by id, optional
        Known classes. They never change the result, but give it `adjusted_rand_index` and
        `purity`, and its plots their colours.
    details : bool
        Keep each iteration's scores in `history`.
    seed, sample_weight
        The estimator's `random_state`, and the argument of its `fit`. It also describes `affinity`,
        `n_neighbors`, `n_jobs`, `preference`, `preferences`, `n_clusters`, `within`, `distinct`,
        `priority`, `preset`, `effort`, `certify`, `damping`, `max_iter`, `convergence_iter`,
        `noise`, `paths`, `squared`, `directed`, `keep`, `candidates`, `bipartite`, `sites`,
        `min_size`, `max_size`, `capacities` and `exact`. Here `sites` may also be a file.
    points, distances : bool, optional
        Whether the rows are features, and whether the values of a graph are distances.
    standardize, links
        For features: give each mean 0 and deviation 1; and with `n_neighbors`, as for `knn`.
    columns, id_column, weight_column, label_column, text_column
        Of a table, by heading or by number from 1. `columns` are two ids and a value, or the
        features. For a network, it is the attribute that holds the values. `text_column` is no
        feature and may repeat: the result's tables and its report show it beside the ids.
    where, ids, format, header, comments, encoding, size, index_base, variable, neighbor_values
        As for `read_graph`. For features, `index_base` is the first of the points' `names`.
    use_rep, n_pcs, neighbors_key, obsp
        Of an AnnData, as in scanpy. It gives its neighbour graph, unless one of the first two
        chooses an embedding.
    """
    own = {"affinity": affinity, "n_neighbors": n_neighbors, "n_groups": n_groups, "labels": labels}
    own |= {"resolution": resolution, "group_centers": group_centers or None}
    options = chosen(options, READING + SOLVING, details=details, **own)
    return clustered("cluster", X, options, n_jobs)


def clustered(caller: str, X: Any, options: Keywords, n_jobs: int | None) -> Result:
    """Errors and notes name the arguments of the `caller`."""
    data = load(caller, X, options, n_jobs, stacklevel=4)
    options = placed(options, X, data)
    found, clusters = data.cluster(job_arguments(options), threads(n_jobs))
    sites = data.site_ids()
    leaders = len(found["cluster"] if sites is None else sites)
    found["preferences"] = np.full(leaders, found["preference"])
    has_history = options.get("details")
    found["history"] = np.column_stack([*found["history"].values()]) if has_history else None
    found["group_centers"] = (found["group_centers"] or {}).get("group")
    return _remembering(Result, found, clusters, X, options, data)


@overload
def sweep(
    X: Any, preferences: Iterable[float | str] | None = None, *, within: None = None, **options: Any
) -> list[SweepPoint]: ...
@overload
def sweep(X: Any, *, within: Iterable[float] | float, **options: Any) -> list[ThresholdPoint]: ...
def sweep(
    X: Any,
    preferences: Iterable[float | str] | None = None,
    *,
    within: Iterable[float] | float | None = None,
    steps: int | None = None,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> list[SweepPoint] | list[ThresholdPoint]:
    """Cluster at each of `preferences`, or at `steps` (ten) that run from few clusters to many.

    With `within`, find the fewest exemplars at each of those thresholds instead, from the loosest
    to the tightest. That also takes `distinct`, `priority`, `n_clusters` and `certify`.
    """
    given = [
        p if isinstance(p, str) else repr(float(p))
        for p in (() if preferences is None else preferences)
    ]
    if preferences is not None and not given and within is None:
        return []
    own = {"affinity": affinity, "n_neighbors": n_neighbors, "steps": steps, "tried": given or None}
    known = (*READING, *METHOD, *ROLES, *SIZES, *COVERING, "seed", "sample_weight")
    options = chosen(options, known, thresholds=thresholds(within), **own)
    data = load("sweep", X, options, n_jobs)
    table = data.sweep(job_arguments(placed(options, X, data)), threads(n_jobs))
    if within is not None:
        columns = {name: column.tolist() for name, column in table.items()}
        columns["close_pairs"] = [None if np.isnan(n) else int(n) for n in table["close_pairs"]]
        rows = zip(*columns.values(), strict=True)
        return [ThresholdPoint(**dict(zip(columns, row, strict=True))) for row in rows]
    table["silhouette"] = np.where(np.isnan(table["silhouette"]), None, table["silhouette"])
    return [*map(SweepPoint, *(table[name].tolist() for name in SweepPoint._fields))]


def _grouped(found: dict[str, Any], data: Data, options: Keywords) -> Keywords:
    """The fields that all `Groups` have."""
    claims = {name: options[name] for name in options.keys() & set(CLAIMS)}
    claims["priority"] = migrated_values(claims.get("priority"), data.has_ids)
    if isinstance(claims.get("preference"), str):
        # A rule keeps no point, and may not suit these data.
        claims["preference"] = 0.0
    return {
        "groups": found["group"],
        "group_levels": found["group_levels"],
        "modularities": found["modularities"].tolist(),
        "_data": data,
        "_claims": arguments(claims | {"n_groups": "auto"}),
    }


def _counts(n_groups: GroupCounts, resolution: float | None) -> Keywords:
    if n_groups is None:
        raise OptionError('n_groups must be a number, "auto" or a list of those, but is None')
    return {"n_groups": n_groups, "resolution": resolution}


def groups(
    X: Any,
    n_groups: GroupCounts = "auto",
    *,
    resolution: float | None = None,
    keep: Any = None,
    priority: Any = None,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> Groups:
    """Find groups of any shape in `X`. They are those of `cluster`, without its exemplars.

    Parameters
    ----------
    n_groups : int, "auto" or a list of those
        How many, or as many as the data suggests. A list gives nested levels. A graph gives more
        if it has more components, or some that are too small to count.
    resolution : float, optional
        With "auto": above 1 gives finer groups, and below 1 coarser ones.
    keep, priority : optional
        As for `cluster`. They choose the result's `centers`, and never change the groups.
    """
    counts, claims = _counts(n_groups, resolution), {"keep": keep, "priority": priority}
    options = chosen(
        reading, READING, affinity=affinity, n_neighbors=n_neighbors, **counts, **claims
    )
    data = load("groups", X, options, n_jobs)
    found, _ = data.groups(None, arguments(counts), threads(n_jobs))
    own = {"names": names_of(X, data), "notes": data.notes + found["notes"]}
    result = Groups(**_grouped(found, data, placed(options, X, data)), **own)
    if options.keys() & claims.keys():
        # A wrong id is an error of this call.
        _ = result.centers
    return result


def merge(
    X: Any,
    clustering: Clustering,
    n_groups: GroupCounts = "auto",
    *,
    resolution: float | None = None,
    affinity: str | None = None,
    n_neighbors: int | None = None,
    n_jobs: int | None = None,
) -> Merge:
    """The `groups` of `X`, and the tree of all merges of its clusters."""
    origin = clustering._origin
    data = recall(X, origin, affinity, n_neighbors, n_jobs)
    wanted = arguments(_counts(n_groups, resolution) | {"hierarchy": True})
    found, tree = data.groups(clustering._clusters(), wanted, threads(n_jobs))
    return Merge(
        **_grouped(found, data, origin.options if origin else {}),
        names=clustering.names,
        notes=found["notes"],
        linkage=np.array(tree.linkage() if tree else (), float).reshape(-1, 4),
        exemplars=clustering.exemplars,
        _tree=tree,
        _clustering=clustering,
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
    own = {"affinity": affinity, "n_neighbors": n_neighbors, "links": links, "exact": exact}
    data = load("knn", X, chosen(reading, READING, **own), n_jobs)
    arrays, _ = data.rows()
    matrix = sparse.csr_array(arrays, shape=(len(arrays[2]) - 1,) * 2)
    return matrix, 1.0 if data.recall is None else data.recall


def kcenter(
    X: Any,
    n_clusters: int | None = None,
    *,
    radius: float | None = None,
    start: int | str | None = None,
    keep: Any = None,
    candidates: Any = None,
    affinity: str | None = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> Cover:
    """Farthest-first centres, until there are `n_clusters` or all points are within `radius`.

    The first is `start`, by default the first point: a position, or an id as text. `keep` and
    `candidates` are as for `cluster`, and kept centres come first in place of `start`.
    Features are measured by plain distance, and a graph by its shortest paths. With `paths=True`,
    those are as for `cluster`: both ways, and over similarities too.
    """
    options = chosen(reading, READING, affinity=affinity, keep=keep, candidates=candidates)
    data = load("kcenter", X, options, n_jobs)
    reach = {"n_clusters": n_clusters, "radius": radius, "start": start}
    wanted = job_arguments(placed(options, X, data) | reach)
    return _remembering(Cover, *data.kcenter(wanted, threads(n_jobs)), X, options, data)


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
    With sites, exemplars are positions among those. The roles and limits of `ours` hold for both.
    """
    weights, has_own_weights = options.get("sample_weight"), "sample_weight" in options
    options = chosen(options, READING + SOLVING, affinity=affinity, n_neighbors=n_neighbors)
    if ours is None:
        data, clusters = load("compare", X, options, n_jobs), None
    else:
        data, clusters = recall(X, ours._origin, affinity, n_neighbors, n_jobs), ours._clusters()
        if ours._origin and not has_own_weights:
            weights = migrated_values(ours._origin.options.get("sample_weight"), data.has_ids)
        promises = (ours._origin.options if ours._origin else {}) | options
        options = {name: promises[name] for name in promises.keys() & {*ROLES, *SIZES}}
        options |= {"preference": ours.preferences, "sample_weight": weights}
        X = ours._origin.source if ours._origin and X is None else X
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
    wanted = job_arguments(placed(options, X, data))
    found = data.compare(assignment, clusters, wanted, threads(n_jobs))
    columns = ([cell.tolist() for cell in column] for column in found["differences"].values())
    found["differences"] = [*zip(*columns, strict=True)]
    lists = {name: found[name].tolist() for name in ("invalid_points", "wrong_sizes")}
    return Comparison(**found | lists)
