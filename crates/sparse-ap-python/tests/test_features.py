import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import haversine_distances

import sparse_ap

FIXTURES = Path(__file__).parents[3] / "fixtures"


def counts(rows, columns=120):
    rng = np.random.default_rng(rows)
    X = rng.integers(1, 9, (rows, columns)) * (rng.random((rows, columns)) < 0.04)
    X[np.arange(rows), np.arange(rows) % 7] += 3
    return X


@pytest.mark.parametrize(
    ("affinity", "metric"),
    [("cosine", "cosine"), ("manhattan", "cityblock"), ("tanimoto", "jaccard")],
)
def test_every_form_of_the_features_gives_their_own_similarities(affinity, metric):
    X = counts(700) > 0 if affinity == "tanimoto" else counts(700)
    distances = cdist(X, X, metric)
    similarities = (affinity != "manhattan") - distances
    others = np.where(np.eye(len(X), dtype=bool), -np.inf, similarities)
    forms = [X, X.astype(np.uint8), X.astype(np.float16), sparse.csr_array(X), sparse.csc_matrix(X)]
    for form in forms:
        graph, _ = sparse_ap.knn(form, 4, affinity=affinity)
        assert np.allclose(np.sort(graph.data.reshape(-1, 4)), np.sort(others)[:, -4:])
        fitted = sparse_ap.AffinityPropagation(affinity=affinity, n_clusters=7).fit(form)
        best = similarities[:, fitted.cluster_centers_indices_].max(axis=1)
        for labels in (fitted.labels_, fitted.predict(X)):
            chosen = fitted.cluster_centers_indices_[labels]
            assert np.allclose(similarities[np.arange(len(X)), chosen], best)
    assert np.allclose(fitted.affinity_matrix_, similarities)
    expected = silhouette_score(distances, fitted.labels_, metric="precomputed")
    assert sparse_ap.silhouette(None, fitted.result_) == pytest.approx(expected)


def test_a_billion_columns_take_no_room():
    X = sparse.csr_array(counts(700))
    wide = sparse.csr_array((X.data, X.indices * 8_000_000, X.indptr), shape=(700, 10**9))
    narrow, spread = (sparse_ap.cluster(form, affinity="cosine") for form in (X, wide))
    assert np.array_equal(narrow.assignment, spread.assignment)


def test_counts_are_no_bits():
    with pytest.raises(
        ValueError,
        match='point "0": the value in column 2 is 7, but this metric takes only 0 and 1',
    ):
        sparse_ap.cluster(np.array([[1, 7], [0, 1]], np.uint8), affinity="hamming")


def test_fingerprints_are_read():
    read = sparse_ap.read_fingerprints(FIXTURES / "examples" / "compounds.fps")
    assert read.names[3] == "B1"
    assert list(np.flatnonzero(read.bits[3])) == [8, 12, 13, 14, 15]
    with pytest.raises(ValueError, match="not an FPS file"):
        sparse_ap.read_fingerprints(FIXTURES / "examples" / "embeddings.csv")


def test_the_command_reads_every_file_of_features_alike(tmp_path):
    X = counts(60)
    matrix = sparse.coo_array(X)
    np.save(tmp_path / "singles.npy", X.astype(np.float32))
    np.save(tmp_path / "bytes.npy", X.astype(np.uint8))
    np.save(tmp_path / "fortran.npy", np.asfortranarray(X, np.float32))
    np.savez(tmp_path / "arrays.npz", X=X.astype(np.int16), y=np.arange(60))
    for form in ("csr", "csc", "coo"):
        sparse.save_npz(tmp_path / f"{form}.npz", matrix.asformat(form))
    io.savemat(tmp_path / "sparse.mat", {"counts": matrix.astype(float), "n": 60})
    io.mmwrite(tmp_path / "sparse.mtx", matrix)
    io.mmwrite(tmp_path / "full.mtx", X)

    def command(*words):
        line = [Path(sys.executable).with_name("sparse-ap"), *map(str, words)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    files = sorted(path.name for path in tmp_path.iterdir())
    options = ["--points", "--metric", "correlation", "--clusters", 5]
    expected = 1 - cdist(X, X, "correlation")
    for file, other in zip(files, files[3:] + files[:3], strict=True):
        done = command("cluster", file, *options, "--model", "m.json", "-o", "out.csv")
        assert done.returncode == 0, done.stderr
        exemplars = np.unique(pd.read_csv(tmp_path / "out.csv").exemplar)
        exemplars -= 0 if file.endswith((".npy", ".npz")) else 1
        assert command("assign", other, "--model", "m.json", "-o", "new.csv").returncode == 0
        found = pd.read_csv(tmp_path / "new.csv").similarity
        assert np.allclose(found, expected[:, exemplars].max(axis=1)), (file, other)
    assert "for rows of features, give --points" in command("cluster", "csr.npz").stderr


def test_places_are_found_by_their_headings():
    table = pd.read_csv(FIXTURES / "cases/across-the-date-line.csv")
    places, turned = table[["latitude", "longitude"]], table[["longitude", "latitude"]]
    islands = np.repeat([0, 1, 2], [8, 6, 6]).tolist()
    kilometres = 6371.0088 * haversine_distances(np.radians(places))
    for X in (table, places, turned):
        result = sparse_ap.cluster(X, n_clusters=3)
        assert result.labels.tolist() == islands
        assert result.dpsim == pytest.approx(-kilometres[result.exemplars].min(0).sum())
    named = table[["name", "longitude", "latitude"]]
    for X, affinity in [(named, "euclidean"), (turned, "haversine"), (places.values, "haversine")]:
        model = sparse_ap.AffinityPropagation(affinity=affinity, n_clusters=3).fit(X)
        assert model.predict(places).tolist() == model.predict(turned).tolist() == islands
        assert model.affinity_matrix_ == pytest.approx(-kilometres)
    with pytest.raises(ValueError, match="longitude first"):
        model.fit(turned).predict(turned.values)
