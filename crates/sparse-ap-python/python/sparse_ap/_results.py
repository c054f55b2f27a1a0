"""What the functions return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, Integers, integers
from ._native import Clusters, Data, Tree
from ._options import Earlier, Keywords, id_keys, id_texts
from ._origin import Origin


def levels_of(result: Any) -> dict[str, Integers]:
    """The columns of any groups. An earlier release pickled only the first."""
    groups = getattr(result, "groups", None)
    return {} if groups is None else (result.group_levels or {}) | {"group": groups}


def of_exemplars(values: NDArray[Any], assignment: Integers) -> NDArray[Any]:
    """The value of each point's exemplar, or None if it has none."""
    found: NDArray[Any] = values[assignment]
    return np.where(assignment < 0, np.array(None), found) if (assignment < 0).any() else found


def text_columns(
    texts: NDArray[Any] | None, leader_texts: NDArray[Any] | None, assignment: Integers
) -> dict[str, NDArray[Any]]:
    """Any texts of the points and of their exemplars."""
    if texts is None or leader_texts is None:
        return {}
    return {"text": texts, "exemplar_text": of_exemplars(leader_texts, assignment)}


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Points assigned to exemplars. Points and clusters count from 0.

    With sites, exemplars are positions among those. An unassigned point has -1, and NaN.
    """

    assignment: Integers
    """Each point's exemplar."""
    exemplars: Integers
    """The exemplars in the order of their clusters, which ascend unless this is an update."""
    labels: Integers
    """Each point's cluster: an index into `exemplars`, or in an update one of `cluster_numbers`."""
    similarities: Floats
    """Each point's similarity to its exemplar, or its score as an exemplar."""
    netsim: float
    dpsim: float
    expref: float
    notes: Sequence[str] = field(default=(), kw_only=True)
    """How the input was read, and what else the command would print."""
    names: NDArray[Any] | None = field(default=None, kw_only=True)
    """Each point's id, if the input has any: `names[exemplars]` are those of the exemplars."""
    site_names: NDArray[Any] | None = field(default=None, kw_only=True)
    """With sites, the id or else the position of each: `site_names[exemplars]` are open."""
    texts: NDArray[Any] | None = field(default=None, kw_only=True)
    """With `text_column`: each point's text."""
    site_texts: NDArray[Any] | None = field(default=None, kw_only=True)
    """The same for any sites."""
    cluster_numbers: Integers | None = field(default=None, kw_only=True)
    """With an earlier result to `keep`: the cluster of each exemplar. They ascend, with gaps."""
    kept: int | None = field(default=None, kw_only=True)
    """With an earlier result to `keep`: the clusters whose exemplar is still there."""
    added: int | None = field(default=None, kw_only=True)
    """The clusters with a new exemplar."""
    dropped: int | None = field(default=None, kw_only=True)
    """The earlier clusters whose exemplar is no longer in the input."""
    # Not a field, so that a changed copy does not claim to be the same result.
    _origin: ClassVar[Origin | None] = None

    def __repr__(self) -> str:
        parts = [f"{len(self.labels):,} points", f"{len(self.exemplars):,} clusters"]
        if self.site_names is not None:
            parts.insert(1, f"{len(self.site_names):,} sites")
        if unassigned := np.count_nonzero(self.labels < 0):
            parts.append(f"{unassigned:,} unassigned")
        if (groups := getattr(self, "groups", None)) is not None:
            parts.append(f"{len(np.unique(groups)):,} groups")
        return f"<{type(self).__name__}: {', '.join(parts)}, netsim {self.netsim:.6g}>"

    def _clusters(self) -> Clusters:
        held = self._origin.clusters if self._origin else None
        sites = 0 if self.site_names is None else len(self.site_names)
        return held or Clusters(
            self.assignment, self.similarities, self.exemplars, self.expref, sites, self._numbers()
        )

    def _numbers(self) -> Integers:
        numbers = self.cluster_numbers
        return np.arange(len(self.exemplars)) if numbers is None else numbers

    def _leader_names(self) -> NDArray[Any] | None:
        return self.names if self.site_names is None else self.site_names

    def _leader_texts(self) -> NDArray[Any] | None:
        return self.texts if self.site_texts is None else self.site_texts

    def _earlier(self) -> Earlier:
        return Earlier(
            integers(self.assignment),
            integers(self.exemplars),
            integers(self._numbers()),
            [integers(groups) for groups in levels_of(self).values()],
            id_keys(self.names),
            id_keys(self.site_names),
        )

    def table(self) -> dict[str, NDArray[Any]]:
        """Columns with a row for each point, as the command writes and `pandas.DataFrame` takes.

        They are the ids of the `point` and its `exemplar`, `cluster`, `similarity`, and any
        `group`, `group2` and so on, `text` and `exemplar_text`. An unassigned point has None.
        """
        ids = np.arange(len(self.labels)) if self.names is None else self.names
        leaders = ids if self.site_names is None else self.site_names
        table = {
            "point": ids,
            "exemplar": of_exemplars(leaders, self.assignment),
            "cluster": self.labels,
            "similarity": self.similarities,
        }
        texts = text_columns(self.texts, self._leader_texts(), self.assignment)
        return table | levels_of(self) | texts

    def exemplar_table(self) -> dict[str, NDArray[Any]]:
        """Columns with a row for each cluster, largest first, as `pandas.DataFrame` takes them.

        They are `exemplar`, `cluster`, `size`, the `mean_similarity` and `worst_similarity` of the
        other members, any groups, the exemplar's `name` if it has an id, any total `weight`,
        and any `text`.
        """
        table = self._clusters().profiles(getattr(self, "weights", None))
        weight = {"weight": table.pop("weight")} if "weight" in table else {}
        table |= {heading: groups[table["exemplar"]] for heading, groups in levels_of(self).items()}
        if (names := self._leader_names()) is not None:
            table["name"] = names[table["exemplar"]]
        texts = self._leader_texts()
        return table | weight | ({} if texts is None else {"text": texts[table["exemplar"]]})

    def members(self) -> list[Integers]:
        """The points of each cluster, with its exemplar first unless that is a site."""
        return self._clusters().members()

    def save(
        self,
        path: str | PathLike[str],
        output_format: str,
        *,
        names: Iterable[object] | None = None,
        raw_names: bool = False,
    ) -> None:
        """Write "pairs" of exemplar and point as MMseqs2 does, or "lines" of clusters as mcl does.

        `names` are the points' ids, by default their own or their positions. Unless `raw_names`,
        one that a spreadsheet would run as a formula gets an apostrophe.
        """
        ids = id_texts(self.names if names is None else names)
        self._clusters().save(path, output_format, ids, id_texts(self.site_names), bool(raw_names))


