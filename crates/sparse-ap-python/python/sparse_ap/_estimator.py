"""scikit-learn's interface."""

import warnings
from copy import deepcopy
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import Floats, Integers, is_neighbour_lists
from ._columns import matrix_of, typed
from ._frames import (
    as_frame,
    has_headings,
    head,
    index_of,
    is_anndata,
    is_frame,
    is_network,
    is_pandas,
    labels_of,
    number_types,
)
from ._functions import clustered
from ._inputs import (
    GRAPH_OR_FEATURES,
    METRICS,
    Graph,
    array_of,
    is_file,
    is_sparse_graph,
    may_be_graph,
    offers_of,
    read,
)
from ._native import Data
from ._options import (
    ROLES,
    Earlier,
    GroupCounts,
    Keywords,
    arguments,
    id_keys,
    normalized,
    threads,
)
from ._origin import recall
from ._pairs import all_similarities, voted

# The parameters that reach the engine in another way, or not at all.
_NO_OPTIONS = ("copy", "verbose", "random_state", "n_jobs")


class OldPoints(NamedTuple):
    """The points of a fit on a graph, which new ones may follow."""

    size: int
    names: Any
    targets: Integers
    distances: bool


def _taken(X: Any) -> Any:
    if is_anndata(X):
        raise TypeError("give the estimator a matrix of obsm or obsp; `cluster` reads an AnnData")
    return as_frame(X)


def _is_headed(X: Any) -> bool:
    return is_frame(X) and has_headings(X)


def _with_columns(sites: Any, labels: list[Any]) -> Any:
    """A data frame of the same kind, with just these columns."""
    for label in set(labels) - set(labels_of(sites)):
        raise ValueError(f"the sites have no column {label!r}, which the points have")
    return sites[labels] if is_pandas(sites) else sites.select(labels)


def _used_headings(frame: Any, data: Data) -> list[str]:
    headings = typed(head(frame, 1)).headings
    return [headings[column] for column in data.features()]


