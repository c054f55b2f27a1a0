"""Tools for AnnData, by scanpy's conventions."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from . import _functions
from ._arrays import Integers, integers
from ._cells import embedding_of, graph_of
from ._frames import is_anndata
from ._inputs import read
from ._options import GroupCounts, Keywords, OptionError, level_texts, threads, whole

__all__ = ["groups", "metacells"]

# About so many cells' counts are read and widened at a time.
_BATCH = 4096


def groups(
    adata: Any,
    n_groups: GroupCounts = "auto",
    *,
    resolution: float | None = None,
    restrict_to: tuple[str, Sequence[str]] | None = None,
    key_added: str = "sparse_ap",
    adjacency: Any = None,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    copy: bool = False,
    n_jobs: int | None = None,
) -> Any:
    """Find groups of cells in their neighbour graph, in place of `scanpy.tl.leiden`.

    `obs[key_added]` gets the categories "0", "1" and so on, from the largest group down, and
    `uns[key_added]` the `params` and the `modularity`.

    Parameters
    ----------
    n_groups : int, "auto" or a list of those
        A list gives nested levels, whose keys are `key_added`, and then that with 2, 3 and so on.
    resolution : float, optional
        With "auto": above 1 gives finer groups, and below 1 coarser ones.
    restrict_to : a key of `obs` and some of its categories, optional
        Divide only those cells. The others keep their category, and the default key gains "_R".
    adjacency, neighbors_key, obsp : optional
        In place of the usual graph: a matrix of similarities, the `key_added` of
        `scanpy.pp.neighbors`, or a key of `obsp`. One that ends in "distances" holds distances.
    copy : bool
        Leave `adata` as it is, and return an annotated copy.
    """
    import pandas as pd

    _check(adata)
    if adjacency is None:
        graph, affinity = graph_of(adata, neighbors_key, obsp)
    elif neighbors_key is not None or obsp is not None:
        raise OptionError("give only one of adjacency, neighbors_key and obsp")
    else:
        graph, affinity = sparse.csr_array(adjacency), "precomputed"
    if graph.shape != (adata.n_obs,) * 2:
        raise ValueError(
            f"there are {adata.n_obs} cells, but the graph has the shape {graph.shape}"
        )
    params: Keywords = {"resolution": resolution, "neighbors_key": neighbors_key, "obsp": obsp}
    restriction = None if restrict_to is None else _Restriction(adata, *restrict_to)
    if restriction:
        graph = graph[restriction.cells][:, restriction.cells]
        key_added += "_R" if key_added == "sparse_ap" else ""
        params["restrict_to"] = restriction.params
    found = _functions.groups(
        graph, n_groups, resolution=resolution, affinity=affinity, n_jobs=n_jobs
    )
    for note in found.notes[len(found._data.notes) :]:
        warnings.warn(note, stacklevel=2)

    adata = _copied(adata) if copy else adata
    levels = zip(found.group_levels.items(), level_texts(n_groups), found.modularities, strict=True)
    for (heading, labels), count, modularity in levels:
        column = pd.Categorical.from_codes(labels, _numerals(labels.max() + 1))
        key = key_added + heading.removeprefix("group")
        own = {"n_groups": int(count) if count.isdigit() else count}
        _annotate(adata, key, restriction.widened(column) if restriction else column, own | params)
        adata.uns[key]["modularity"] = float(modularity)
    return adata if copy else None


def metacells(
    adata: Any,
    size: int = 75,
    groupby: str | Sequence[str] | None = None,
    *,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    key_added: str = "metacell",
    random_state: int = 0,
    copy: bool = False,
    n_jobs: int | None = None,
) -> Any:
    """Pool similar cells into metacells of half to twice `size` cells, and sum their counts.

    `obs[key_added]` gets each cell's metacell. The result is an AnnData with a row for each
    metacell and the same `var`. Its `obs` has `n_cells`, the name of the most central cell as
    `exemplar`, and the columns of `groupby`. Sums are 64 bits wide, and sparse if the counts are.

    Parameters
    ----------
    groupby : one or several keys of `obs`, optional
        Cells that differ in these never share a metacell. A missing value counts as one more
        value. A group of less than half of `size` is one small metacell, with a warning.
    use_rep, n_pcs : optional
        The key of `obsm` to measure distances in, or "X", and how many of its columns. The default
        is "X_pca", or without that an `X` of up to 50 variables.
    layer : str, optional
        The layer that holds the counts, in place of `X`.
    copy : bool
        Leave `adata` as it is, and return a pair: an annotated copy, and the metacells.
    """
    import anndata
    import pandas as pd

    _check(adata)
    size, seed = whole("size", size, 1), whole("random_state", random_state, 0)
    keys = [groupby] if isinstance(groupby, str) else [*(() if groupby is None else groupby)]
    for key in {*keys} & {"n_cells", "exemplar", key_added}:
        raise OptionError(f"groupby cannot be {key!r}, since a new column has that name")
    strata = np.zeros(adata.n_obs, np.int64)
    for key in keys:
        codes, values = pd.factorize(_column(adata, key), sort=True, use_na_sentinel=False)
        strata = np.unique(strata * len(values) + codes, return_inverse=True)[1]
    if layer is not None and layer not in adata.layers:
        raise ValueError(f"there is no layer {layer!r}, but only {[*adata.layers]}")
    data = read("cluster", embedding_of(adata, use_rep, n_pcs), {"affinity": "sqeuclidean"}, n_jobs)
    labels, exemplars = data.metacells(integers(strata), size, seed, threads(n_jobs))

    sizes, names = np.bincount(labels), _numerals(len(exemplars))
    if small := np.count_nonzero(2 * sizes < size):
        message = f"{small} of the metacells have less than half of {size} cells"
        warnings.warn(f"{message}, since their groups have no more", stacklevel=2)
    counts = adata.X if layer is None else adata.layers[layer]
    sums = None if counts is None else _summed(counts, labels, sizes)
    if layer is None and sums is not None and not _are_counts(sums):
        message = "X was summed, but holds no counts; give the layer that does as layer"
        warnings.warn(message, stacklevel=2)
    obs = adata.obs[keys].iloc[exemplars].set_axis(names)
    obs = obs.assign(n_cells=sizes, exemplar=adata.obs_names[exemplars].to_numpy())
    pooled = anndata.AnnData(sums, obs=obs, var=adata.var.copy())

    params = {"size": size, "groupby": keys or None, "use_rep": use_rep, "n_pcs": n_pcs}
    params |= {"layer": layer, "random_state": seed}
    adata = _copied(adata) if copy else adata
    _annotate(adata, key_added, pd.Categorical.from_codes(labels, names), params)
    pooled.uns[key_added] = {"params": dict(adata.uns[key_added]["params"])}
    return (adata, pooled) if copy else pooled


class _Restriction:
    """The cells that have some categories in a column of `obs`."""

    def __init__(self, adata: Any, key: str, categories: Sequence[str]) -> None:
        self.column = _column(adata, key).astype("category").cat.rename_categories(str)
        self.chosen = [categories] if isinstance(categories, str) else [*map(str, categories)]
        known = [*self.column.cat.categories]
        for category in {*self.chosen} - {*known}:
            raise ValueError(f"obs[{key!r}] has no category {category!r}, but only {known}")
        self.cells = np.flatnonzero(self.column.isin(self.chosen))
        if not len(self.cells):
            raise ValueError("restrict_to leaves no cells")
        self.params = {"key": key, "categories": self.chosen}

    def widened(self, groups: Any) -> Any:
        """A category for every cell. The `groups` of the chosen cells are named as in scanpy."""
        import pandas as pd
        from natsort import natsorted

        names = self.column.to_numpy(object, copy=True)
        names[self.cells] = groups.rename_categories(lambda g: f"{'-'.join(self.chosen)},{g}")
        return pd.Categorical(names, natsorted(pd.Series(names).dropna().unique()))


def _check(adata: Any) -> None:
    if not is_anndata(adata):
        raise TypeError(f"adata must be an AnnData, but is a {type(adata).__name__}")


def _column(adata: Any, key: str) -> Any:
    if key not in adata.obs:
        raise ValueError(f"obs has no column {key!r}, but only {[*adata.obs]}")
    return adata.obs[key]


def _numerals(count: int) -> list[str]:
    return [*map(str, range(count))]


def _copied(adata: Any) -> Any:
    return adata.to_memory(copy=True) if adata.isbacked else adata.copy()


def _annotate(adata: Any, key: str, column: Any, params: Keywords) -> None:
    adata.obs[key] = column
    # Older versions of anndata cannot write None.
    adata.uns[key] = {"params": {name: v for name, v in params.items() if v is not None}}
    # scanpy would take these, which were made for the column's earlier categories.
    for stale in (f"{key}_colors", f"dendrogram_{key}"):
        adata.uns.pop(stale, None)


def _summed(counts: Any, labels: Integers, sizes: Integers) -> Any:
    """The total of the rows of each label. A backed matrix is read in parts, unless it is CSC."""
    if getattr(counts, "format", "csr") != "csr":
        counts = sparse.csr_matrix(counts[:, :])
    kind = np.int64 if counts.dtype.kind in "biu" else np.float64
    order, starts = np.argsort(labels, kind="stable"), np.append(0, np.cumsum(sizes))
    step, parts = max(1, _BATCH * len(sizes) // len(labels)), []
    for first in range(0, len(sizes), step):
        last = min(first + step, len(sizes))
        cells = np.sort(order[starts[first] : starts[last]])
        places = labels[cells] - first, np.arange(len(cells))
        parts.append(
            sparse.csr_matrix((np.ones(len(cells), kind), places)) @ counts[cells].astype(kind)
        )
    return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def _are_counts(sums: Any) -> bool:
    values = (sums.data if sparse.issparse(sums) else sums.ravel())[:1_000_000]
    return bool(np.all((values >= 0) & (values == np.round(values))))
