"""Keyword arguments in the forms that the engine takes. It checks their types and ranges."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Integers, texts_of

File = str | PathLike[str]
Keywords = dict[str, Any]
GroupCounts = int | str | Sequence[int | str]

COLUMNS = ("id_column", "weight_column", "label_column", "text_column")
OF_TABLES = ("columns", "where", "ids", "format", "size", "index_base", *COLUMNS)
OF_FILES = ("header", "comments", "encoding", "variable", "neighbor_values")
OF_FEATURES = ("standardize", "n_neighbors", "links", "exact", "sites")
OF_GRAPHS = ("distances", "directed", "paths", "squared", "bipartite")
OF_ANNDATA = ("use_rep", "n_pcs", "neighbors_key", "obsp")
READING = ("affinity", "points", *OF_TABLES, *OF_FILES, *OF_FEATURES, *OF_GRAPHS, *OF_ANNDATA)

METHOD = ("preset", "effort", "max_iter", "convergence_iter", "damping", "noise", "certify")
GOAL = ("preference", "preferences", "n_clusters", "within", "distinct", "priority")
# What a sweep takes only with thresholds.
COVERING = ("n_clusters", "distinct", "priority")
ROLES = ("keep", "candidates")
SIZES = ("min_size", "max_size", "capacities")
# Where there are sites, these options have their values for those.
OF_LEADERS = ("preference", "preferences", "priority", "capacities", *ROLES)
# These choose the point that stands for a group. A preference of inf keeps a point too.
CLAIMS = ("keep", "priority", "preference", "preferences")
SOLVING = (*METHOD, *GOAL, *ROLES, *SIZES, "seed", "sample_weight")

MOST_THREADS = 1024

# What the command or scikit-learn calls an option, and what the functions do.
ADVICE = dict(_native.RENAMED) | {
    "metric": "affinity",
    "nonoise": "noise=False",
    "random_state": "seed",
    "similarities": "distances=False",
    "threads": "n_jobs",
    "undirected": "directed=False",
}


class OptionError(ValueError, TypeError):
    """An option has the wrong type or value, or does not go with the others."""


class Options:
    """The solver's options in the pickles of release 0.2.0, which `_reading` migrates."""


class ById(NamedTuple):
    ids: list[str]
    values: Any


class ByNumber(NamedTuple):
    numbers: list[int]
    values: Any


class Earlier(NamedTuple):
    """What a later run needs of a result."""

    assignment: Integers
    exemplars: Integers
    clusters: Integers
    levels: list[Integers]
    names: Any
    site_names: Any


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
    return value


def whole(name: str, value: Any, least: int) -> int:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) < 2**63
    ):
        raise OptionError(f"{name} must be an integer of at least {least}, but is {value!r}")
    return int(value)


def level_texts(n_groups: Any) -> list[str]:
    """The count of each level, which the engine checks."""
    is_list = isinstance(n_groups, Sequence | np.ndarray) and np.ndim(n_groups) == 1
    counts = n_groups if is_list else str(n_groups).split(",")
    return [str(count).strip().removesuffix(".0") for count in counts]


def thresholds(within: Any) -> Any:
    """Those of a sweep, from a number or from any iterable."""
    if within is None:
        return None
    is_many = isinstance(within, Iterable) and not isinstance(within, str | np.ndarray)
    return _argument("within", np.asarray([*within]) if is_many else within)


def id_texts(names: Any) -> list[str] | None:
    if names is None:
        return None
    return texts_of(names.tolist() if isinstance(names, np.ndarray) else names)


def id_keys(names: Any) -> Any:
    """The names of points as the engine takes them: an array of integers, texts or None."""
    return names if getattr(names, "dtype", None) == np.int64 else id_texts(names)


def threads(n_jobs: int | None) -> int:
    """0 stands for all cores, as do None and every negative number."""
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs <= MOST_THREADS):
        raise OptionError(f"n_jobs must be an integer of at most {MOST_THREADS}, but is {n_jobs!r}")
    return max(n_jobs or 0, 0)


