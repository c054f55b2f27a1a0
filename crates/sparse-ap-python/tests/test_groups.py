"""Groups and their levels, on inputs whose groups are clear by construction."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import sparse_ap
from sparse_ap import AffinityPropagation

# Four cliques in two pairs. A few edges join each pair, and one the two pairs.
FINE = np.repeat(range(4), [14, 13, 12, 11])
COARSE = FINE // 2
EDGES = np.equal.outer(FINE, FINE) & ~np.eye(50, dtype=bool)
EDGES[[*range(6), *range(27, 33), 13], [*range(14, 20), *range(39, 45), 49]] = True
GRAPH = sparse.csr_array((EDGES | EDGES.T) * (1 + np.equal.outer(FINE, FINE)), dtype=float)

RNG = np.random.default_rng(0)
BLOB = np.repeat(range(3), [40, 30, 20])
X = RNG.normal(size=(90, 2)) + 30 * np.eye(3, 2)[BLOB]


def medoids(rows, labels):
    costs = cdist(rows, rows, "sqeuclidean") @ np.eye(labels.max() + 1)[labels]
    return [np.where(labels == g, costs[:, g], np.inf).argmin() for g in range(labels.max() + 1)]


def test_every_function_gives_every_level():
    options = {"affinity": "precomputed"}
    result = sparse_ap.cluster(GRAPH, n_groups=[2, 4], **options)
    alone = sparse_ap.groups(GRAPH, np.array([2, 4]), **options)
    merged = sparse_ap.merge(None, result, (2, "4"))
    for found in (result, alone, merged, pickle.loads(pickle.dumps(alone))):
        table = pd.DataFrame(found.table())
        assert table["group"].tolist() == found.groups.tolist() == COARSE.tolist()
        assert table["group2"].tolist() == found.group_levels["group2"].tolist() == FINE.tolist()
        assert found.modularity == alone.modularities[0]
    table = result.exemplar_table()
    assert table["group2"].tolist() == FINE[table["exemplar"]].tolist()
    assert repr(alone) == "<Groups: 50 points, 2 and 4 groups>"
    assert sparse_ap.cluster(GRAPH, **options).modularity is None


def test_the_modularity_of_equal_components():
    cliques = sparse.block_diag([np.ones((6, 6)) - np.eye(6)] * 4, "csr")
    cliques.eliminate_zeros()
    found = sparse_ap.groups(cliques, 4, affinity="precomputed")
    assert found.modularity == pytest.approx(1 - 1 / 4)


def test_groups_take_the_inputs_of_cluster():
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "name": [f"p{i}" for i in range(90)]})
    found = sparse_ap.groups(frame, 3, id_column="name")
    assert found.groups.tolist() == BLOB.tolist()
    assert found.table()["point"].tolist() == frame["name"].tolist()
    assert found.centers.tolist() == medoids(X, BLOB)
    assert found.notes == sparse_ap.cluster(frame, n_groups=3, id_column="name").notes[:1]


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"n_groups": None}, "n_groups"),
        ({"n_groups": []}, "n_groups"),
        ({"n_groups": [2, 0]}, "n_groups"),
        ({"n_groups": {2, 3}}, "n_groups"),
        ({"n_groups": 3, "resolution": 2}, "resolution"),
        ({"resolution": 0}, "resolution"),
        ({"n_clusters": 3}, "n_clusters"),
        ({"keep": [90]}, "90"),
        ({"sites": X[:5]}, "sites"),
        ({"use_rep": "X"}, "AnnData"),
    ],
)
def test_a_wrong_option_is_named(options, word):
    with pytest.raises(ValueError, match=word):
        sparse_ap.groups(X, **options)


def test_kept_points_and_then_priorities_stand_for_their_groups():
    claims, expected = {"keep": [3], "priority": {5: 9, 44: 1, 45: 2}}, [3, 45, medoids(X, BLOB)[2]]
    result = sparse_ap.cluster(X, n_groups=3, **claims)
    assert result.group_centers.tolist() == expected
    assert sparse_ap.groups(X, 3, **claims).centers.tolist() == expected
    assert sparse_ap.merge(X, pickle.loads(pickle.dumps(result)), 3).centers.tolist() == expected
    model = AffinityPropagation(n_groups=3, **claims).fit(X)
    assert model.cluster_centers_indices_.tolist() == expected


@pytest.mark.parametrize("options", [{}, {"n_neighbors": 10}, {"n_neighbors": 10, "paths": True}])
def test_the_estimator_gives_and_predicts_rings(options):
    (rings, truth), (new, new_truth) = (
        make_circles(600, noise=0.03, factor=0.4, random_state=seed) for seed in (0, 1)
    )
    model = AffinityPropagation(n_groups=2, **options)
    labels = model.fit_predict(rings)
    assert adjusted_rand_score(labels, truth) == 1
    assert len(model.result_.exemplars) > 2
    assert model.cluster_centers_indices_.tolist() == medoids(rings, labels)
    assert model.cluster_centers_.tolist() == rings[medoids(rings, labels)].tolist()
    for own in (model, pickle.loads(pickle.dumps(model))):
        assert own.predict(rings).tolist() == labels.tolist()
        both = np.r_[labels, own.predict(new)]
        assert adjusted_rand_score(both, np.r_[truth, new_truth]) == 1
        assert own.predict([[9, 9]], within=1).tolist() == [-1]
    model.set_params(n_groups=None).fit(rings)
    assert model.labels_.tolist() == model.result_.labels.tolist()
    assert not hasattr(model, "groups_")
    assert not hasattr(model, "group_centers_indices_")


def test_predictions_on_a_graph_are_groups():
    model = AffinityPropagation(affinity="precomputed", n_groups=[4, 2]).fit(GRAPH)
    assert model.labels_.tolist() == model.predict(GRAPH).tolist() == FINE.tolist()
    assert model.labels_[model.cluster_centers_indices_].tolist() == [0, 1, 2, 3]
    assert model.predict(sparse.csr_array((1, 50))).tolist() == [-1]
    search = NearestNeighbors(n_neighbors=10).fit(X)
    model = AffinityPropagation(n_groups=3).fit(search.kneighbors(X))
    assert model.predict(search.kneighbors(X + 0.1)).tolist() == BLOB.tolist()


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, np.asarray])
def test_neighbours_that_tie_vote(form):
    model = AffinityPropagation(affinity="precomputed", n_groups=4).fit(GRAPH)
    new = np.zeros((3, 50))
    new[:, [0, 30, 31, 49]] = [[1, 1, 1, 1], [2, 1, 1, 1], [0.1, 0.1, 0.1, 0.1]]
    assert model.predict(form(new), within=0.5).tolist() == [2, 0, -1]
    assert model.predict(form(new[:0])).tolist() == []


def test_later_changes_to_the_input_do_not_change_predictions():
    rows = X.copy()
    model = AffinityPropagation(n_groups=3, copy=False).fit(rows)
    rows[:] = 0
    assert model.predict(X).tolist() == BLOB.tolist()


def test_anndata_is_not_imported():
    code = "import sys; from sparse_ap import *; assert 'anndata' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_repeated_rows_do_not_break_a_table_into_crumbs():
    rng, truth = np.random.default_rng(0), np.arange(3000) % 3
    answers = np.array([[1, 1, 5, 5], [5, 1, 1, 5], [3, 5, 3, 1]])[truth]
    likert = np.clip((answers + rng.normal(0, 0.6, answers.shape)).round(), 1, 5)
    binary = rng.random((3000, 12)) < np.repeat(np.eye(3), 4, 1)[truth] * 0.8 + 0.1
    for X in (likert, binary.astype(float)):
        for count in (3, "auto"):
            assert adjusted_rand_score(truth, sparse_ap.groups(X, count).groups) > 0.95


def test_a_network_without_weights_has_the_modularity_of_its_own_edges():
    import networkx

    club = networkx.Graph(networkx.karate_club_graph().edges)
    alone, beside = sparse_ap.groups(club), sparse_ap.cluster(club, n_groups="auto")
    assert np.array_equal(alone.groups, beside.groups)
    parts = [np.array(club.nodes)[alone.groups == group] for group in set(alone.groups)]
    expected = networkx.community.modularity(club, map(set, parts))
    assert [alone.modularity, beside.modularity] == pytest.approx([expected] * 2)
