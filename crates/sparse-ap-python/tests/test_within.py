import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import sparse_ap


@pytest.mark.parametrize("distinct", [False, True])
def test_points_and_their_matrix_are_covered(distinct):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.random((150, 2)), rng.integers(1, 4, 150), axis=0)
    distances = cdist(X, X)
    for data, affinity in [(X, "l2"), (distances, "precomputed_distance")]:
        result = sparse_ap.cluster(data, affinity=affinity, within=0.15, distinct=distinct)
        own = distances[np.arange(len(X)), result.assignment]
        assert own.max() <= 0.15
        assert np.allclose(own, distances[:, result.exemplars].min(axis=1))
        close = np.triu(distances[np.ix_(result.exemplars, result.exemplars)] <= 0.15, 1).sum()
        assert result.close_pairs == close
        assert not (distinct and close)


@pytest.mark.parametrize("priority", [[0, 0, 7], {2: 7.0, 0: 1.0}, {2}])
def test_priorities_decide_between_equal_counts(priority):
    graph = sparse.csr_array(np.array([[0, 0.9, 0.9], [0.9, 0, 0.8], [0.9, 0.8, 0]]))
    estimator = sparse_ap.AffinityPropagation(affinity="precomputed", within=0.5, certify=True)
    assert list(estimator.fit(graph).cluster_centers_indices_) == [0]
    assert estimator.result_.least_clusters == 1
    estimator.set_params(priority=priority)
    assert list(estimator.fit(graph).cluster_centers_indices_) == [2]


def test_options_that_do_not_go_together_are_refused():
    X = np.arange(6.0).reshape(3, 2)
    with pytest.raises(ValueError, match="distinct needs within"):
        sparse_ap.cluster(X, distinct=True)
    with pytest.raises(ValueError, match="no preference"):
        sparse_ap.cluster(X, within=1, preference=-2)
    with pytest.raises(ValueError, match="2 priorities for 3 points"):
        sparse_ap.cluster(X, within=1, priority=[1, 2])


def test_text_as_a_priority_names_a_file(tmp_path):
    graph = sparse.csr_array(np.array([[0, 0.9, 0.9], [0.9, 0, 0.8], [0.9, 0.8, 0]]))
    path = tmp_path / "priorities.txt"
    options = {"affinity": "precomputed", "within": 0.5, "priority": str(path)}
    with pytest.raises(ValueError, match=r"priorities\.txt: No such file"):
        sparse_ap.cluster(graph, **options)
    path.write_text("0 1\n1 1\n2 7\n")
    assert list(sparse_ap.cluster(graph, **options).exemplars) == [2]
