"""AnnData, beside scanpy's own functions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sparse_ap
from sparse_ap import tl

anndata, sc = pytest.importorskip("anndata"), pytest.importorskip("scanpy")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

# Twelve clumps of falling sizes, far apart.
TYPE = np.repeat(range(12), range(60, 36, -2))
CELLS = len(TYPE)
RNG = np.random.default_rng(0)
PLACES = (RNG.normal(size=(CELLS, 12)) + 30 * np.eye(12)[TYPE]).astype(np.float32)
COUNTS = RNG.poisson(0.7, (CELLS, 60))


@pytest.fixture(scope="module")
def prepared():
    names = [f"cell{i}" for i in range(CELLS)]
    obs = pd.DataFrame({"type": pd.Categorical(TYPE.astype(str))}, names)
    var = pd.DataFrame({"length": range(60)}, [f"gene{j}" for j in range(60)])
    adata = anndata.AnnData(sparse.csr_matrix(COUNTS), obs, var, obsm={"X_pca": PLACES})
    sc.pp.neighbors(adata)
    return adata


@pytest.fixture
def adata(prepared):
    return prepared.copy()


def rewritten(adata, tmp_path, **options):
    adata.write_h5ad(tmp_path / "cells.h5ad")
    return anndata.read_h5ad(tmp_path / "cells.h5ad", **options)


def sums_of(counts, column):
    return pd.DataFrame(counts).groupby(column.cat.codes.to_numpy()).sum().to_numpy()


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def test_groups_are_written_as_leiden_writes_them(adata, tmp_path):
    adata.uns["sparse_ap_colors"] = ["red"]
    assert tl.groups(adata, 12) is None
    sc.tl.leiden(adata, 0.3, flavor="igraph", n_iterations=2)
    for own in (adata, rewritten(adata, tmp_path)):
        pd.testing.assert_series_equal(own.obs["sparse_ap"], own.obs["leiden"], check_names=False)
        assert own.obs["sparse_ap"].cat.codes.tolist() == TYPE.tolist()
        assert own.uns["sparse_ap"]["params"] == {"n_groups": 12}
        assert own.uns["sparse_ap"]["modularity"] == pytest.approx(11 / 12, abs=0.01)
        assert "sparse_ap_colors" not in own.uns


def test_levels_are_columns_of_a_copy(adata, tmp_path):
    copy = rewritten(
        tl.groups(adata, [12, "auto"], resolution=1, key_added="g", copy=True), tmp_path
    )
    assert [*adata.obs] == ["type"]
    assert "g" not in adata.uns
    assert [*copy.obs] == ["type", "g", "g2"]
    assert copy.uns["g2"]["params"] == {"n_groups": "auto", "resolution": 1}


def test_every_way_to_name_the_graph(adata):
    sc.pp.neighbors(adata, 10, key_added="other")
    graph = adata.obsp.pop("connectivities")
    with pytest.raises(ValueError, match=r"scanpy\.pp\.neighbors.*other_connectivities"):
        tl.groups(adata)
    for options in [
        {"neighbors_key": "other"},
        {"obsp": "other_connectivities"},
        {"obsp": "other_distances"},
        {"adjacency": graph},
        {"adjacency": graph.toarray()},
    ]:
        found = tl.groups(adata, 12, copy=True, **options)
        assert found.obs["sparse_ap"].cat.codes.tolist() == TYPE.tolist()
    for options, word in [
        ({"neighbors_key": "none"}, "key_added='none'"),
        ({"neighbors_key": "other", "obsp": "distances"}, "not both"),
        ({"adjacency": graph, "obsp": "distances"}, "only one"),
        ({"adjacency": graph[:9, :9]}, "shape"),
        ({"adjacency": graph, "restrict_to": ("type", ["12"])}, "no category '12'"),
    ]:
        with pytest.raises(ValueError, match=word):
            tl.groups(adata, **options)


def test_a_restriction_is_named_as_by_leiden(adata, tmp_path):
    chosen = "type", ["2", "10"]
    tl.groups(adata, 2, restrict_to=chosen)
    sc.tl.leiden(adata, 0.1, restrict_to=chosen, flavor="igraph", n_iterations=2)
    obs = rewritten(adata, tmp_path).obs
    pd.testing.assert_series_equal(obs["sparse_ap_R"], obs["leiden_R"], check_names=False)


def test_a_count_that_the_graph_denies_is_a_warning(adata):
    with pytest.warns(UserWarning, match="12"):
        tl.groups(adata, 2)


def test_a_view_leaves_its_parent_alone(adata):
    for tool in (lambda view: tl.groups(view, 3), lambda view: tl.metacells(view, 20)):
        view = adata[TYPE < 3]
        with pytest.warns(anndata.ImplicitModificationWarning):
            tool(view)
        assert view.obs.shape == (174, 2)
        assert [*adata.obs] == ["type"]
        assert [*adata.uns] == ["neighbors"]


def test_the_functions_take_the_graph_or_an_embedding(adata):
    graph = sparse_ap.cluster(adata.obsp["connectivities"], affinity="precomputed")
    result = sparse_ap.cluster(adata, n_groups=12, labels=adata.obs["type"])
    assert result.assignment.tolist() == graph.assignment.tolist()
    assert result.names.tolist() == adata.obs_names.tolist()
    assert result.adjusted_rand_index == 1
    assert sparse_ap.groups(adata, 12).groups.tolist() == TYPE.tolist()
    with pytest.raises(ValueError, match="another order"):
        sparse_ap.merge(adata[::-1], result)
    with pytest.raises(TypeError, match="obsm"):
        sparse_ap.AffinityPropagation().fit(adata)

    result = sparse_ap.cluster(adata, use_rep="X_pca", n_pcs=5, n_clusters=6, keep=["cell7"])
    plain = sparse_ap.cluster(PLACES[:, :5], n_clusters=6, keep=[7])
    assert result.assignment.tolist() == plain.assignment.tolist()
    stored = pickle.loads(pickle.dumps(result))
    assert sparse_ap.silhouette(adata, stored) == sparse_ap.silhouette(None, plain)
    for options in ({"affinity": "cosine"}, {"n_neighbors": 5}, {"use_rep": "X_umap"}):
        with pytest.raises(ValueError, match="use_rep"):
            sparse_ap.cluster(adata, **options)


@pytest.mark.parametrize("backed", [None, "r"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_array])
def test_metacells_sum_their_cells(adata, form, backed, tmp_path, monkeypatch):
    monkeypatch.setattr(tl, "_BATCH", 100)
    adata.X = None
    adata.X = form((COUNTS * 30).astype(np.uint8))
    adata = rewritten(adata, tmp_path, backed=backed)
    pooled = tl.metacells(adata, 20)
    column = adata.obs["metacell"]
    assert sparse.issparse(pooled.X) == (form is not np.asarray)
    assert dense(pooled.X).tolist() == sums_of(COUNTS * 30, column).tolist()
    assert pooled.obs_names.tolist() == [*column.cat.categories] == [*map(str, range(29))]
    assert pooled.obs["n_cells"].tolist() == column.value_counts(sort=False).tolist()
    assert pooled.obs["n_cells"].between(10, 40).all()
    assert column[pooled.obs["exemplar"]].tolist() == pooled.obs_names.tolist()
    assert (adata.obs.groupby("metacell", observed=True)["type"].nunique() == 1).all()
    pd.testing.assert_frame_equal(pooled.var, adata.var)


def test_metacells_stay_within_their_groups(adata, tmp_path):
    donor = np.array(["b", "a", None], object)[np.arange(CELLS) % 3]
    donor[:4] = "rare"
    adata.obs["donor"] = pd.Categorical(donor, ["unused", "rare", "b", "a"])
    adata.obs["half"] = TYPE < 6
    with pytest.warns(UserWarning, match="1 of the metacells"):
        copy, pooled = tl.metacells(adata, 16, ["donor", "half"], key_added="m", copy=True)
    assert "m" not in adata.obs
    copy, pooled = rewritten(copy, tmp_path), rewritten(pooled, tmp_path)
    for key in ("donor", "half"):
        assert [*map(str, pooled.obs[key][copy.obs["m"]])] == [*map(str, adata.obs[key])]
    assert pooled.obs["n_cells"].iloc[0] == 4
    assert pooled.obs["n_cells"].iloc[1:].between(8, 32).all()
    assert [*copy.uns["m"]["params"]["groupby"]] == ["donor", "half"]


def test_the_counts_may_be_a_layer_or_absent(adata):
    adata.layers["counts"] = COUNTS.astype(np.float32) + 2**23
    sc.pp.log1p(adata)
    with pytest.warns(UserWarning, match="no counts"):
        tl.metacells(adata)
    pooled = tl.metacells(adata, layer="counts")
    assert pooled.X.tolist() == sums_of(COUNTS + 2**23, adata.obs["metacell"]).tolist()
    adata.X = None
    assert sorted(tl.metacells(adata, 50, "type").obs["n_cells"]) == sorted(np.bincount(TYPE))


def test_the_embedding_may_be_sparse_or_x_itself():
    adata = anndata.AnnData(sparse.csr_matrix(np.eye(40)[TYPE] * RNG.integers(50, 55, (CELLS, 1))))
    assert (np.diff(tl.metacells(adata, 20).X.indptr) == 1).all()


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"size": 0}, "size"),
        ({"size": 7.5}, "size"),
        ({"groupby": "donor"}, "no column 'donor'"),
        ({"groupby": "type", "key_added": "type"}, "groupby"),
        ({"layer": "counts"}, "no layer"),
        ({"use_rep": "X_scvi"}, "X_pca"),
        ({"n_pcs": 13}, "only 12"),
    ],
)
def test_a_wrong_argument_of_metacells_is_named(adata, options, word):
    with pytest.raises(ValueError, match=word):
        tl.metacells(adata, **options)
    assert [*adata.obs] == ["type"]


def test_many_genes_need_principal_components():
    with pytest.raises(ValueError, match=r"scanpy\.pp\.pca"):
        tl.metacells(anndata.AnnData(COUNTS))
