"""Whether a Series of pandas is in the order of the points, or names them in its index."""

from typing import Any

import numpy as np

from ._frames import index_of, is_pandas, is_series
from ._inputs import names_of
from ._native import Data
from ._options import READING, Keywords, arguments, id_texts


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


def placed(options: Keywords, X: Any, data: Data) -> Keywords:
    """The options, with each Series as `by_point` gives it."""
    names = names_of(X, data) if any(map(is_series, options.values())) else None
    return {
        name: by_point(name, value, X, data.has_features, names) for name, value in options.items()
    }


def job_arguments(options: Keywords) -> Keywords:
    """The arguments for work on an input that has been read."""
    return arguments({name: value for name, value in options.items() if name not in READING})
