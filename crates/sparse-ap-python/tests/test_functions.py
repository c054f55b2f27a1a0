import os
import pickle
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage
from sklearn.cluster import AffinityPropagation
from sklearn.datasets import load_digits, make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import kneighbors_graph

import sparse_ap

X, TRUTH = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=1)


def test_details_and_the_bound():
    result = sparse_ap.cluster(X, details=True, certify=True)
    assert result.history.shape == (result.n_iter, 3)
    assert result.history[:, 0].max() <= result.netsim <= result.upper_bound
    assert sparse_ap.silhouette(X, result) == pytest.approx(silhouette_score(X, result.labels))


def test_a_sweep_finds_the_blobs():
    assert [at.clusters for at in sparse_ap.sweep(X) if at.best] == [3]


def test_a_sweep_of_thresholds_counts_what_points_on_a_line_need():
    line, options = np.arange(12.0)[:, None], {"affinity": "manhattan"}
    rows = sparse_ap.sweep(line, within={1, 6, 2}, certify=True, distinct=True, **options)
    assert [at[:4] for at in rows] == [(6, 1, 0, 1), (2, 3, 0, 3), (1, 4, 0, 4)]
    assert "clusters" in sparse_ap.plot_sweep(rows).svg()
    most = sparse_ap.sweep(line, within=range(1, 3), n_clusters=2, **options)
    assert [at.covered_points for at in most] == [10, 6]
    assert "covered weight" in sparse_ap.plot_sweep(most).svg()
    assert sparse_ap.sweep(line, within=1, keep=[0, 11], **options)[0].clusters == 5
    for wrong, cause in [
        ({"within": [1], "steps": 3}, "no steps"),
        ({"within": []}, "finite numbers"),
        ({"within": "wide"}, "within must be one number"),
        ({"n_clusters": 2}, "n_clusters needs within"),
    ]:
        with pytest.raises(ValueError, match=cause):
            sparse_ap.sweep(line, **wrong)


def test_knn_equals_scikit_learns():
    graph, recall = sparse_ap.knn(X, 5, affinity="l2")
    assert graph.toarray() == pytest.approx(-kneighbors_graph(X, 5, mode="distance").toarray())
    assert recall == 1


def test_kcenter_covers_each_blob():
    assert adjusted_rand_score(sparse_ap.kcenter(X, 3).labels, TRUTH) > 0.9


def test_merged_digits_match_their_labels_and_scipys_cut():
    digits = load_digits()
    result = sparse_ap.cluster(digits.data, n_neighbors=10)
    merged = sparse_ap.merge(digits.data, result, 10, n_neighbors=10)
    assert adjusted_rand_score(merged.groups, digits.target) >= 0.8
    assert is_valid_linkage(merged.linkage)
    assert is_monotonic(merged.linkage)
    cut = fcluster(merged.linkage, 10, "maxclust")
    assert adjusted_rand_score(cut, merged.groups[result.exemplars]) == 1


@pytest.mark.parametrize("n_groups", [2, "auto"])
@pytest.mark.parametrize("n_neighbors", [None, 12])
def test_the_estimator_groups_rings(n_groups, n_neighbors):
    rings, truth = make_circles(1200, noise=0.04, factor=0.4, random_state=0)
    model = sparse_ap.AffinityPropagation(n_groups=n_groups, n_neighbors=n_neighbors).fit(rings)
    assert adjusted_rand_score(model.groups_, truth) == 1
    assert (sparse_ap.merge(None, model.result_, n_groups).groups == model.groups_).all()
    assert not hasattr(model.set_params(n_groups=None).fit(rings), "groups_")


@pytest.mark.parametrize("n_groups", [0, "many", 2.5])
def test_a_bad_number_of_groups_is_named(n_groups):
    with pytest.raises((TypeError, ValueError), match="n_groups"):
        sparse_ap.cluster(X, n_groups=n_groups)


def test_compare_takes_scikit_learns_result():
    theirs = AffinityPropagation(preference=-20, damping=0.9, random_state=0).fit(X)
    centers = theirs.cluster_centers_indices_
    comparison = sparse_ap.compare(X, theirs.labels_, centers=centers, preference=-20)
    netsim = -((X - X[centers][theirs.labels_]) ** 2).sum() - 20 * len(centers)
    assert comparison.their_netsim == pytest.approx(netsim)
    assert comparison.verdict == "ours-better"