@dataclass(kw_only=True, eq=False, repr=False)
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
        The preferences of some points, by id or position. The others have `preference`.
    affinity : str
        For features: "euclidean" (minus the squared distance), "l2", "manhattan", "cosine" or
        "correlation", and for those of 0 and 1 "tanimoto" (or "jaccard") or "hamming".
        "haversine" is minus the kilometres between places, from latitude and longitude in degrees.
        For a graph: "precomputed" (a full or sparse matrix, or M x 3 triples with
        ids from 0), "precomputed_distance" (the same with distances) or "triples". A tuple of
        neighbour indices and distances is known by its form; "neighbor_similarities" says that
        its values are similarities. Under the default, a file, a network, a data frame with
        text and a square sparse graph are read as `cluster` reads them. "sqeuclidean" is the
        default's metric, and says that `X` holds features.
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
        With `n_clusters`, so many exemplars cover the most, and other points get the label -1.
    distinct : bool
        With `within`: no two exemplars are within it of each other.
    priority : array of one per point, dict, set or file, optional
        With `within`: where the count allows a choice, higher ones lead. With `n_groups`: the
        highest stands for its group, unless one is kept. A dict or set goes by id or position,
        and points that it leaves out come last.
    keep : optional
        Points that are exemplars whatever they cost: ids as text, positions, a set of ids or
        positions, a mask, a file of ids, or an earlier result or fitted estimator. Its exemplars
        stay if they are still there, and its clusters and groups keep their numbers.
    candidates : optional
        Only these, and kept ones, may be exemplars. They are given in the same ways.
    bipartite : bool
        The rows of `X`, or the first ends of its pairs, are points. Its columns, or the second
        ends, are sites: only they lead. Weights are for points, and preferences, priorities,
        capacities, `keep` and `candidates` for sites.
    sites : array or data frame, optional
        The same for features: those of the sites.
    min_size, max_size : float, optional
        Bounds on the points of each cluster, or with weights on their total. A point may then
        have another exemplar than its best. `predict` does not keep them.
    capacities : array of one per point, dict, Series or file, optional
        Each exemplar's own `max_size`. Any that it leaves out have `max_size`.
    n_groups : int, "auto" or a list of those, optional
        Find this many groups of any shape, or as many as the data suggests. `labels_` and `predict`
        then give the groups, the largest being 0, and the centres are their central points.
        `result_` has the clusters, and any further levels.
    resolution : float, optional
        With "auto": above 1 gives finer groups, and below 1 coarser ones.
    n_neighbors : int, optional
        Cluster features on a kNN graph rather than on all pairs.
    exact : bool, optional
        Whether the search for `n_neighbors`, or for the pairs `within` a threshold, must find them
        all. By default only large sets in many dimensions get an approximate one.
    paths : bool
        The graph stands for all pairs, each as far apart as the shortest path between them.
    squared : bool
        With `paths`: the distances are squared ones.
    directed : bool, optional
        Whether an edge counts in its own direction only. By default the input decides, but paths
        run both ways.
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
        With sites, the centres are those that are open, and the matrix has a column for each site.
    cluster_numbers_ : array
        The label of each centre. They count from 0, but after an earlier result to `keep` they
        may have gaps. `numpy.searchsorted(cluster_numbers_, labels_)` then indexes the centres.
    netsim_, dpsim_, expref_, converged_, upper_bound_
        The net similarity and its two parts, whether the messages settled, and the bound.
    groups_, group_centers_indices_ : array
        With `n_groups`: other names for `labels_` and `cluster_centers_indices_`.
    notes_ : list of str
        How the input was read, and what else the command would print.
    result_ : Result
        Everything, for `merge`, `compare` and the plots.
    """

    damping: float | None = None
    max_iter: int | None = None
    convergence_iter: int | None = None
    copy: bool = True
    preference: Any = None
    preferences: Any = None
    affinity: str = "euclidean"
    verbose: bool = False
    random_state: int | np.random.RandomState | None = None
    preset: str = "default"
    n_clusters: int | None = None
    within: float | None = None
    distinct: bool = False
    priority: Any = None
    keep: Any = None
    candidates: Any = None
    bipartite: bool = False
    sites: Any = None
    min_size: float | None = None
    max_size: float | None = None
    capacities: Any = None
    n_groups: GroupCounts | None = None
    resolution: float | None = None
    n_neighbors: int | None = None
    exact: bool | None = None
    paths: bool = False
    squared: bool = False
    directed: bool | None = None
    effort: int = 1
    certify: bool = False
    noise: bool = True
    n_jobs: int | None = None

    # Whether the fit was on places, and whether their longitude came first.
    _has_places = _had_longitude_first = False
    # Whether `labels_` are groups. In the pickles of release 0.2.0 they never are.
    _has_groups = False

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters. A fitted estimator in `keep` or `candidates` is given as its `result_`,
        which `clone` does not unfit, and which does not lead back to this estimator.
        """
        params: dict[str, Any] = super().get_params(deep=False)
        return params | {name: getattr(params[name], "result_", params[name]) for name in ROLES}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """What an earlier release did not pickle has its default."""
        defaults = AffinityPropagation().get_params() | {"_sites": None}
        if "result_" in state:
            had_distances = state["affinity"] == "precomputed_distance" or (
                is_neighbour_lists(state["_input"]) and state["affinity"] != "neighbor_similarities"
            )
            defaults |= {"notes_": [], "_chose_features": False, "_had_distances": had_distances}
            defaults["cluster_numbers_"] = np.arange(len(state["cluster_centers_indices_"]))
        super().__setstate__(defaults | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_matrix = self.affinity in ("precomputed", "precomputed_distance")
        tags.input_tags.pairwise = is_matrix and not self.bipartite
        tags.input_tags.sparse = True
        return tags

    def _features(self, X: Any, *, reset: bool) -> Any:
        types = [np.float64, np.float32]
        is_binary = METRICS.get(self.affinity) in ("tanimoto", "hamming")
        kept = [*types, np.bool_, np.uint8] if is_binary else types
        return validate_data(self, X, accept_sparse="csr", dtype=kept, reset=reset)

    def _fitted_affinity(self) -> str:
        return "haversine" if self._has_places else self.affinity

    def _new_features(self, X: Any) -> Any:
        """The features of new points, in the order of the fitted ones."""
        if self._has_places and _is_headed(X) and not self._chose_features:
            data = read("predict", X, {"affinity": "haversine"}, self.n_jobs)
            return matrix_of(X, _used_headings(X, data))
        if not self._chose_features:
            return self._features(X, reset=False)
        if is_frame(X):
            return matrix_of(X, self.feature_names_in_.tolist())
        if self._had_longitude_first:
            raise ValueError(
                "the fitted points had their longitude first, and nothing says whether these do; "
                "give a data frame with the same headings"
            )
        return X

    def _site_features(self, sites: Any) -> Any:
        """A copy, in the order of the fitted features."""
        features = self._new_features(sites)
        return features.tocsr(copy=True) if sparse.issparse(features) else np.array(features)

    def _chosen_features(self, frame: Any, data: Data) -> Floats:
        """Keeps the headings of the columns that became features, and gives their values."""
        used = _used_headings(frame, data)
        self.feature_names_in_, self.n_features_in_ = np.array(used, object), len(used)
        return matrix_of(frame, used)

    def _is_table(self, X: Any, sites: Any) -> bool:
        """Whether `X` is read as `cluster` reads it, rather than as scikit-learn does."""
        has_text = is_frame(X) and number_types(X) is None
        if is_file(X) or is_network(X) or has_text or self.bipartite:
            return True
        if self.affinity == "haversine":
            # Only a table keeps the headings that tell a latitude from a longitude.
            return _is_headed(X)
        if self.affinity != "euclidean" or self.n_neighbors is not None or sites is not None:
            return False
        is_graph = is_sparse_graph(X, self.n_jobs)
        if not is_graph and may_be_graph(X):
            message = f"the rows were taken as features, but X may be a graph; {GRAPH_OR_FEATURES}"
            warnings.warn(message, stacklevel=3)
        return is_graph

    def _options(self, **own: Any) -> Keywords:
        """The parameters as options of `cluster`. Those in `own` take precedence."""
        names = (part.name for part in fields(AffinityPropagation))
        options = {name: getattr(self, name) for name in names if name not in _NO_OPTIONS}
        seed = self.random_state or 0
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        options |= {"seed": seed, "group_centers": self.n_groups is not None}
        return normalized(options | own)

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> "AffinityPropagation":
        """Find the exemplars of `X`. `y` is ignored.

        A point counts as `sample_weight` equal points. One of weight 0 leads no other.
        """
        X, sites = _taken(X), _taken(self.sites)
        is_table = self._is_table(X, sites)
        affinity = None if is_table and self.affinity == "euclidean" else self.affinity
        if is_file(sites) or (is_file(X) and (sites is not None or str(affinity) in METRICS)):
            raise TypeError("the estimator needs the features themselves; `cluster` reads a file")
        is_graph = isinstance(X, Graph) or is_neighbour_lists(X)
        index = None
        if str(self.affinity) in METRICS and not is_graph and not is_table:
            # The engine gets no headings then, so it could not find the sites' columns.
            if _is_headed(X) and _is_headed(sites):
                sites = _with_columns(sites, labels_of(X))
            index = index_of(X) if is_pandas(X) and X.index.is_unique else None
            X = self._features(X, reset=True)
        points = False if is_file(X) else None
        options = self._options(
            affinity=affinity, points=points, sites=sites, sample_weight=sample_weight
        )
        # As in scikit-learn the rows go by position, but an update finds them again by their index.
        if isinstance(options.get("keep"), Earlier) and options["keep"].names is not None:
            options = normalized(options | {"ids": index})
        result = clustered("fit", X, options, self.n_jobs)
        if index is not None:
            object.__setattr__(result, "names", index)
        self.result_, self.notes_ = result, list(result.notes)
        data = recall(None, result._origin, None, None, None)
        self._chose_features = is_table and data.has_features
        self._has_places = data.has_places
        self._had_longitude_first = data.has_places and data.features() != sorted(data.features())
        if self._chose_features:
            X = self._chosen_features(X, data)
        self._sites = None if sites is None else self._site_features(sites)
        self._input = deepcopy(X) if self.copy and not is_network(X) else X
        self._has_groups = result.groups is not None
        self.labels_ = result.labels if result.groups is None else result.groups
        centers = result.exemplars if result.group_centers is None else result.group_centers
        self.cluster_centers_indices_ = centers
        self.cluster_numbers_ = np.unique(self.labels_) if self._has_groups else result._numbers()
        self.netsim_, self.dpsim_, self.expref_ = result.netsim, result.dpsim, result.expref
        self.n_iter_, self.converged_ = result.n_iter, result.converged
        self.upper_bound_ = result.upper_bound
        if self._has_groups:
            self.groups_ = self.labels_
        else:
            self.__dict__.pop("groups_", None)
        if data.has_features:
            self.cluster_centers_ = (X if self._sites is None else self._sites)[centers]
        else:
            self.__dict__.pop("cluster_centers_", None)
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = len(result.preferences)
            self._had_distances = data.had_distances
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

        With `n_groups` it is the group of the most similar fitted point, since a group may have any
        shape, and need not hold an exemplar. In a matrix, fitted points that tie for that vote.

        After a fit on a graph, `X` holds similarities to the fitted points, with a column for each,
        as neighbour lists, or as a table of `new old value` rows. The new points of a table are in
        the order of their ids if those are integers, and otherwise of first appearance. A point
        with no similarity to any exemplar gets -1. With `paths`, a point gets the cluster of the
        most similar fitted point. The values are distances if those of the fit were, and so are
        values that rise along neighbour lists.

        After a fit with `bipartite`, the sites stand in place of the fitted points.

        Given `within`, a point also gets -1 unless its best is that near, or at least that similar.
        """
        check_is_fitted(self)
        X = _taken(X)
        if hasattr(self, "cluster_centers_"):
            new, wanted = array_of(self._new_features(X)), arguments({"within": within})
            best = _native.predict(new, self._followed_points(), wanted, threads(self.n_jobs))
            return self._labels_of(best, are_points=self._has_groups)
        # Only a table names old points.
        names = self.result_._leader_names() if is_file(X) or is_frame(X) else None
        size = self.n_features_in_
        follows_all = self.paths or self._has_groups
        targets = np.arange(size) if follows_all else self.cluster_centers_indices_
        content, options = offers_of(X, names, size, self.n_jobs)
        if self.affinity == "neighbor_similarities":
            options["distances"] = False
        old = OldPoints(size, id_keys(names), targets, self._had_distances)
        wanted = arguments(options | {"within": within})
        best = _native.predict(content, old, wanted, threads(self.n_jobs))
        if self._has_groups and (sparse.issparse(X) or isinstance(X, np.ndarray)):
            return voted(X, best, self.labels_)
        return self._labels_of(best, are_points=follows_all)

    def _labels_of(self, best: Integers, *, are_points: bool) -> Integers:
        """The labels of some fitted points, or else of some centres."""
        return np.where(best < 0, -1, (self.labels_ if are_points else self.cluster_numbers_)[best])

    def _followed_points(self) -> Data:
        """The features that new ones are compared with: all for groups, and else the exemplars'."""
        origin = self.result_._origin
        if self._has_groups and origin and origin.data:
            return origin.data
        rows = self._input if self._has_groups else self.cluster_centers_
        return read("predict", rows, {"affinity": self._fitted_affinity()}, self.n_jobs)

    def __getattr__(self, name: str) -> Any:
        """The costly attributes. `dir` and a notebook's display would work out properties."""
        if name == "affinity_matrix_":
            return self._affinity_matrix()
        if name == "group_centers_indices_":
            return self._group_centers()
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _group_centers(self) -> Integers:
        check_is_fitted(self, "groups_")
        if self._has_groups:
            return self.cluster_centers_indices_
        affinity = self._fitted_affinity() if self._chose_features else None
        data = recall(self._input, self.result_._origin, affinity, None, self.n_jobs)
        return data.centres(self.groups_, {}, threads(self.n_jobs))

    def _affinity_matrix(self) -> Any:
        """The graph that was given, or the similarities of all pairs of the features."""
        check_is_fitted(self)
        if not hasattr(self, "cluster_centers_"):
            return self._input
        leaders = self._input if self._sites is None else self._sites
        return all_similarities(self._input, leaders, METRICS[self._fitted_affinity()])
