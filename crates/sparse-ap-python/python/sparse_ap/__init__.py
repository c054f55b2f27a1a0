"""Affinity propagation on sparse similarities: fast, always valid, and MATLAB's on request."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

__all__ = [
    "AffinityPropagation",
    "Clustering",
    "Comparison",
    "Cover",
    "Figure",
    "Fingerprints",
    "Graph",
    "Groups",
    "Matches",
    "Merge",
    "Result",
    "SweepPoint",
    "ThresholdPoint",
    "__version__",
    "assign",
    "cluster",
    "compare",
    "groups",
    "kcenter",
    "knn",
    "merge",
    "plot_clusters",
    "plot_convergence",
    "plot_dendrogram",
    "plot_heatmap",
    "plot_sizes",
    "plot_sweep",
    "read_fingerprints",
    "read_graph",
    "report",
    "silhouette",
    "sweep",
    "tl",
]

if TYPE_CHECKING:
    from . import tl
    from ._against import Matches, assign
    from ._estimator import AffinityPropagation
    from ._files import Fingerprints, read_fingerprints, read_graph
    from ._functions import cluster, compare, groups, kcenter, knn, merge, silhouette, sweep
    from ._inputs import Graph
    from ._plots import (
        Figure,
        plot_clusters,
        plot_convergence,
        plot_dendrogram,
        plot_heatmap,
        plot_sizes,
        plot_sweep,
        report,
    )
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
else:
    # Importing on first use keeps scikit-learn's second of start-up away from the command.
    def __getattr__(name: str) -> object:
        if name == "tl":
            return import_module(".tl", __name__)
        if name in __all__:
            for module in ("_results", "_functions", "_against", "_files", "_plots", "_estimator"):
                members = vars(import_module(f".{module}", __name__))
                if name in members:
                    return globals().setdefault(name, members[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