@dataclass(frozen=True, eq=False, repr=False)
class Result(Clustering):
    """A clustering, and how it came about."""

    preferences: Floats
    """One for each site if there are any, and else for each point."""
    n_iter: int
    converged: bool
    repaired: int
    """The points that message passing left without an exemplar."""
    upper_bound: float | None
    """With `certify`: no valid result has a higher net similarity."""
    gap: float | None
    close_pairs: int | None = None
    """With `within`: the pairs of exemplars that are within it of each other, if that is known."""
    least_clusters: int | None = None
    """With `within` and `certify`: no valid result has fewer exemplars."""
    history: Floats | None = None
    """With `details`: a row of netsim, dpsim and expref for each iteration."""
    groups: Integers | None = None
    """With `n_groups`: each point's group at the first level. 0 is the largest, but for updates."""
    adjusted_rand_index: float | None = None
    """With known `labels`: how well the groups, or else the clusters, agree with them."""
    purity: float | None = None
    """The share of labelled points that have the commonest label of their group or cluster."""
    weights: Floats | None = None
    """With `sample_weight` or `weight_column`: each point's weight."""
    most_covered: float | None = None
    """With `within`, `n_clusters` and `certify`: no result covers more points, or weight."""
    recall: float | None = None
    """After an approximate search: the estimated share of close pairs or neighbours found."""
    group_levels: dict[str, Integers] | None = None
    """With `n_groups`: the groups at every level, under `group`, `group2` and so on."""
    modularity: float | None = None
    """Of the `groups`."""
    group_centers: Integers | None = None
    """With `group_centers`: the point that stands for each of `numpy.unique(groups)`."""


