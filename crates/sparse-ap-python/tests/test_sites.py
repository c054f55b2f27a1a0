"""Who may lead, how large a cluster may be, and points that stay unassigned."""

import pickle
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone

import sparse_ap
from sparse_ap import AffinityPropagation

HOMES = pd.DataFrame(
    {"x": [0.1, 1.2, 2.4, 3.3, 10.2, 11.1, 30.5], "y": [0.3, 1.1, 0.2, 1.4, 0.5, 1.6, 0.7]},
    index=[*"abcdefg"],
)
SITES = pd.DataFrame({"x": [1.5, 10.4, 28.2, 90.1], "y": [0.6, 1.2, 0.4, 0.9]}, index=[*"pqrs"])
TRAVEL = pd.DataFrame(cdist(HOMES, SITES), HOMES.index, SITES.index)
PAIRS = TRAVEL.stack().rename_axis(["home", "site"]).rename("distance").reset_index()
PEOPLE = pd.Series([5.0, 1, 2, 1, 30, 20, 1], HOMES.index)


def least_cost(costs, count, most):
    """Of so many sites, each with its `most` points."""
    return min(
        costs[range(len(costs)), choice].sum()
        for sites in combinations(range(costs.shape[1]), count)
        for choice in product(sites, repeat=len(costs))
        if all(choice.count(site) <= most[site] for site in sites)
    )


def test_sites_give_one_result_in_every_form(tmp_path):
    SITES.rename_axis("name").to_csv(tmp_path / "sites.csv")
    PAIRS.to_csv(tmp_path / "pairs.csv", index=False)
    by_features, by_graph = {"affinity": "l2"}, {"bipartite": True, "distances": True}
    by_column = by_features | {"id_column": "name"}
    named = [
        (HOMES, by_features | {"sites": SITES[["y", "x"]]}),
        (HOMES.reset_index(names="name"), by_column | {"sites": SITES.reset_index(names="name")}),
        (HOMES.reset_index(names="name"), by_column | {"sites": str(tmp_path / "sites.csv")}),
        (TRAVEL, by_graph),
        (PAIRS, {"bipartite": True}),
        (tmp_path / "pairs.csv", {"bipartite": True}),
    ]
    plain = [
        (HOMES.to_numpy(), by_features | {"sites": SITES.to_numpy()}),
        (sparse.csr_array(HOMES), by_features | {"sites": sparse.csr_array(SITES)}),
        (sparse.csr_array(TRAVEL), by_graph),
        (-TRAVEL.to_numpy(), {"bipartite": True, "affinity": "precomputed"}),
    ]
    for forms, names in ((named, [*"pqrs"]), (plain, [0, 1, 2, 3])):
        for X, options in forms:
            result = sparse_ap.cluster(X, n_clusters=3, **options)
            assert result.assignment.tolist() == [0, 0, 0, 0, 1, 1, 2]
            assert (result.site_names.tolist(), len(result.preferences)) == (names, 4)
            assert result.dpsim == pytest.approx(-TRAVEL.min(axis=1).sum())
            assert forms is plain or result.names.tolist() == [*"abcdefg"]


def test_the_rows_of_a_frame_of_sites_go_by_its_index():
    options = {"bipartite": True, "distances": True, "n_clusters": 2}
    assert sparse_ap.cluster(TRAVEL.set_axis(range(5, 12)), **options).names.tolist()[0] == 5
    assert sparse_ap.cluster(TRAVEL.reset_index(drop=True), **options).names is None
    numbered = PAIRS.assign(home=PAIRS.home.map(ord), site=PAIRS.site.map(ord))
    assert sparse_ap.cluster(numbered[PAIRS.distance < 40], **options).names[0] == ord("a")
    with pytest.raises(ValueError, match='for columns of sites, give format="matrix"'):
        sparse_ap.cluster(np.arange(12).reshape(4, 3), **options)


def test_a_result_with_sites_has_its_tables_and_plots(tmp_path):
    options = {"n_clusters": 3, "keep": "s", "sample_weight": PEOPLE[::-1], "labels": [*"llllrrr"]}
    held = sparse_ap.cluster(HOMES, sites=SITES, affinity="l2", **options)
    assert (held.purity, repr(held)[:38]) == (1, "<Result: 7 points, 4 sites, 3 clusters")
    for result, X in ((held, None), (pickle.loads(pickle.dumps(held)), HOMES)):
        assert "".join(result.table()["exemplar"]) == "ppppqqq"
        table = pd.DataFrame(result.exemplar_table())[["name", "size", "weight"]]
        assert table.to_numpy().tolist() == [["p", 4, 9], ["q", 3, 51], ["s", 0, 0]]
        assert [own.tolist() for own in result.members()] == [[0, 1, 2, 3], [4, 5, 6], []]
        result.save(tmp_path / "lines", "lines")
        assert (tmp_path / "lines").read_text() == "p\ta\tb\tc\td\nq\te\tf\tg\ns\n"
        assert sparse_ap.compare(X, tmp_path / "lines", result).verdict == "identical"
        assert sparse_ap.compare(X, [0, 0, 0, 1, 1, 1, 1], result).verdict == "ours-better"
        assert 0 < sparse_ap.silhouette(X, result) < 1
        figures = [sparse_ap.plot_clusters(X, result), sparse_ap.plot_heatmap(X, result)]
        sparse_ap.report(result, tmp_path / "page.html", X=X, figures=figures)
        assert "7 points and 4 sites" in (tmp_path / "page.html").read_text()
    with pytest.raises(ValueError, match="sites lead these"):
        sparse_ap.merge(None, held, 2)


