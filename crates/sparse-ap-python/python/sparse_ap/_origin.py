"""What a result remembers of its input, so that later calls neither reload nor reinterpret it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._files import Graph
from ._inputs import Reading, is_neighbour_lists, load
from ._native import Clusters, Data
from ._options import Options


def shape_of(X: Any) -> tuple[int, ...]:
    if isinstance(X, Graph):
        return (len(X.names), len(X.names))
    return (2, *np.shape(X[0])) if is_neighbour_lists(X) else np.shape(X)


@dataclass(frozen=True, eq=False)
class Origin:
    reading: Reading
    shape: tuple[int, ...]
    source: Any = None
    """The caller's own object, only to know it again."""
    data: Data | None = None
    clusters: Clusters | None = None
    labels: list[str] | None = None
    """The known classes, which give plots their colours."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (self.reading, self.shape, None, None, None, self.labels)


def recall(
    X: Any, origin: Origin | None, affinity: str | None, n_neighbors: int | None, n_jobs: int | None
) -> Data:
    """The input of a result: the one it holds, or else `X`, read as that one was.

    An `X` of another shape is another input, such as the features behind a graph.
    """
    is_same = origin is not None and (X is None or X is origin.source)
    if origin is None or not (is_same or shape_of(X) == origin.shape):
        origin = Origin(Reading("euclidean", None, Options(preference=0.0)), ())
    reading = origin.reading
    if affinity not in (None, reading.affinity) or n_neighbors not in (None, reading.n_neighbors):
        reading = replace(reading, affinity=affinity or reading.affinity, n_neighbors=n_neighbors)
    elif is_same and origin.data is not None:
        return origin.data
    if X is None:
        raise TypeError("X is needed, since this result does not hold its input as asked for")
    return load(X, reading, n_jobs, stacklevel=4)
