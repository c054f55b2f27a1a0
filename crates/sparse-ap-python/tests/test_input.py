"""An input means the same as under the other fronts, and keeps that meaning."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import sparse_ap
from sparse_ap import AffinityPropagation

CASES = json.loads((Path(__file__).parents[3] / "fixtures/fronts.json").read_text())
KEYWORDS = {"clusters": "n_clusters", "merge_to": "n_groups", "metric": "affinity"}
CHAIN = np.array([[i, i + 1, 5.0] for i in range(5)])


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
def test_python_agrees_with_the_table_of_all_fronts(case):
    options = {KEYWORDS.get(name, name): value for name, value in case["options"].items()}
    has_features, weights = options.pop("points", False), options.pop("weights", None)
    if not has_features:
        options["affinity"] = "precomputed_distance" if options.pop("distances", 0) else "triples"
    if options.pop("undirected", False):
        options["directed"] = False
    for name in options.keys() & {"keep", "candidates"}:
        options[name] = [position - 1 for position in options[name]]
    rows = np.loadtxt(case["lines"].splitlines())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        X = rows if has_features else rows - [1, 1, 0]
        fitted = AffinityPropagation(**options).fit(X, sample_weight=weights)
    found = {
        "points": len(fitted.labels_),
        "netsim": pytest.approx(fitted.netsim_),
        "dpsim": pytest.approx(fitted.dpsim_),
        "assignment": [k + 1 or None for k in fitted.result_.assignment.tolist()],
        "groups": getattr(fitted, "groups_", np.empty(0)).tolist(),
        "groups2": fitted.result_.table().get("group2", np.empty(0)).tolist(),
        "notes": [note.split(" (to ")[0] for note in fitted.notes_ if "read as" not in note],
    }
    for name in found.keys() & case.keys():
        assert found[name] == case[name], name
    assert [str(w.message) for w in caught] == [n for n in fitted.notes_ if "Jaccard" in n]
    assert not any("--" in note for note in fitted.notes_)
    if new := case.get("new"):
        rows = np.loadtxt(new["lines"].splitlines())
        X = rows if has_features else rows[:, 2].reshape(-1, fitted.n_features_in_)
        exemplars = [*(fitted.cluster_centers_indices_ + 1), None]
        assert [exemplars[k] for k in fitted.predict(X, within=new["within"])] == new["exemplars"]


def test_three_triples_from_one_are_no_matrix():
    triples = np.array([[1, 2, -1.5], [3, 2, -2.5], [4, 2, -3.5]])
    for options in ({}, {"affinity": "precomputed"}, {"affinity": "triples"}):
        result = sparse_ap.cluster(triples, index_base=1, preference=-20, **options)
        assert (result.assignment.tolist(), result.netsim) == ([1, 1, 1, 1], -27.5)


def test_a_sparse_matrix_holds_no_triples():
    with pytest.raises(ValueError, match="M x 3"):
        sparse_ap.cluster(sparse.eye_array(3), affinity="triples")


def test_a_vector_is_all_pairs_only_where_an_option_says_so():
    pairs = np.array([1.0, 3, 2])
    with pytest.raises(ValueError, match="two dimensions"):
        sparse_ap.cluster(pairs)
    assert sparse_ap.cluster(pairs, distances=True, n_clusters=1).dpsim == -3


def test_showing_an_estimator_works_nothing_out(monkeypatch):
    fitted = AffinityPropagation(n_groups=2).fit([[0.0], [1], [2], [50], [51], [52]])
    calls = []
    monkeypatch.setattr("scipy.spatial.distance.cdist", lambda *_: calls.append("matrix") or 0)
    monkeypatch.setattr("sparse_ap._estimator.recall", lambda *_: calls.append("centres"))
    assert "labels_" in dir(fitted)
    assert "AffinityPropagation" in fitted._repr_html_()
    assert calls == []
    assert (fitted.affinity_matrix_, calls) == (0, ["matrix"])


def test_new_values_run_as_those_of_the_fit_unless_lists_rise():
    line = np.array([0.0, 1, 2, 50, 51, 52])
    distances = abs(line[:, None] - line)
    order = np.argsort(distances, axis=1)
    near = np.take_along_axis(distances, order, axis=1)
    on_lists = AffinityPropagation(n_clusters=2).fit((near, order))
    on_similarities = AffinityPropagation(affinity="precomputed", n_clusters=2).fit(-distances)
    for fitted, new in [
        (on_lists, distances),
        (on_similarities, (near, order)),
        (on_similarities, (-near, order)),
        (on_similarities, np.where(distances > 9, np.nan, -distances)),
    ]:
        assert fitted.predict(new).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.filterwarnings("ignore:all weights")
def test_compare_and_merge_see_the_graph_that_cluster_saw():
    ours = sparse_ap.cluster(CHAIN, affinity="precomputed")
    unpickled = pickle.loads(pickle.dumps(ours))
    linkage = sparse_ap.merge(CHAIN, ours, 1, affinity="precomputed").linkage.tolist()
    for X, result in [(CHAIN, ours), (None, ours), (CHAIN.copy(), ours), (CHAIN, unpickled)]:
        comparison = sparse_ap.compare(X, ours.assignment, result)
        assert comparison.our_netsim == comparison.their_netsim == ours.netsim < 6
        assert sparse_ap.merge(X, result, 1).linkage.tolist() == linkage


def test_compare_keeps_the_matlab_presets_one_way_edges():
    triples = np.array([[0, 1, -1.0], [0, 2, -2.0], [0, 3, -2.0], [0, 4, -2.0]])
    ours = sparse_ap.cluster(triples, affinity="precomputed", preset="matlab", preference=-10)
    comparison = sparse_ap.compare(triples, [0] * 5, ours, affinity="precomputed")
    assert (comparison.verdict, comparison.invalid_points) == ("theirs-invalid", [1, 2, 3, 4])


def test_a_graphs_result_can_be_merged_and_rated_on_its_features():
    X = np.random.default_rng(0).normal(size=(60, 2))
    result = sparse_ap.cluster(sparse_ap.knn(X, 6)[0], affinity="precomputed")
    assert sparse_ap.merge(X, result, 2).groups.max() == 1
    assert -1 < sparse_ap.silhouette(X, result) < 1


def test_a_merge_can_be_pickled():
    X = np.array([[0.0], [1], [2], [50], [51], [52]])
    merged = pickle.loads(pickle.dumps(sparse_ap.merge(X, sparse_ap.cluster(X, preference=-5), 2)))
    assert merged.centers[merged.groups].tolist() == [1, 1, 1, 4, 4, 4]


def test_a_sweep_refuses_the_diagonal():
    with pytest.raises(ValueError, match="one preference for all"):
        sparse_ap.sweep(-np.arange(16.0).reshape(4, 4), ["diagonal"], affinity="precomputed")


def test_the_affinity_matrix_does_not_follow_the_input():
    X = np.array([[0.0, 1.0], [5.0, 6.0]])
    graph = sparse.csr_array([[0, -1.0], [-2.0, 0]])
    fits = AffinityPropagation().fit(X), AffinityPropagation(affinity="precomputed").fit(graph)
    X[0], graph.data[:] = 9, 7
    assert (fits[0].affinity_matrix_[0, 1], fits[1].affinity_matrix_[0, 1]) == (-50, -1)


def test_a_tuple_of_two_rows_is_two_points():
    fitted = AffinityPropagation(preference=-1).fit(((0.0, 1.0), (5.0, 6.0)))
    assert fitted.cluster_centers_.tolist() == [[0, 1], [5, 6]]


def test_ctrl_c_stops_a_search_for_neighbours():
    X = np.random.default_rng(0).normal(size=(300_000, 24))
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sparse_ap.knn(X, 5, exact=True, n_jobs=2)
    for _ in range(40):
        before = time.process_time()
        time.sleep(0.25)
        if time.process_time() - before < 0.01:
            return
    pytest.fail("the search goes on")


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_failed_allocation_is_a_memory_error():
    script = """
import resource, numpy, sparse_ap
X = numpy.arange(30000.0).reshape(-1, 2)
sparse_ap.cluster(X[:9], n_jobs=2)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 10**9,) * 2)
sparse_ap.cluster(X, preset="matlab", n_jobs=2)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MemoryError: out of memory: a further 1800 MB" in done.stderr


def test_preferences_may_leave_points_out():
    fitted = AffinityPropagation(preferences={2: 4, 8: 0}, preference=-10).fit([[0], [1], [2]])
    assert (fitted.cluster_centers_indices_.tolist(), fitted.netsim_) == ([2], -1)
    assert any("no point for 1 id " in note for note in fitted.notes_)
    with pytest.raises(ValueError, match="`preference`"):
        sparse_ap.cluster([[0], [1], [2]], preferences={2: 4})


@pytest.mark.parametrize("preference", [[np.inf, -np.inf, -9, -9, -9], {0: np.inf, 1: -np.inf}])
def test_infinite_preferences_keep_and_forbid_points(preference):
    options = {"preference": preference}
    if isinstance(preference, dict):
        options = {"preference": -9, "preferences": preference}
    assert sparse_ap.cluster([[0], [5], [6], [4.5], [4.4]], **options).exemplars.tolist() == [0, 3]
