"""What the arguments say about an input, checked for their types."""

from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, NamedTuple

from ._options import Options, one_of, whole

File = str | PathLike[str]

# scikit-learn's "euclidean" is the negative squared distance.
METRICS = {
    "euclidean": "sqeuclidean",
    "sqeuclidean": "sqeuclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cosine": "cosine",
    "correlation": "correlation",
    "tanimoto": "tanimoto",
    "jaccard": "tanimoto",
    "hamming": "hamming",
}
GRAPHS = ("precomputed", "precomputed_distance", "triples", "neighbor_similarities")

COLUMNS = ("id_column", "weight_column", "label_column")
OF_FEATURES = ("n_neighbors", "standardize", *COLUMNS)
OF_GRAPHS = ("distances", "where", "format", "size", "index_base", "neighbor_values")
OF_FILES = ("header", "comments", "encoding", "variable", "neighbor_values")
OF_TABLES = ("columns", "where", "ids", "format", "size", "index_base", *COLUMNS, *OF_FILES)


class Measuring(NamedTuple):
    """How features become similarities."""

    metric: str | None
    standardize: bool
    n_neighbors: int | None
    links: str
    exact: bool | None


@dataclass
class Reading:
    """All that decides what an input means. None leaves a choice to the input."""

    affinity: str | None = None
    points: bool | None = None
    distances: bool | None = None
    directed: bool | None = None
    paths: bool = False
    squared: bool = False
    standardize: bool = False
    n_neighbors: int | None = None
    links: str | None = None
    exact: bool | None = None
    columns: Any = ()
    where: Any = ()
    ids: Any = None
    id_column: Any = None
    weight_column: Any = None
    label_column: Any = None
    format: str | None = None
    header: bool | None = None
    comments: bool = True
    encoding: str | None = None
    size: int | None = None
    index_base: int | None = None
    variable: str | None = None
    neighbor_values: File | None = None
    options: Options | None = None
    """Of the job that it is read for, or None for a cover."""

    @classmethod
    def split(cls, **given: Any) -> tuple["Reading", dict[str, Any]]:
        """The reading that some arguments describe, and the other arguments."""
        own = {field.name for field in fields(cls)} - {"options"}
        others = {name: value for name, value in given.items() if name not in own}
        return cls(**{name: given[name] for name in own & given.keys()}), others

    def __post_init__(self) -> None:
        choices = {
            "affinity": (*METRICS, *GRAPHS),
            "links": ("directed", "union", "mutual"),
            "format": ("edges", "matrix", "condensed"),
        }
        for name in self.given(*choices):
            one_of(name, getattr(self, name), choices[name])
        limits = {"n_neighbors": (1,), "size": (1, 2**32 - 2), "index_base": (0, 1)}
        for name in self.given(*limits):
            setattr(self, name, whole(name, getattr(self, name), *limits[name]))
        columns = self.columns.split(",") if isinstance(self.columns, str) else self.columns
        self.columns = tuple(map(str, () if columns is None else columns))
        self.where = (self.where,) if isinstance(self.where, str) else tuple(self.where or ())
        if not isinstance(self.ids, str | PathLike | None):
            self.ids = [str(name) for name in self.ids]
        for name in self.given(*COLUMNS):
            setattr(self, name, str(getattr(self, name)))
        if self.squared and not self.paths:
            raise ValueError("squared says how paths add up, so it needs paths=True")
        if self.n_neighbors is None and self.given("links", "exact"):
            raise ValueError("links and exact need n_neighbors")

    def given(self, *names: str) -> list[str]:
        """Those of these arguments that differ from their defaults."""
        return [name for name in names if getattr(self, name) != getattr(Reading, name)]

    def wants_features(self) -> bool | None:
        """Whether the rows are features, or None if no argument shows it."""
        features, graphs = self.given(*OF_FEATURES), self.given(*OF_GRAPHS)
        if self.affinity is not None:
            (features if self.affinity in METRICS else graphs).append(f"affinity={self.affinity!r}")
        if self.points is not None:
            (features if self.points else graphs).append(f"points={self.points}")
        if features and graphs:
            raise ValueError(f"{features[0]} needs features, but {graphs[0]} is for a graph")
        return bool(features) if features or graphs else None

    @property
    def measuring(self) -> Measuring:
        links = self.links or ("union" if self.directed is False else "directed")
        metric = METRICS.get(self.affinity or "")
        return Measuring(metric, bool(self.standardize), self.n_neighbors, links, self.exact)

    @property
    def job(self) -> Options | None:
        """What the edges are read for. Under paths they are only lengths, as for a cover."""
        return None if self.paths else self.options
