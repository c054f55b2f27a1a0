"""Whether a Series of pandas is in the order of the points, or names them in its index."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np

from ._arrays import objects
from ._frames import index_of, is_pandas, is_series
from ._inputs import names_of
from ._native import Data
from ._options import OF_LEADERS, READING, ROLES, Keywords, arguments, id_texts


def by_point(name: str, values: Any, X: Any, has_features: bool, names: Any) -> Any:
    """A Series as an array if it is in the order of the points, and otherwise as a dict."""
    if names is None or not is_series(values):
        return values
    ids, index = id_texts(names) or [], id_texts(np.array(values.index)) or []
    if index == ids or (has_features and is_pandas(X) and values.index.equals(X.index)):
        return values.to_numpy()
    if name == "preferences":
        # These may leave points out, so their index always names the points.
        return values
    if index_of(values) is None:
        if set(index) != set(ids):
            return values
        raise ValueError(
            "the index of a Series could hold positions or the points' ids, which are in another "
            "order; give its to_numpy() for positions, or its to_dict() for ids"
        )
    if not values.index.is_unique:
        raise ValueError("the index of a Series repeats an id, and is not that of the points")
    return dict(zip(index, values, strict=True))


def _doubt_positions(name: str, given: Any, names: Any) -> None:
    """Warns of positions that are all ids too, but those of other points."""
    if not isinstance(given, np.ndarray | Integral) or np.asarray(given).dtype.kind not in "iuf":
        return
    if names is None or names.dtype.kind not in "iu":
        return
    positions = np.unique(np.asarray(given))
    by_id = np.flatnonzero(np.isin(names, positions))
    if len(by_id) == len(positions) and not np.array_equal(by_id, positions):
        advice = "for ids, give a set or texts, and for no warning a mask"
        warnings.warn(f"the numbers in {name} were taken as positions; {advice}", stacklevel=5)


def placed(options: Keywords, X: Any, data: Data) -> Keywords:
    """The options, with each Series as `by_point` gives it."""
    if not any(is_series(value) or name in ROLES for name, value in options.items()):
        return options
    points, sites = (X, names_of(X, data)), (options.get("sites"), objects(data.site_ids()))
    leaders = points if sites[1] is None else sites
    for name in options.keys() & set(ROLES):
        _doubt_positions(name, options[name], leaders[1])

    def place(name: str, value: Any) -> Any:
        table, names = leaders if name in OF_LEADERS else points
        return by_point(name, value, table, data.has_features, names)

    return {name: place(name, value) for name, value in options.items()}


def job_arguments(options: Keywords) -> Keywords:
    """The arguments for work on an input that has been read."""
    # A threshold's search is part of the work.
    read = set(READING) - {"exact"} if options.keys() & {"within", "thresholds"} else READING
    return arguments({name: value for name, value in options.items() if name not in read})
