"""scikit-learn's interface."""

import warnings
from copy import deepcopy
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._files import Graph
from ._functions import cluster
from ._inputs import (
    METRICS,
    Floats,
    Integers,
    aligned,
    best_exemplars,
    floats,
    is_neighbour_lists,
    load_points,
    row_names,
)
from ._options import Options, threads
from ._origin import recall


class AffinityPropagation(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Affinity propagation on features, or on full or sparse similarities. It is always valid.

    Parameters
    ----------
    damping, max_iter, convergence_iter : optional
        As in scikit-learn. None leaves each to the preset.
    copy : bool
        Whether `affinity_matrix_` comes from a copy of `X`. Without one it follows later changes
        to `X`. The fit itself never changes `X`.
    preference : float, array of one per point, or str, optional
        Higher gives more clusters. A rule is "auto", "median", "min", "diagonal" or a quantile
        such as "q0.25". The default is the median of all pairs, an unknown pair counting as a
        little worse than nearly all known ones.
    preferences : dict or Series, optional
        The preferences of some points, by position. The others have `preference`.
    affinity : str
        For features: "euclidean" (minus the squared distance), "l2", "manhattan", "cosine" or
        "correlation", and for those of 0 and 1 "tanimoto" (or "jaccard") or "hamming".
        For a graph: "precomputed" (a full or sparse matrix, or M x 3 triples with
        ids from 0), "precomputed_distance" (the same with distances) or "triples". A tuple of
        neighbour indices and distances is known by its form; "neighbor_similarities" says that
        its values are similarities.
    verbose : bool
        Print a line about the result.
    random_state : int or RandomState, optional
        Seeds the noise and the search. None is the fixed seed 0.
    preset : "default" or "matlab"
        "matlab" takes the classic steps of MATLAB and scikit-learn, with MATLAB's defaults.
    n_clusters : int, optional
        Exactly this many exemplars.
    within : float, optional
        The fewest exemplars such that every point has at least this similarity to its own, or at
        most this distance. For "euclidean" it is a squared distance, and for "l2" a plain one.
    distinct : bool
        With `within`: no two exemplars are within it of each other.
    priority : array of one per point, dict or set, optional
        With `within`: where the count allows a choice, higher ones lead. A dict or set goes by
        position, and points that it leaves out come last.
    n_groups : int or "auto", optional
        Also join the clusters into this many groups of any shape, or as many as the data suggests.
    n_neighbors : int, optional
        Cluster features on a kNN graph rather than on all pairs.
    paths : bool
        The graph stands for all pairs, each as far apart as the shortest path between them.
    squared, directed : bool
        With `paths`: the distances are squared ones; an edge counts in its own direction only.
    effort : 1, 2 or 3
        More time for a better net similarity.
    certify : bool
        Also prove an upper bound on the net similarity.
    noise : bool
        Whether to break ties between messages with noise.
    n_jobs : int, optional
        Threads, all by default. The result never depends on them.

    Attributes
    ----------
    cluster_centers_indices_, cluster_centers_, labels_, n_iter_, affinity_matrix_
        As in scikit-learn. For features, `affinity_matrix_` is worked out when it is read.
    netsim_, dpsim_, expref_, converged_, upper_bound_
        The net similarity and its two parts, whether the messages settled, and the bound.
    groups_ : array
        With `n_groups`: each point's group, the largest being 0. `labels_` stays its cluster.
    group_centers_indices_ : array
        With `n_groups`: each group's most central point. It is worked out when it is read.
    notes_ : list of str
        How the input was read, and what else the command would print.
    result_ : Result
        Everything, for `merge`, `compare` and the plots.
    """

    def __init__(
        self,
        *,
        damping: float | None = None,
        max_iter: int | None = None,
        convergence_iter: int | None = None,
        copy: bool = True,
        preference: Any = None,
        preferences: Any = None,
        affinity: str = "euclidean",
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
        preset: str = "default",
        n_clusters: int | None = None,
        within: float | None = None,
        distinct: bool = False,
        priority: Any = None,
        n_groups: int | str | None = None,
        n_neighbors: int | None = None,
        paths: bool = False,
        squared: bool = False,
        directed: bool = False,
        effort: int = 1,
        certify: bool = False,
        noise: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.damping = damping
        self.max_iter = max_iter
        self.convergence_iter = convergence_iter
        self.copy = copy
        self.preference = preference
        self.preferences = preferences
        self.affinity = affinity
        self.verbose = verbose
        self.random_state = random_state
        self.preset = preset
        self.n_clusters = n_clusters
        self.within = within
        self.distinct = distinct
        self.priority = priority
        self.n_groups = n_groups
        self.n_neighbors = n_neighbors
        self.paths = paths
        self.squared = squared
        self.directed = directed
        self.effort = effort
        self.certify = certify
        self.noise = noise
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.affinity in ("precomputed", "precomputed_distance")
        tags.input_tags.sparse = True
        return tags

    def _features(self, X: Any, *, reset: bool) -> Any:
        types = [np.float64, np.float32]
        is_binary = METRICS.get(self.affinity) in ("tanimoto", "hamming")
        kept = [*types, np.bool_, np.uint8] if is_binary else types
        return validate_data(self, X, accept_sparse="csr", dtype=kept, reset=reset)

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> "AffinityPropagation":
        """Find the exemplars of `X`. `y` is ignored.

        A point counts `sample_weight` times: its similarity to its exemplar is multiplied by that,
        and its preference is not. A point of weight 0 leads no other.
        """
        is_graph = isinstance(X, Graph) or is_neighbour_lists(X)
        has_features = str(self.affinity) in METRICS and not is_graph
        X = self._features(X, reset=True) if has_features else X
        options = {
            field.name: getattr(self, field.name)
            for field in fields(Options)
            if field.name not in ("seed", "sample_weight")
        }
        seed = self.random_state or 0
        options["seed"] = (
            seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        )
        result = cluster(
            X,
            affinity=self.affinity,
            n_neighbors=self.n_neighbors,
            n_groups=self.n_groups,
            n_jobs=self.n_jobs,
            sample_weight=sample_weight,
            **options,
        )
        self.result_, self.notes_ = result, list(result.notes)
        self._input = deepcopy(X) if self.copy else X
        self.cluster_centers_indices_, self.labels_ = result.exemplars, result.labels
        self.netsim_, self.dpsim_, self.expref_ = result.netsim, result.dpsim, result.expref
        self.n_iter_, self.converged_, self.upper_bound_ = (
            result.n_iter,
            result.converged,
            result.upper_bound,
        )
        if result.groups is None:
            self.__dict__.pop("groups_", None)
        else:
            self.groups_ = result.groups
        if has_features:
            self.cluster_centers_ = X[result.exemplars]
        else:
            self.__dict__.pop("cluster_centers_", None)
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = len(result.labels)
            # `predict` takes its values and columns as the fit took them.
            data = result._origin.data if result._origin else None
            self._had_distances = data is not None and data.is_negated
            self._had_lists, self._row_names = is_neighbour_lists(X), row_names(X)
        if self.preset == "matlab" and not result.converged:
            warnings.warn(
                "The exemplars were still changing at the end. The result is valid.",
                ConvergenceWarning,
                stacklevel=2,
            )
        if self.verbose:
            print(f"{len(result.exemplars)} clusters, netsim {result.netsim}")
        return self

    def predict(self, X: Any, *, within: float | None = None) -> Integers:
        """The cluster of each new point's best exemplar.

        After a fit on a graph, `X` holds similarities to the fitted points, with a column for each
        or as neighbour lists. A point with none to any exemplar gets -1. With `paths`, a point
        gets the cluster of the most similar fitted point.

        Given `within`, a point also gets -1 unless its best is that near, or at least that similar.
        """
        check_is_fitted(self)
        if not hasattr(self, "cluster_centers_"):
            are_distances = self._had_distances
            if is_neighbour_lists(X) != self._had_lists:
                are_distances = self.affinity == "precomputed_distance" or (
                    is_neighbour_lists(X) and self.affinity != "neighbor_similarities"
                )
            count = len(self.labels_)
            targets = np.arange(count) if self.paths else self.cluster_centers_indices_
            best = best_exemplars(
                aligned(X, self._row_names), are_distances, targets, count, within
            )
            return np.where(best < 0, -1, self.labels_[best]) if self.paths else best
        points = load_points(self._features(X, reset=False), self.affinity, None, self.n_jobs)
        centers = load_points(self.cluster_centers_, self.affinity, None, self.n_jobs)
        return points.nearest(centers, within, threads(self.n_jobs))

    @property
    def group_centers_indices_(self) -> Integers:
        """Each group's most central point."""
        check_is_fitted(self, "groups_")
        origin = self.result_._origin
        data = recall(
            None if origin and origin.data else self._input, origin, None, None, self.n_jobs
        )
        return data.centres(self.groups_, threads(self.n_jobs))

    @property
    def affinity_matrix_(self) -> Any:
        """The graph that was given, or the similarities of all pairs of the features."""
        check_is_fitted(self)
        if not hasattr(self, "cluster_centers_"):
            return self._input
        from scipy.spatial.distance import cdist

        features = floats(self._input.toarray() if sparse.issparse(self._input) else self._input)
        metric = METRICS[self.affinity].replace("manhattan", "cityblock")
        metric = metric.replace("tanimoto", "jaccard").replace("hamming", "cityblock")
        distances: Floats = cdist(features, features, metric)
        return 1 - distances if metric in ("cosine", "correlation", "jaccard") else -distances