def _selection(value: Any) -> Any:
    """Some points, as a result, a path, a mask, a dict of truth values, or ids or positions."""
    if hasattr(type(value), "fit") and not hasattr(value, "result_"):
        raise OptionError("an estimator that is not fitted has no exemplars; give its result_")
    value = getattr(value, "result_", value)
    if hasattr(value, "_earlier"):
        return value._earlier()
    if isinstance(value, str):
        return Path(value) if os.path.exists(value) else [value]
    if isinstance(value, Set):
        return dict.fromkeys(value, True)
    if isinstance(value, Mapping | Earlier) or not isinstance(value, Iterable):
        return value
    cells = value if hasattr(value, "__array__") else [*value]
    array = np.asarray(cells)
    if array.dtype.kind in "OSU":
        listed = np.asarray(cells, object).ravel().tolist()
        if not all(isinstance(cell, Real | np.bool_) for cell in listed):
            return texts_of(listed)
        array = np.array(listed)
    # The index of a Series may name the points of a mask.
    return value if array.dtype == bool and hasattr(value, "items") else array


def chosen(given: Keywords, known: Collection[str], **own: Any) -> Keywords:
    """The `given` options, which must be `known`, and a function's `own`, unless None."""
    for name in sorted(given.keys() - set(known)):
        advice = f"; give {ADVICE[name]}" if name in ADVICE else ""
        raise OptionError(f"there is no option {name!r}{advice}")
    return normalized(given | own)


def normalized(options: Keywords) -> Keywords:
    """The options that are not None, with one form each for lists, files and selections."""
    options = dict(options)
    for name in options.keys() & {"columns", "where", "ids"}:
        if not isinstance(value := options[name], str | PathLike):
            texts = id_texts(value)
            options[name] = texts if name == "ids" else texts or None
        elif name == "ids":
            options[name] = Path(value)
        else:
            options[name] = str(value).split(",") if name == "columns" else [value]
    for name in options.keys() & set(ROLES):
        options[name] = _selection(options[name])
    for name in options.keys() & {"capacities", "priority", "sites"}:
        options[name] = Path(options[name]) if isinstance(options[name], str) else options[name]
    if options.get("comments"):
        options["comments"] = None
    return {name: value for name, value in options.items() if value is not None}


def _label_texts(labels: Any) -> list[str]:
    """Known classes of any type as text, which is blank where one is missing."""
    values = np.asarray(labels, dtype=object)
    if values.ndim == 0 or values.size != len(values):
        raise OptionError(f"labels must be a vector, but have the shape {values.shape}")
    texts = texts_of("" if value is None else value for value in values.ravel())
    return ["" if text == "<NA>" else text for text in texts]


def _argument(name: str, value: Any) -> Any:
    if name == "n_groups":
        return level_texts(value)
    if isinstance(value, Set):
        value = dict.fromkeys(value, 1.0)
    if isinstance(value, Mapping):
        values = _argument(name, [*value.values()])
        if all(isinstance(key, Integral) for key in value):
            return ByNumber([*map(int, value)], values)
        return ById(texts_of(value), values)
    if name == "labels":
        return _label_texts(value)
    if isinstance(value, str):
        return [value]
    are_texts = isinstance(value, list) and bool(value) and isinstance(value[0], str)
    if are_texts or isinstance(value, Integral | np.bool_ | PathLike | Earlier):
        return value
    numbers = np.asarray(value)
    if name in ROLES and numbers.dtype == bool:
        return numbers.ravel()
    if numbers.dtype.kind not in "biufO" or np.squeeze(numbers).ndim > 1:
        raise OptionError(f"{name} must be a number or a vector of numbers, but is {value!r}")
    return numbers.astype(float).ravel()


def arguments(options: Keywords) -> Keywords:
    """The options as the engine takes them."""
    options = dict(options)
    options["nonoise"] = not options.pop("noise", True)
    if hasattr(options.get("preferences"), "items"):
        options["preferences"] = dict(options["preferences"].items())
    if isinstance(options.get("preference"), Mapping):
        both = (*options.pop("preference").items(), *options.get("preferences", {}).items())
        ids = texts_of(key for key, _ in both)
        options["preferences"] = dict(zip(ids, (value for _, value in both), strict=True))
    return {name: _argument(name, value) for name, value in options.items() if value is not None}
