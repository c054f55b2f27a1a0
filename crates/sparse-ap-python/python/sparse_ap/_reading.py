"""Migrates what release 0.2.0 pickled with a result. Its pickles name this module."""

from typing import Any

from ._options import Keywords, Options, normalized


class Reading:
    """How 0.2.0 read an input. Each attribute is a keyword, but for `options`."""

    options: Options | None
    """None for a cover."""

    def keywords(self) -> Keywords:
        given = vars(self) | (vars(self.options) if self.options else {})
        preferences = given.get("preferences") and dict(given["preferences"])
        return normalized(given | {"options": None, "preferences": preferences})


def migrated_values(values: Any, has_ids: bool) -> Any:
    """0.2.0 kept a dict as pairs, whose keys are positions unless the input lists its ids."""
    if not (isinstance(values, list) and values and isinstance(values[0], tuple)):
        return values
    by_key = dict(values)
    return by_key if has_ids else [by_key[str(i)] for i in range(len(by_key)) if str(i) in by_key]
