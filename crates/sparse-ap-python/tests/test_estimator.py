import multiprocessing
import os
import pickle
import signal
import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import cluster as reference
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsTransformer, NearestNeighbors, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from sparse_ap import AffinityPropagation, compare

X, _ = make_blobs(200, centers=5, random_state=0)
DISTANCES = kneighbors_graph(X, 12, mode="distance")


def labels(data, **parameters):
    return AffinityPropagation(**parameters).fit_predict(data).tolist()


@pytest.mark.parametrize("n_groups", [None, 3, "auto"])
def test_scikit_learn_accepts_it(n_groups):
    # These two shuffle the rows, and then expect the same labels, which follow the order of the
    # rows. scikit-learn excuses its own KMeans from them. The next test allows other numbers.
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    excused = dict.fromkeys(checks, "clusters are numbered in the order of the rows")
    check_estimator(AffinityPropagation(n_groups=n_groups), expected_failed_checks=excused)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_weights_repeat_or_remove_points(seed, container):
    rng = np.random.default_rng(seed)
    rows, weights, order = rng.random((15, 30)), rng.integers(0, 5, 15), rng.permutation(15)
    repeated = AffinityPropagation().fit(container(rows.repeat(weights, axis=0)))
    model = AffinityPropagation().fit(container(rows[order]), sample_weight=weights[order])
    assert model.netsim_ == pytest.approx(repeated.netsim_)
    assert weights[order][model.cluster_centers_indices_].all()
    assert model.labels_.tolist() == model.predict(rows[order]).tolist()
    assert compare(None, model.result_.assignment, model.result_).our_netsim == model.netsim_


@pytest.mark.parametrize("seed", range(4))
def test_the_matlab_preset_gives_scikit_learns_labels(seed):
    blobs, _ = make_blobs(150, centers=4, n_features=3, random_state=seed)
    options = {"preference": -60, "damping": 0.9, "max_iter": 1000, "convergence_iter": 100}
    theirs = reference.AffinityPropagation(**options, random_state=0).fit(blobs)
    ours = AffinityPropagation(**options, preset="matlab").fit(blobs)
    assert ours.labels_.tolist() == theirs.labels_.tolist()
    assert ours.cluster_centers_.tolist() == theirs.cluster_centers_.tolist()
    assert ours.predict(blobs + 0.5).tolist() == theirs.predict(blobs + 0.5).tolist()
    off_diagonal = ~np.eye(150, dtype=bool)
    assert ours.affinity_matrix_[off_diagonal] == pytest.approx(
        theirs.affinity_matrix_[off_diagonal]
    )


def test_every_form_of_one_graph_gives_the_same_labels():
    expected = labels(-DISTANCES, affinity="precomputed")
    triples = (-DISTANCES).tocoo()
    full = np.full((200, 200), -np.inf)
    full[triples.row, triples.col] = triples.data
    forms = [triples.asformat(form) for form in ("coo", "csc", "lil", "dok")]
    forms += [full, np.asfortranarray(full), np.c_[triples.row, triples.col, triples.data]]
    assert all(labels(form, affinity="precomputed") == expected for form in forms)
    assert labels(DISTANCES, affinity="precomputed_distance") == expected
    assert labels(X, affinity="l2", n_neighbors=12) == expected
    distances, indices = NearestNeighbors(n_neighbors=13).fit(X).kneighbors(X)
    padded = np.c_[indices, np.full(200, -1)], np.c_[distances, np.full(200, np.inf)]
    assert labels((distances, indices)) == labels(padded) == expected


def test_zeros_are_edges_repeats_are_not_summed_and_nothing_is_changed():
    matrix = sparse.coo_array((np.float32([0, -2, -2]), ([0, 2, 2], [1, 1, 1])), shape=(3, 3))
    before = pickle.dumps(matrix)
    fitted = AffinityPropagation(affinity="precomputed", preference=-3).fit(matrix)
    assert (fitted.netsim_, fitted.dpsim_, fitted.expref_) == (-5, -2, -3)
    assert pickle.dumps(matrix) == before


def test_a_pipeline_predicts_from_distances_to_the_fitted_points():
    estimator = AffinityPropagation(affinity="precomputed_distance", n_clusters=25)
    pipeline = pickle.loads(
        pickle.dumps(make_pipeline(KNeighborsTransformer(n_neighbors=30), estimator).fit(X))
    )
    centres = X[pipeline[-1].cluster_centers_indices_]
    nearest = np.linalg.norm((X + 0.01)[:, None] - centres, axis=2).argmin(axis=1)
    assert pipeline.predict(X + 0.01).tolist() == nearest.tolist()
    assert pipeline[-1].predict(sparse.csr_array((1, 200))).tolist() == [-1]


def test_a_data_frame_keeps_its_feature_names():
    fitted = AffinityPropagation().fit(pd.DataFrame(X, columns=["a", "b"]))
    assert (fitted.labels_.tolist(), fitted.feature_names_in_.tolist()) == (labels(X), ["a", "b"])


@pytest.mark.parametrize(
    ("parameters", "error", "value"),
    [
        ({"damping": 1.5}, ValueError, "1.5"),
        ({"max_iter": -2}, ValueError, "-2"),
        ({"n_clusters": 2.5}, TypeError, "2.5"),
        ({"n_clusters": 999}, ValueError, "999"),
        ({"preference": "often"}, ValueError, "often"),
        ({"preference": [1, 2]}, ValueError, "2"),
        ({"affinity": "rbf"}, ValueError, "rbf"),
        ({"affinity": "precomputed"}, ValueError, "200, 2"),
    ],
)
def test_errors_name_the_bad_value(parameters, error, value):
    with pytest.raises(error, match=value):
        labels(X, **parameters)


def test_it_works_after_a_fork():
    expected = labels(X)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(labels, [X, X]).get(60) == [expected] * 2
    jobs = [joblib.delayed(labels)(X)] * 2
    assert joblib.Parallel(2, backend="multiprocessing")(jobs) == [expected] * 2


def test_another_thread_can_run_and_interrupt_a_fit():
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        labels(X, max_iter=10**12, convergence_iter=10**12)
    assert len(labels(X)) == 200