@dataclass(frozen=True, eq=False, repr=False)
class Cover(Clustering):
    """A k-center result. Similarities are negative distances."""

    centers: Integers
    """In the order in which they were chosen."""
    radii: Floats
    """The covering radius after each centre."""
    least_radius: float | None = None
    """No choice of as many centres has a smaller radius. None for a directed graph."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Groups:
    """Groups of any shape, at one level or at several nested ones."""

    groups: Integers
    """Each point's group at the first level, the largest being 0."""
    group_levels: dict[str, Integers]
    """The groups at every level, under `group`, `group2` and so on."""
    modularities: Sequence[float] = ()
    """One for each level."""
    names: NDArray[Any] | None = None
    """Each point's id, if the input has any."""
    notes: Sequence[str] = ()
    _data: Data
    _claims: Keywords

    @property
    def modularity(self) -> float | None:
        """Of the first level."""
        return self.modularities[0] if self.modularities else None

    @cached_property
    def centers(self) -> Integers:
        """The point that stands for each of the `groups`: one to `keep`, then the highest
        `priority`, then the most central."""
        return self._data.centres(self.groups, self._claims, 0)

    def table(self) -> dict[str, NDArray[Any]]:
        """The id of each `point`, and its groups, as `pandas.DataFrame` takes them."""
        ids = np.arange(len(self.groups)) if self.names is None else self.names
        return {"point": ids} | levels_of(self)

    def __repr__(self) -> str:
        counts = " and ".join(f"{groups.max() + 1:,}" for groups in levels_of(self).values())
        return f"<{type(self).__name__}: {len(self.groups):,} points, {counts} groups>"

    def __getstate__(self) -> dict[str, Any]:
        """The input and the engine's tree stay behind."""
        return {"centers": self.centers} | self.__dict__ | {"_tree": None, "_data": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"group_levels": {"group": state["groups"]}} | state)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Merge(Groups):
    """Groups beside a clustering. At a border, a point's group may not be its exemplar's."""

    linkage: Floats
    """All merges of the clusters, as `scipy.cluster.hierarchy` takes them."""
    exemplars: Integers
    _tree: Tree | None
    _clustering: Clustering


class SweepPoint(NamedTuple):
    """One preference's result. `pandas.DataFrame` takes a list of these."""

    preference: float
    clusters: int
    netsim: float
    dpsim: float
    expref: float
    silhouette: float | None
    best: bool
    """Whether it has the highest silhouette."""
    stable: bool
    """Whether a neighbouring preference gives the same number of clusters, to within 2%."""


class ThresholdPoint(NamedTuple):
    """One threshold's result, with the fields of a `Result`. `pandas.DataFrame` takes a list."""

    within: float
    clusters: int
    close_pairs: int | None
    least_clusters: int | None = None
    """With `certify`."""
    covered_points: int | None = None
    """With `n_clusters`, as is `covered_weight`."""
    covered_weight: float | None = None
    most_weight: float | None = None
    """With both."""
    recall: float | None = None
    """After an approximate search."""


@dataclass(frozen=True)
class Comparison:
    verdict: str
    """`identical`, `tie`, `ours-better`, `theirs-better` or `theirs-invalid`."""
    our_netsim: float
    their_netsim: float
    """With their invalid points standing alone."""
    adjusted_rand_index: float
    shared_exemplars: int
    invalid_points: list[int]
    differences: list[tuple[list[int], list[int], int, float]]
    """For each set of clusters that differ: our exemplars, theirs, its points, and our lead."""
    notes: Sequence[str] = ()
    wrong_sizes: Sequence[int] = ()
    """The exemplars of their clusters that break the limits on sizes."""