def test_points_are_kept_in_any_form(tmp_path):
    (tmp_path / "kept").write_text("a\ne\n")
    mask = HOMES.index.isin(["a", "e"])
    earlier = sparse_ap.cluster(HOMES[::-1], candidates=["a", "e"], n_clusters=2)
    by_id = [("a", "e"), {"a", "e"}, HOMES.index[mask], iter("ae"), pd.Series(["e", "a"]), earlier]
    masks = [
        mask,
        mask.tolist(),
        pd.Series(mask, HOMES.index)[::-1],
        {"a": True, "b": False, "e": True},
    ]
    for keep in [*by_id, *masks, [0, 4], tmp_path / "kept", str(tmp_path / "kept")]:
        assert sorted(sparse_ap.cluster(HOMES, keep=keep, n_clusters=3).exemplars) == [0, 4, 6]
    assert sparse_ap.kcenter(HOMES, 3, keep=earlier).centers.tolist() == [0, 4, 6]
    assert sparse_ap.kcenter(HOMES, 2, sites=SITES, candidates=[0, 1]).exemplars.tolist() == [0, 1]
    assert sparse_ap.sweep(HOMES, [-1e6], keep=mask)[0].clusters == 2
    for keep, cause in [(["z"], '"z" is not a point'), ([7], "7 is not one"), ([True], "mask")]:
        with pytest.raises(ValueError, match=cause):
            sparse_ap.cluster(HOMES, keep=keep)


def test_numbers_that_may_be_ids_are_positions_with_a_warning():
    numbered = HOMES.set_axis(range(1, 8))
    with pytest.warns(UserWarning, match="taken as positions"):
        assert sparse_ap.cluster(numbered, keep=[3], n_clusters=1).exemplars.tolist() == [3]
    assert sparse_ap.cluster(numbered, keep={3}, n_clusters=1).exemplars.tolist() == [2]


def test_a_count_within_a_threshold_leaves_points_unassigned(tmp_path):
    result = sparse_ap.cluster(PAIRS, bipartite=True, within=2, n_clusters=1, sample_weight=PEOPLE)
    assert result.labels.tolist() == [-1, -1, -1, -1, 0, 0, -1]
    assert result.table()["exemplar"].tolist() == [None] * 4 + ["q", "q", None]
    assert np.isnan(result.similarities).sum() == 5
    assert pickle.loads(pickle.dumps(result)).exemplar_table()["weight"].tolist() == [50]
    sparse_ap.report(result, tmp_path / "page.html")
    assert "cover 2 of 7 points" in (tmp_path / "page.html").read_text()
    fitted = AffinityPropagation(affinity="l2", within=2.5, n_clusters=2).fit(HOMES)
    assert fitted.labels_.tolist() == [0, 0, 0, 0, 1, 1, -1]
    assert fitted.predict(HOMES, within=2.5).tolist() == fitted.labels_.tolist()


def test_the_estimator_takes_sites():
    model = clone(
        AffinityPropagation(affinity="l2", n_clusters=2, keep=["r"], sites=SITES[["y", "x"]])
    )
    assert model.fit_predict(HOMES).tolist() == [0, 0, 0, 0, 0, 0, 1]
    assert model.cluster_centers_.tolist() == SITES.loc[["p", "r"]].to_numpy().tolist()
    assert model.predict(SITES).tolist() == [0, 0, 1, 1]
    assert model.affinity_matrix_ == pytest.approx(-TRAVEL.to_numpy())
    with pytest.raises(ValueError, match="no column 'y'"):
        model.set_params(sites=SITES[["x"]]).fit(HOMES)

    model = AffinityPropagation(affinity="precomputed_distance", bipartite=True, n_clusters=2)
    for X in (TRAVEL, TRAVEL.to_numpy(), PAIRS):
        assert model.fit(X).cluster_centers_indices_.tolist() == [0, 2]
        assert model.predict(X).tolist() == model.labels_.tolist() == [0] * 6 + [1]


def test_capacities_hold_in_any_form(tmp_path):
    most = pd.Series([2, 4, 1, 7], SITES.index)
    most.to_csv(tmp_path / "most.csv", header=False)
    cost = least_cost(TRAVEL.to_numpy(), 3, most.tolist())
    for capacities in (most.to_numpy(), most[::-1], most.to_dict(), str(tmp_path / "most.csv")):
        result = sparse_ap.cluster(PAIRS, bipartite=True, n_clusters=3, capacities=capacities)
        assert result.dpsim == pytest.approx(-cost)
    assert sparse_ap.compare(None, result.assignment, result).verdict == "identical"
    nearest = sparse_ap.compare(None, [0, 0, 0, 0, 1, 1, 2], result)
    assert (nearest.verdict, nearest.wrong_sizes) == ("theirs-invalid", [0])
    labels = AffinityPropagation(n_clusters=2, min_size=3, max_size=4).fit_predict(HOMES)
    assert labels.tolist() == [0, 0, 0, 0, 1, 1, 1]
