"""The solver's options, checked for their types. Their ranges are checked by the solver."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

# What the command or scikit-learn calls an option, and what the functions do.
RENAMED = {
    "clusters": "n_clusters",
    "convits": "convergence_iter",
    "dampfact": "damping",
    "maxits": "max_iter",
    "merge_to": "n_groups",
    "metric": "affinity",
    "neighbors": "n_neighbors",
    "nonoise": "noise=False",
    "random_state": "seed",
    "similarities": "distances=False",
    "threads": "n_jobs",
    "undirected": "directed=False",
    "weights": "sample_weight",
}


def whole(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, but is {value!r}")
    if not least <= int(value) <= most:
        limits = f"at least {least}" if int(value) < least else f"at most {most}"
        raise ValueError(f"{name} must be {limits}, but is {value!r}")
    return int(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
    return value


def group_count(n_groups: int | str) -> str:
    if isinstance(n_groups, str):
        return one_of("n_groups", n_groups, ("auto",))
    return str(whole("n_groups", n_groups, 1))


def id_texts(names: Any) -> list[str] | None:
    if names is None:
        return None
    return [*map(str, names.tolist() if isinstance(names, np.ndarray) else names)]


def label_texts(labels: Any, names: Any = None) -> list[str] | None:
    """Known classes of any type as text, which is blank where one is missing.

    A mapping goes by the points' `names`.
    """
    if labels is None:
        return None
    if isinstance(labels, Mapping) and names is not None:
        by_name = {str(name): label for name, label in labels.items()}
        labels = [by_name.get(str(name)) for name in names]
    values = np.asarray(labels, dtype=object)
    if values.ndim == 0 or values.size != len(values):
        raise ValueError(f"labels must be a vector, but have the shape {values.shape}")
    texts = ("" if value is None else str(value) for value in values.ravel())
    return ["" if text == "<NA>" else text for text in texts]


def threads(n_jobs: int | None) -> int:
    """0 stands for all cores, as do None and every negative number."""
    return 0 if n_jobs is None else max(whole("n_jobs", n_jobs, -1024, 1024), 0)


def _pairs(given: Any) -> list[tuple[str, float]]:
    return [(str(point), float(value)) for point, value in given.items()]


def _priorities(given: Any) -> Any:
    """A number for each point, or pairs of an id and a number."""
    if isinstance(given, Set):
        return [(str(point), 1.0) for point in given]
    if isinstance(given, Mapping):
        return _pairs(given)
    values = np.asarray(given)
    if values.dtype.kind not in "biuf" or values.ndim != 1:
        raise TypeError("priority must be a number per point, a dict of some, or a set of points")
    return values.astype(float)


@dataclass
class Options:
    preset: str = "default"
    preference: Any = None
    n_clusters: int | None = None
    max_iter: int | None = None
    convergence_iter: int | None = None
    damping: float | None = None
    noise: bool = True
    seed: int = 0
    effort: int = 1
    certify: bool = False
    preferences: Any = None
    sample_weight: Any = None
    within: float | None = None
    distinct: bool = False
    priority: Any = None

    @classmethod
    def of(cls, **given: Any) -> "Options":
        for name in sorted(given.keys() - {field.name for field in fields(cls)}):
            advice = f"; give {RENAMED[name]}" if name in RENAMED else ""
            raise TypeError(f"there is no option {name!r}{advice}")
        return cls(**given)

    def __post_init__(self) -> None:
        one_of("preset", self.preset, ("default", "matlab"))
        for name in ("n_clusters", "max_iter", "convergence_iter"):
            if getattr(self, name) is not None:
                whole(name, getattr(self, name), 1)
        whole("seed", self.seed, 0, 2**64 - 1)
        whole("effort", self.effort, 1, 3)
        self.noise, self.certify = bool(self.noise), bool(self.certify)
        for name in ("damping", "within"):
            if not isinstance(getattr(self, name), Real | None):
                raise TypeError(f"{name} must be a number, but is {getattr(self, name)!r}")
        self.distinct = bool(self.distinct)
        if self.within is None and (self.distinct or self.priority is not None):
            raise ValueError("distinct and priority need within")
        if self.priority is not None:
            self.priority = _priorities(self.priority)
        if isinstance(self.sample_weight, Mapping):
            self.sample_weight = _pairs(self.sample_weight)
        elif self.sample_weight is not None:
            self.sample_weight = np.asarray(self.sample_weight).astype(float)
            if self.sample_weight.ndim != 1:
                shape = self.sample_weight.shape
                raise ValueError(f"sample_weight must be a vector, but has the shape {shape}")
        if self.preferences is not None:
            if not hasattr(self.preferences, "items"):
                kind = type(self.preferences).__name__
                raise TypeError(f"preferences must map points to numbers, but is a {kind}")
            self.preferences = _pairs(self.preferences)
        if not isinstance(self.preference, str | None):
            values = np.asarray(self.preference)
            if values.dtype.kind not in "iuf" or np.squeeze(values).ndim > 1:
                raise TypeError(
                    f"preference must be a rule, a number, or one number per point, "
                    f"but is {self.preference!r}"
                )
            self.preference = values.item() if values.size == 1 else values.astype(float).ravel()