def test_every_plot_displays_and_saves(tmp_path):
    result = sparse_ap.cluster(X, details=True, preference=-20)
    names = np.char.add("<b>", np.arange(300).astype(str))
    figures = [
        sparse_ap.plot_convergence(result),
        sparse_ap.plot_clusters(X, result),
        sparse_ap.plot_heatmap(None, result, names=names, labels=names),
        sparse_ap.plot_clusters(
            None, sparse_ap.cluster(sparse_ap.knn(X, 5)[0], affinity="precomputed")
        ),
        sparse_ap.plot_sweep(sparse_ap.sweep(X, [-100, "median"])),
        sparse_ap.plot_dendrogram(sparse_ap.merge(X, result, 3), names),
    ]
    assert all(figure._repr_svg_().startswith("<svg") for figure in figures)
    figures[0].save(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    sparse_ap.report(result, tmp_path / "page.html", names=names, figures=figures)
    page = (tmp_path / "page.html").read_text()
    assert "Results by preference" in page
    assert "&lt;b&gt;" in page.split("<h2>Plots")[1]
    assert "<b>" not in page.split("<h2>Plots")[1]


def test_a_cover_is_reported_in_plain_distances_whatever_their_name(tmp_path):
    edges, page = tmp_path / "g.csv", tmp_path / "r.html"
    edges.write_text("from,to,chi_squared_distance\nash,oak,1\nelm,oak,2\nfir,elm,1.5\n")
    for data, measure in ((X, "distance"), (edges, "chi_squared_distance")):
        cover = sparse_ap.kcenter(data, 2)
        for own in (cover, pickle.loads(pickle.dumps(cover))):
            sparse_ap.report(own, page)
            assert f"The measure is the {measure}:" in page.read_text("utf-8")


def test_a_graph_from_a_file_is_clustered_as_it_is(tmp_path):
    path = tmp_path / "g.csv"
    path.write_text("from,to,distance\nash,oak,1\nelm,oak,2\nfir,yew,1.5\nfir,elm,50\n")
    graph = sparse_ap.read_graph(path)
    result = sparse_ap.cluster(graph, preference=-10)
    assert repr(result) == "<Result: 5 points, 2 clusters, netsim -24.5>"
    model = sparse_ap.AffinityPropagation(preference=-10).fit(graph)
    assert model.labels_.tolist() == result.labels.tolist()
    assert ": oak\n" in sparse_ap.plot_heatmap(graph, result).svg()
    assert sparse_ap.plot_clusters(graph, result).svg().count("<polyline") == 5
    sparse_ap.report(model, tmp_path / "r.html")
    assert ": oak\n" in (tmp_path / "r.html").read_text()
    assert sparse_ap.cluster(path, preference=-10).netsim == result.netsim
    with pytest.raises(TypeError, match="give n_groups"):
        sparse_ap.cluster(graph, merge_to=2)


def test_a_report_goes_into_a_pipe_and_does_not_replace_it(tmp_path):
    result, pipe = sparse_ap.cluster(np.arange(12.0).reshape(6, 2)), tmp_path / "pipe"
    os.mkfifo(pipe)
    # Opened first, so that the test fails and does not hang if nothing is written.
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        os.set_blocking(reader.fileno(), True)
        with ThreadPoolExecutor() as pool, pipe.open("wb"):
            page = pool.submit(reader.read)
            sparse_ap.report(result, pipe)
        assert pipe.is_fifo()
        assert b"</script>" in page.result()
    with pytest.raises(OSError, match="missing"):
        sparse_ap.report(result, tmp_path / "missing" / "report.html")


def test_a_result_keeps_its_own_copies_of_values_for_the_points():
    points, weights = np.arange(12.0).reshape(6, 2) ** 2, np.arange(1.0, 7)
    weighted = sparse_ap.cluster(points, sample_weight=weights)
    weights[:] = 1
    compared = sparse_ap.compare(None, weighted.assignment, weighted)
    assert compared.our_netsim == pytest.approx(weighted.netsim)
    for unpicklable in (
        {"within": 900, "priority": {1: "a", 4: "b"}.keys()},
        {"preference": -50, "preferences": defaultdict(lambda: 0, {2: 0})},
    ):
        result = sparse_ap.cluster(points, **unpicklable)
        assert pickle.loads(pickle.dumps(result)).netsim == result.netsim
