"""Gives new points to fitted ones, by their similarities to those."""

from typing import Any

import numpy as np
from scipy import sparse

from . import _native
from ._arrays import Integers, Triples, floats, integers, is_neighbour_lists, neighbour_lists
from ._frames import aligned, check_order, is_frame, number_types
from ._reading import Reading
from ._tables import content, is_file


def best_targets(
    X: Any, targets: Integers, names: Any, distances: bool, within: float | None, threads: int
) -> Integers:
    """For each new point, the place among `targets` of its best one, or -1 if it has none.

    `names` has an id for each fitted point.
    """
    points = len(names)
    if is_file(X) or (is_frame(X) and (number_types(X) is None or X.shape[1] <= 3 < points)):
        source, reading = content(X, Reading(distances=distances, format="edges"), threads)
        ids = [str(names[target]) for target in targets]
        return _native.best_in_table(source, reading, ids, within, threads)
    places = np.full(points + 1, -1, np.int32)
    places[targets] = np.arange(len(targets))
    if is_neighbour_lists(X):
        indices, values = neighbour_lists(X, points)
        count, rows = len(indices), np.repeat(np.arange(len(indices)), indices.shape[1])
        # Padding, which is -1 or beyond the points, gets the last place.
        offered = places[np.clip(integers(indices).ravel(), -1, points)]
    else:
        in_order = aligned(X, names)
        if in_order is None and not isinstance(names, range):
            check_order(X, names)
        matrix = X if sparse.issparse(X) else floats(X if in_order is None else in_order)
        if matrix.ndim != 2 or matrix.shape[1] != points:
            raise ValueError(
                f"X must have a column for each of {points} fitted points, "
                f"but has the shape {matrix.shape}"
            )
        count = matrix.shape[0]
        if sparse.issparse(X):
            triples = X.tocoo(copy=False)
            rows, offered, values = triples.row, places[triples.col], floats(triples.data)
        else:
            rows, offered = np.indices((count, len(targets)), np.int32).reshape(2, -1)
            values = matrix[:, targets]
    used = np.flatnonzero(offered >= 0)
    offers = Triples(integers(rows[used]), integers(offered[used]), values.ravel()[used])
    return _native.best_offers(count, offers, distances, within)
