"""Values for the points, which go by id or by position."""

from collections.abc import Mapping, Set
from numbers import Integral
from typing import Any

import numpy as np

from ._frames import index_of, is_pandas, is_series
from ._inputs import names_of
from ._native import Data
from ._options import id_texts, label_texts


def _keyed(values: Any, X: Any, has_features: bool, ids: list[str] | None) -> Any:
    """A Series as a mapping, unless it is in the order of the points."""
    if ids is None or not is_series(values):
        return values
    index = id_texts(np.array(values.index)) or []
    if index == ids or (has_features and is_pandas(X) and values.index.equals(X.index)):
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


def _are_positions(keys: Any, ids: list[str]) -> bool:
    """Integers are positions where they cannot be ids."""
    return all(isinstance(key, Integral) for key in keys) and not any(map(str.isdigit, ids))


def _placed(values: Any, ids: list[str], needed: str | None) -> Any:
    """With positions as keys, for the engine when it lacks the ids. All points may be `needed`."""
    if isinstance(values, Set):
        values = dict.fromkeys(values, 1.0)
    if not isinstance(values, Mapping) or _are_positions(values, ids):
        return values
    by_id = {str(key): value for key, value in values.items()}
    if needed and (absent := next((name for name in ids if name not in by_id), None)) is not None:
        raise ValueError(f'point "{absent}" has no {needed}')
    # The engine has a note for the ids that are no points, which must not pass for positions.
    strangers = {f"id {name}": by_id[name] for name in by_id.keys() - set(ids)}
    return {place: by_id[name] for place, name in enumerate(ids) if name in by_id} | strangers


def has_keys(values: Any) -> bool:
    return isinstance(values, Mapping | Set) or is_series(values)


def options_by_point(given: dict[str, Any], X: Any, data: Data) -> dict[str, Any]:
    """The options, with their values for points as the engine takes them."""
    ids = id_texts(names_of(X, data))
    if ids is None:
        return given
    per_point = ("preference", "preferences", "priority", "sample_weight")
    own = {name: _keyed(given.get(name), X, data.has_features, ids) for name in per_point}
    if is_series(some := own["preferences"]):
        # It names its points, unless it is a column of the frame.
        is_column = data.has_features and is_pandas(X) and some.index.equals(X.index)
        own["preferences"] = dict(zip(ids, some, strict=True) if is_column else some.items())
    if isinstance(usual := own["preference"], Mapping):
        both = (*usual.items(), *(own["preferences"] or {}).items())
        own["preferences"], own["preference"] = {str(key): value for key, value in both}, None
    if not data.has_ids:
        needed = {
            "sample_weight": "weight",
            "preferences": "preference" if own["preference"] is None else None,
        }
        own = {name: _placed(values, ids, needed.get(name)) for name, values in own.items()}
    return given | own


def labels_by_point(
    labels: Any, X: Any, has_features: bool, ids: list[str] | None, points: int
) -> list[str] | None:
    labels = _keyed(labels, X, has_features, ids)
    if ids is None or (isinstance(labels, Mapping) and _are_positions(labels, ids)):
        return label_texts(labels, range(points))
    return label_texts(labels, ids)
