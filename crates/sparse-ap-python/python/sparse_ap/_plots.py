"""Plots and the report. A notebook displays them as they are."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import integers, load_points
from ._native import Plot, page
from ._options import one_of
from ._results import Clustering, Merge, Result, SweepPoint


def _replace(path: str | os.PathLike[str], content: bytes) -> None:
    """An earlier file stays whole if writing fails."""
    target = Path(path).resolve()
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        draft.replace(target)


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
        _replace(path, self.png() if suffix == ".png" else self.svg().encode())

    def _repr_svg_(self) -> str:
        return self.svg()


def plot_convergence(result: Result) -> Figure:
    """The net similarity per iteration."""
    if result.history is None:
        raise ValueError("the result has no history; cluster with details=True")
    return Figure(Plot.convergence(result.history[:, 0], result.netsim))


def plot_clusters(X: Any, clustering: Clustering, groups: ArrayLike | None = None) -> Figure:
    """Each point joined to its exemplar; above two features, on their principal components."""
    places = load_points(X, "euclidean", None, None).flattened()
    points, features = np.shape(X)
    colours = integers(clustering.labels if groups is None else groups)
    if not points == len(clustering.labels) == len(colours):
        raise ValueError(f"there are {points} points, but {len(colours)} labels")
    names = [*map(str, getattr(X, "columns", ("feature 1", "feature 2")[:features])), ""]
    axes = ["principal component 1", "principal component 2"] if features > 2 else names[:2]
    return Figure(Plot.clusters(places, axes, clustering.assignment, colours))


def plot_sizes(clustering: Clustering) -> Figure:
    """A histogram of the clusters' sizes."""
    return Figure(Plot.sizes(clustering._clusters()))


def plot_sweep(results: Sequence[SweepPoint]) -> Figure:
    return Figure(Plot.sweep(results))


def plot_dendrogram(merge: Merge, names: ArrayLike | None = None) -> Figure:
    """The last merges. `names` has one for each point."""
    leaves = merge.exemplars if names is None else np.asarray(names)[merge.exemplars]
    groups = merge.groups[merge.exemplars].tolist()
    return Figure(Plot.dendrogram(merge._tree, groups, [*map(str, leaves)]))


def report(
    clustering: Clustering,
    path: str | os.PathLike[str],
    *,
    names: Iterable[object] = (),
    figures: Iterable[Figure] = (),
    title: str = "Clusters",
) -> None:
    """Write one offline HTML page with the scores, `figures`, the sizes and largest clusters."""
    summary = [
        ("points", str(len(clustering.labels))),
        ("clusters", str(len(clustering.exemplars))),
    ]
    summary += [
        (score, repr(getattr(clustering, score))) for score in ("netsim", "dpsim", "expref")
    ]
    plots = [figure._plot for figure in (*figures, plot_sizes(clustering))]
    html = page(
        title, summary, [*clustering.notes], plots, clustering._clusters(), [*map(str, names)]
    )
    _replace(path, html.encode())
