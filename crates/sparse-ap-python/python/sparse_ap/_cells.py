"""The neighbour graph or the embedding of an AnnData, found as scanpy finds them."""

from typing import Any

from scipy import sparse

from ._options import OptionError, whole

# scanpy takes so few variables as they are, without principal components.
MOST_PLAIN_VARIABLES = 50


def graph_of(
    adata: Any, neighbors_key: str | None = None, obsp: str | None = None
) -> tuple[Any, str]:
    """The matrix, and the `affinity` that says what it holds."""
    if neighbors_key is not None and obsp is not None:
        raise OptionError("give neighbors_key or obsp, but not both")
    about = adata.uns.get(neighbors_key or "neighbors", {})
    if neighbors_key not in (None, "neighbors") and "connectivities_key" not in about:
        advice = f"run scanpy.pp.neighbors(adata, key_added={neighbors_key!r})"
        raise ValueError(f"uns[{neighbors_key!r}] names no neighbour graph; {advice}")
    key = obsp or about.get("connectivities_key", "connectivities")
    if key not in adata.obsp:
        others = f", or give one of {[*adata.obsp]} as obsp" if len(adata.obsp) else ""
        raise ValueError(
            f"there is no neighbour graph in obsp[{key!r}]; run scanpy.pp.neighbors(adata){others}"
        )
    # scanpy ends the name of every matrix of distances so.
    affinity = "precomputed_distance" if key.endswith("distances") else "precomputed"
    return sparse.csr_array(adata.obsp[key]), affinity


def embedding_of(adata: Any, use_rep: str | None = None, n_pcs: int | None = None) -> Any:
    """The first `n_pcs` columns of `obsm[use_rep]`, or `X`."""
    if use_rep is None:
        is_plain = n_pcs == 0 or (
            "X_pca" not in adata.obsm and adata.n_vars <= MOST_PLAIN_VARIABLES and n_pcs is None
        )
        use_rep, n_pcs = ("X", None) if is_plain else ("X_pca", n_pcs)
    rows = adata.obsm.get(use_rep)
    if rows is None and use_rep == "X":
        rows = adata.X
    if rows is None:
        advice = "run scanpy.pp.pca(adata), or " if use_rep in ("X", "X_pca") else ""
        choices = [*adata.obsm, *([] if adata.X is None else ["X"])]
        raise ValueError(
            f"there is no embedding {use_rep!r}; {advice}give one of {choices} as use_rep"
        )
    # A backed matrix is read by slicing it.
    rows = rows.to_numpy() if hasattr(rows, "columns") else rows[:]
    if n_pcs is not None and whole("n_pcs", n_pcs, 1) > rows.shape[1]:
        raise OptionError(f"n_pcs is {n_pcs}, but {use_rep!r} has only {rows.shape[1]} columns")
    return rows if n_pcs is None else rows[:, :n_pcs]
