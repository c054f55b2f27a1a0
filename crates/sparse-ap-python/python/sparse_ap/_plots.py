"""Plots and the report. A notebook displays them as they are."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Integers, integers
from ._frames import is_pandas
from ._inputs import load, names_of
from ._native import Data, Plot, page, write_file
from ._options import OF_FILES, OF_TABLES, Keywords, arguments, id_texts, one_of
from ._origin import recall
from ._per_point import by_point
from ._results import (
    Clustering,
    Cover,
    Groups,
    Merge,
    Result,
    SweepPoint,
    ThresholdPoint,
    levels_of,
)


def _level(groups: ArrayLike) -> tuple[Integers, list[int]]:
    """Groups keep their numbers. Named ones are counted in the order of their names."""
    values, labels = np.unique(groups, return_inverse=True)
    are_numbers = values.dtype.kind in "iu" and ((values >= 0) & (values < 2**31)).all()
    return integers(labels), values.tolist() if are_numbers else []


def _shown(
    X: Any,
    data: Data | None,
    clustering: Clustering,
    names: Iterable[object] | None,
    groups: Groups | ArrayLike | None,
    labels: ArrayLike | None,
) -> Keywords:
    """What a plot may say about a result. What is not given is the result's own."""
    origin = clustering._origin
    source = origin.source if origin and X is None else X
    if names is None:
        own = clustering.names if X is None or data is None else names_of(X, data)
        names = own if own is not None and len(own) == len(clustering.labels) else clustering.names
    ids = id_texts(names)
    has_features = data is not None and data.has_features
    if labels is None and origin:
        labels = origin.labels
    texts = clustering.texts, clustering.site_texts
    tree = groups._tree if isinstance(groups, Merge) else None
    if isinstance(groups, Groups) or groups is None:
        levels = [*map(_level, levels_of(groups or clustering).values())]
    else:
        levels = [_level(groups)]
    is_cover = isinstance(clustering, Cover)
    # The pickles of earlier releases have no measure.
    unnamed = ("distance", True) if is_cover else ("similarity", False)
    return {
        "clusters": clustering._clusters(),
        "data": data,
        "names": ids,
        "site_names": id_texts(clustering.site_names),
        "texts": [text for part in texts if part is not None for text in part] or None,
        "headings": [*map(str, source.columns[:2])] if is_pandas(source) else [],
        "levels": levels,
        "weights": getattr(clustering, "weights", None),
        "tree": tree,
        "options": arguments({"labels": by_point("labels", labels, source, has_features, ids)}),
        "measure": data.measure(is_cover) if data else (origin and origin.measure) or unnamed,
    }


class Figure:
    def __init__(self, plot: Plot) -> None:
        self._plot = plot

    def svg(self) -> str:
        return self._plot.svg()

    def png(self) -> bytes:
        return self._plot.png()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `.svg` or `.png`."""
        suffix = one_of("the file's extension", Path(path).suffix.lower(), (".svg", ".png"))
        write_file(path, self.png() if suffix == ".png" else self.svg().encode())

    def _repr_svg_(self) -> str:
        return self.svg()


def plot_convergence(result: Result) -> Figure:
    """The net similarity per iteration."""
    if result.history is None:
        raise ValueError("the result has no history; cluster with details=True")
    return Figure(Plot.convergence(result.history[:, 0], result.netsim))


def plot_clusters(
    X: Any,
    clustering: Clustering,
    groups: Groups | ArrayLike | None = None,
    *,
    labels: ArrayLike | None = None,
) -> Figure:
    """Each point joined to its exemplar, in the colour of its known label, group or cluster.

    Above two features, it shows their principal components. If `X` is None or the graph that was
    clustered, it is the result's own input, and a graph is drawn with neighbours close together.
    """
    origin = clustering._origin
    is_own = origin is not None and origin.is_for(X)
    if X is None or (origin and is_own and (not origin.has_features or "sites" in origin.options)):
        data = recall(X, origin, None, None, None)
    else:
        # Features are drawn as they are, whatever metric compared them.
        chosen: Keywords = {}
        if origin and is_own:
            kept = origin.options.keys() & {*OF_TABLES, *OF_FILES}
            chosen = {name: origin.options[name] for name in kept} | {"points": True}
        data = load("plot_clusters", X, chosen, None)
    return Figure(Plot.scatter(_shown(X, data, clustering, None, groups, labels)))


def plot_heatmap(
    X: Any,
    clustering: Clustering,
    groups: Groups | ArrayLike | None = None,
    *,
    names: Iterable[object] | None = None,
    labels: ArrayLike | None = None,
) -> Figure:
    """The similarities, ordered by group and cluster. `X` may be None for the result's input."""
    data = recall(X, clustering._origin, None, None, None)
    return Figure(Plot.heatmap(_shown(X, data, clustering, names, groups, labels)))


def plot_sizes(clustering: Clustering) -> Figure:
    """A histogram of the clusters' sizes."""
    return Figure(Plot.sizes(clustering._clusters()))


def plot_sweep(results: Sequence[SweepPoint] | Sequence[ThresholdPoint]) -> Figure:
    rows = [at for at in results if isinstance(at, ThresholdPoint)]
    if not rows:
        return Figure(Plot.sweep(cast("Sequence[SweepPoint]", results)))
    within, clusters = [at.within for at in rows], [at.clusters for at in rows]
    covered = [at.covered_weight for at in rows if at.covered_weight is not None]
    return Figure(Plot.thresholds(within, clusters, covered or None))


def plot_dendrogram(merge: Merge, names: Iterable[object] | None = None) -> Figure:
    """The main branches of the merges. `names` has one for each point."""
    if merge._tree is None:
        raise ValueError("an unpickled merge cannot be drawn; give its `linkage` to SciPy")
    return Figure(Plot.dendrogram(_shown(None, None, merge._clustering, names, merge, None)))


def report(
    clustering: Clustering,
    path: str | os.PathLike[str],
    *,
    X: Any = None,
    names: Iterable[object] | None = None,
    groups: Groups | ArrayLike | None = None,
    labels: ArrayLike | None = None,
    figures: Iterable[Figure] = (),
    title: str = "Clusters",
) -> None:
    """Write one offline HTML page: a summary, a map, all clusters with their members, and plots.

    `names` are the points' ids, by default the result's own, or their positions.
    `groups` and the known `labels` default to the result's own. `figures` follow the page's own
    plots. Only after unpickling do the map and the heat map need `X`. A fitted estimator stands
    for its result.
    """
    clustering = getattr(clustering, "result_", clustering)
    origin = clustering._origin
    has_input = X is not None or (origin is not None and origin.data is not None)
    data = recall(X, origin, None, None, None) if has_input else None
    options = origin.options if origin else {}
    within, covers_most = options.get("within"), {"within", "n_clusters"} <= options.keys()
    details = [
        (field.name.replace("_", " "), str(value))
        for field in fields(clustering)
        if isinstance(value := getattr(clustering, field.name), Real)
    ]
    details += [("note", note) for note in clustering.notes]
    shown = _shown(X, data, clustering, names, groups, labels)
    plots = [figure._plot for figure in figures]
    modularity = getattr(clustering if groups is None else groups, "modularity", None)
    iterations = None
    if isinstance(clustering, Result) and not clustering.converged:
        iterations = clustering.n_iter
    course = within, covers_most, isinstance(clustering, Cover), modularity, iterations
    write_file(path, page(shown, title, course, plots, details).encode())
