"""The matrices of similarities that the estimator works out or reads by itself."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import distance

from ._arrays import Floats, Integers, floats

# In kilometres. It is the engine's sphere.
EARTH_RADIUS = 6371.0088
# What SciPy calls some of the engine's metrics. Its own "hamming" is a share, and not a count.
SCIPY_METRICS = {"manhattan": "cityblock", "hamming": "cityblock", "tanimoto": "jaccard"}


def _unit_vectors(places: Floats) -> Floats:
    north, east = np.radians(places).T
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def all_similarities(points: Any, leaders: Any, metric: str) -> Floats:
    """A row for each of the `points`, and a column for each of the `leaders`."""
    a, b = (floats(X.toarray() if sparse.issparse(X) else X) for X in (points, leaders))
    if metric == "haversine":
        a, b = _unit_vectors(a), _unit_vectors(b)
        angles: Floats = 2 * np.arctan2(distance.cdist(a, b), distance.cdist(a, -b))
        return -EARTH_RADIUS * angles
    distances: Floats = distance.cdist(a, b, SCIPY_METRICS.get(metric, metric))
    return 1 - distances if metric in ("cosine", "correlation", "tanimoto") else -distances


def voted(X: Any, best: Integers, groups: Integers) -> Integers:
    """The commonest group among each row's `best` column and its equals, or -1 without a best.

    In a network without weights all neighbours tie, and any one of them may lie across a border.
    """
    if sparse.issparse(X):
        X = X.tocoo()
        is_best, values = X.col == best[X.row], np.full(len(best), np.nan)
        values[X.row[is_best]] = X.data[is_best]
        is_tie = X.data == values[X.row]
        rows, columns = X.row[is_tie], X.col[is_tie]
    else:
        rows, columns = np.nonzero(np.equal(X, np.take_along_axis(X, best[:, None], 1)))
    shape = len(best), groups.max() + 1
    votes = sparse.csr_array((np.ones(len(rows)), (rows, groups[columns])), shape=shape)
    return np.where(best < 0, -1, np.ravel(votes.argmax(axis=1)))
