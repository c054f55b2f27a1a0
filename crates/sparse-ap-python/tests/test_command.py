"""The command that the wheel installs, on files that other libraries write and read."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

import sparse_ap

X, _ = make_blobs(120, n_features=3, random_state=2)
DISTANCES, INDICES = NearestNeighbors(n_neighbors=9).fit(X).kneighbors(X)
ROWS, COLUMNS, VALUES = np.arange(120).repeat(8), INDICES[:, 1:].ravel(), -DISTANCES[:, 1:].ravel()
GRAPH = sparse.coo_array((VALUES, (ROWS, COLUMNS)))
FRAME = pd.DataFrame({"source": ROWS, "target": COLUMNS, "weight": VALUES})
FULL = np.where(GRAPH.toarray() < 0, GRAPH.toarray(), -np.inf)
EXPECTED = sparse_ap.cluster(GRAPH, affinity="precomputed")

WRITERS = {
    "csr.npz": lambda path: sparse.save_npz(path, GRAPH.tocsr()),
    "csc.npz": lambda path: sparse.save_npz(path, GRAPH.tocsc(), compressed=False),
    "coo.npz": lambda path: sparse.save_npz(path, GRAPH),
    "lists.npz": lambda path: np.savez(path, distances=DISTANCES, indices=INDICES),
    "unnamed.npz": lambda path: np.savez(path, DISTANCES, INDICES),
    "lists.mat": lambda path: io.savemat(path, {"Idx": INDICES + 1, "D": DISTANCES}),
    "sparse.mat": lambda path: io.savemat(path, {"note": "text", "cell": [1, "a"], "S": GRAPH}),
    "full.mat": lambda path: io.savemat(path, {"S": FULL, "X": X}, do_compression=True),
    "triples.mat": lambda path: io.savemat(path, {"s": np.c_[ROWS + 1, COLUMNS + 1, VALUES]}),
    "full.npy": lambda path: np.save(path, np.asfortranarray(FULL).astype(">f8")),
    "triples.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "full.txt": lambda path: np.savetxt(path, FULL),
    "triples.txt": lambda path: np.savetxt(path, FRAME, header="source target weight"),
    "full.csv": lambda path: pd.DataFrame(FULL).to_csv(path),
    "edges.csv.gz": FRAME.to_csv,
    "edges.parquet": lambda path: FRAME.to_parquet(path, row_group_size=100),
    "named.parquet": lambda path: FRAME.astype({"source": str, "target": str}).to_parquet(
        path, compression="zstd"
    ),
    "graph.mtx": lambda path: io.mmwrite(path, GRAPH),
}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    subprocess.run([Path(sys.executable).with_name("sparse-ap"), *line.split()], check=True)


def clusters(arguments):
    run(f"cluster {arguments} -o out.csv")
    return pd.read_csv("out.csv").cluster.tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_one_graph_clusters_alike_through_every_format(name):
    WRITERS[name](name)
    assert clusters(name) == EXPECTED.labels.tolist()


def test_neighbour_lists_in_two_files():
    np.savetxt("i.txt", INDICES + 1, fmt="%d")
    np.save("d.npy", DISTANCES)
    assert clusters("i.txt --neighbor-distances d.npy") == EXPECTED.labels.tolist()


def test_points_cluster_alike_through_every_format():
    np.save("x.npy", X)
    io.savemat("x.mat", {"X": X, "k": 3})
    pd.DataFrame(X).to_csv("x.csv")
    pd.DataFrame({"name": [f"n{i}" for i in range(120)], "vector": list(X)}).to_parquet("x.parquet")
    expected = sparse_ap.cluster(X).labels.tolist()
    assert all(
        clusters(f"x.{form} --points") == expected for form in ("npy", "mat", "csv", "parquet")
    )


def test_other_libraries_read_what_we_write():
    FRAME.to_csv("g.csv")
    for name, read in [("g.npz", sparse.load_npz), ("g.mtx", io.mmread)]:
        run(f"convert g.csv {name}")
        assert (read(name) != GRAPH).nnz == 0
    readers = {
        "parquet": pd.read_parquet,
        "json": lambda path: pd.read_json(path, precise_float=True),
        "mat": lambda path: io.loadmat(path, squeeze_me=True),
    }
    for extension, read in readers.items():
        run(f"cluster g.csv -o out.{extension}")
        table = read(f"out.{extension}")
        assert table["exemplar"].tolist() == EXPECTED.assignment.tolist()
        assert table["similarity"].tolist() == EXPECTED.similarities.tolist()
