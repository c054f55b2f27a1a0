"""What a result remembers of its input, so that later calls neither reload nor reinterpret it."""

import os
from collections.abc import Mapping, Set
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import is_neighbour_lists
from ._frames import is_network, is_reordered
from ._inputs import Graph, is_file, load
from ._native import Clusters, Data
from ._options import Keywords, normalized
from ._reading import Reading


def form_of(X: Any) -> tuple[Any, ...]:
    """What two objects share if they can be one input: a shape, or the name of a file."""
    if isinstance(X, Graph):
        return (len(X.names), len(X.names))
    if is_file(X):
        return (os.fspath(X),)
    if is_network(X):
        return (type(X).__name__,)
    return (2, *np.shape(X[0])) if is_neighbour_lists(X) else np.shape(X)


def lasting(options: Keywords) -> Keywords:
    """Plain copies of the options that later calls need, which the caller can no longer change."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        return {*value} if isinstance(value, Set) else copy(value)

    return {name: plain(value) for name, value in options.items() if name != "labels"}


@dataclass(eq=False)
class Origin:
    """Pickles hold its first five fields by position, so those must keep their places."""

    options: Keywords
    form: tuple[Any, ...]
    has_features: bool
    labels: list[str] | None = None
    """The known classes, which give plots their colours."""
    caller: str = "cluster"
    """The function that made the result."""
    source: Any = None
    """The caller's own object, only to know it again."""
    data: Data | None = None
    clusters: Clusters | None = None
    measure: tuple[str, bool] | None = None
    """What the result's values are called, and whether they are distances."""

    def __post_init__(self) -> None:
        if self.data is not None:
            self.measure = self.data.measure(self.caller == "kcenter")
        if isinstance(reading := self.options, Reading):
            self.options = reading.keywords()
            self.caller = "cluster" if reading.options else "kcenter"

    def __reduce__(self) -> tuple[Any, ...]:
        fields = self.options, self.form, self.has_features, self.labels, self.caller
        return Origin, fields, {"measure": self.measure}

    def is_for(self, X: Any) -> bool:
        """An `X` of another form is another input, such as the features behind a graph."""
        return X is None or X is self.source or form_of(X) == self.form


def recall(
    X: Any, origin: Origin | None, affinity: str | None, n_neighbors: int | None, n_jobs: int | None
) -> Data:
    """The input of a result: the one it holds, or else `X`, read as that one was."""
    if origin is not None and is_reordered(X, origin.source):
        raise ValueError("X has the result's points in another order; reindex it")
    if origin is None or not origin.is_for(X):
        origin = Origin({"preference": 0.0}, (), False)
    options, is_same = origin.options, X is None or X is origin.source or is_file(X)
    usual = options.get("affinity", "euclidean" if origin.has_features else None)
    if affinity not in (None, usual) or n_neighbors not in (None, options.get("n_neighbors")):
        changes = {"affinity": affinity or options.get("affinity"), "n_neighbors": n_neighbors}
        options = normalized(options | changes)
    elif is_same and origin.data is not None:
        return origin.data
    if X is None:
        raise TypeError("X is needed, since this result does not hold its input as asked for")
    return load(origin.caller, X, options, n_jobs, stacklevel=4)
