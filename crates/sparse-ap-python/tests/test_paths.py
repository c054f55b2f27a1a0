import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph

import sparse_ap

X = np.random.default_rng(0).normal(size=(900, 3))
GRAPH = kneighbors_graph(X, 15, mode="distance")
DISTANCES = shortest_path(GRAPH, directed=False)
READING = {"affinity": "precomputed_distance", "paths": True}


def test_paths_are_scipys_and_auto_is_their_median():
    result = sparse_ap.cluster(GRAPH, **READING)
    others = result.assignment != np.arange(len(X))
    assert np.allclose(-result.similarities[others], DISTANCES[:, result.exemplars].min(1)[others])
    assert np.allclose(-result.preferences, np.median(DISTANCES[np.triu_indices(len(X), 1)]))
    assert sparse_ap.compare(None, result.assignment, result).verdict == "identical"
    assert (
        sparse_ap.compare(GRAPH, result.assignment, pickle.loads(pickle.dumps(result))).verdict
        == "identical"
    )
    assert len(sparse_ap.sweep(GRAPH, steps=3, **READING)) == 3
    cover = sparse_ap.kcenter(GRAPH, 5, **READING)
    assert np.isclose(cover.radii[-1], DISTANCES[:, cover.exemplars].min(1).max())


def test_directed_paths_lead_to_the_exemplar():
    result = sparse_ap.cluster(GRAPH, n_clusters=6, directed=True, **READING)
    assert np.isclose(-result.dpsim, shortest_path(GRAPH)[:, result.exemplars].min(1).sum())


def test_a_list_gives_nearly_the_all_pairs_answer():
    model = sparse_ap.AffinityPropagation(n_clusters=10, squared=True, **READING)
    squares = GRAPH.power(2)
    exemplars = model.fit(squares).cluster_centers_indices_
    cost = cdist(X, X[exemplars], "sqeuclidean").min(1).sum()
    assert cost < -1.04 * sparse_ap.cluster(X, n_clusters=10).dpsim
    assert np.mean(model.predict(squares) == model.labels_) > 0.8
    on_features = sparse_ap.cluster(X, n_neighbors=15, paths=True, n_clusters=10)
    assert np.isclose(on_features.dpsim, model.dpsim_, rtol=0.02)


def test_settings_that_need_each_other_are_named():
    with pytest.raises(ValueError, match="paths=True"):
        sparse_ap.cluster(GRAPH, affinity="precomputed_distance", n_clusters=3)
    with pytest.raises(ValueError, match="paths=True"):
        sparse_ap.cluster(GRAPH, affinity="precomputed_distance", squared=True)
    with pytest.raises(ValueError, match="n_neighbors"):
        sparse_ap.cluster(X, paths=True)


def test_a_groups_centre_is_among_its_most_central_points():
    blobs, _ = make_blobs([900, 300], n_features=3, centers=[[0, 0, 0], [9, 0, 0]], random_state=0)
    graph = kneighbors_graph(blobs, 15, mode="distance")
    model = sparse_ap.AffinityPropagation(affinity="precomputed_distance", n_groups=2).fit(graph)
    centers = sparse_ap.merge(None, model.result_, 2).centers
    assert list(centers) == list(model.group_centers_indices_)
    for group, center in enumerate(centers):
        members = blobs[model.groups_ == group]
        sums = cdist(members, members).sum(1)
        assert cdist(blobs[[center]], members).sum() <= np.quantile(sums, 0.02)
