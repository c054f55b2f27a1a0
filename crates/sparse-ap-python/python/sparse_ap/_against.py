"""Compares rows with all rows of another table, as `sparse-ap assign --against` does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from . import _native
from ._arrays import Floats, Integers, objects
from ._frames import as_frame, is_frame
from ._inputs import METRICS, numbered, rows_of
from ._options import COLUMNS, arguments, chosen, one_of, threads
from ._results import of_exemplars, text_columns

_READING = (
    *("standardize", "columns", "ids", "index_base", *COLUMNS),
    *("header", "comments", "encoding", "variable"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """For each row of `X`, the most similar row of `against`. Positions count from 0."""

    assignment: Integers
    """The position of each row's match, or -1 if none is within the threshold."""
    similarities: Floats
    """Each row's similarity to its match, or NaN. Distances are negated."""
    unassigned: Integers
    """The positions of the rows without a match: `X[unassigned]` is what is left."""
    names: NDArray[Any]
    """The id, or else the position, of each row of `X`."""
    against_names: NDArray[Any]
    """The same for `against`."""
    notes: Sequence[str]
    """How `against` was read."""
    texts: NDArray[Any] | None = None
    """With `text_column`: the text of each row of `X`."""
    against_texts: NDArray[Any] | None = None
    """The same for `against`."""

    def __repr__(self) -> str:
        rows, others, left = map(len, (self.names, self.against_names, self.unassigned))
        return f"<Matches: {rows:,} rows against {others:,}, {left:,} unassigned>"

    def table(self) -> dict[str, NDArray[Any]]:
        """The command's columns, as `pandas.DataFrame` takes them. No match is an exemplar None."""
        return {
            "point": self.names,
            "exemplar": of_exemplars(self.against_names, self.assignment),
            "cluster": self.assignment,
            "similarity": self.similarities,
        } | text_columns(self.texts, self.against_texts, self.assignment)


def assign(
    X: Any,
    against: Any,
    *,
    within: float | None = None,
    affinity: str | None = None,
    n_jobs: int | None = None,
    **reading: Any,
) -> Matches:
    """Find the most similar row of `against` for each row of `X`, exactly. Ties go to the first.

    Both hold features: in an array, a sparse matrix, a data frame or a file. `against` settles the
    columns, the metric and any scaling. Columns go by their headings if both have some.

    Parameters
    ----------
    within : float, optional
        A row stays unassigned unless its match is at least this similar, or at most this far.
    affinity : str, optional
        The metric, as for `cluster`.
    standardize, columns, id_column, weight_column, label_column, text_column, index_base
    header, comments, encoding, variable
        As for `cluster`. They apply to both.
    ids : optional
        The ids of the rows of `X`, as a list or a file.
    """
    metric = None if affinity is None else METRICS[one_of("affinity", affinity, METRICS)]
    options = chosen(reading, _READING, within=within, metric=metric)
    X, against = as_frame(X), as_frame(against)
    new, table = (rows_of(rows, options, n_jobs) for rows in (X, against))
    if is_frame(against):
        options = numbered(against, options)
    wanted = arguments(options | {"takes_arrays_as_given": True})
    found = _native.assign(new, table, wanted, threads(n_jobs))
    for name in ("names", "against_names", "texts", "against_texts"):
        found[name] = objects(found[name])
    return Matches(**found)
