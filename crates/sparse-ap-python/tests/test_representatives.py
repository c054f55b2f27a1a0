"""Lists of exemplars and members, and a collection that grows."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat

import sparse_ap
from sparse_ap import AffinityPropagation

STARS = sparse.csr_array(([4.0, 9, 6, -1], ([0, 3, 4, 2], [1, 5, 5, 0])), shape=(6, 6))
NAMES = ["a", "m", "s", "b", "c", "=z"]


def test_exemplars_and_members_are_listed(tmp_path):
    result = sparse_ap.cluster(STARS, affinity="precomputed", preference=0)
    table = pd.DataFrame(result.exemplar_table())
    assert list(table) == ["exemplar", "cluster", "size", "mean_similarity", "worst_similarity"]
    np.testing.assert_equal(
        table.to_numpy(), [[5, 2, 3, 7.5, 6], [1, 0, 2, 4, 4], [2, 1, 1, np.nan, np.nan]]
    )
    assert [members.tolist() for members in result.members()] == [[1, 0], [2], [5, 3, 4]]
    path = tmp_path / "clusters.txt"
    for output_format, names, text in [
        ("lines", NAMES, "'=z b c/m a/s/"),
        ("pairs", None, "5 5/5 3/5 4/1 1/1 0/2 2/"),
    ]:
        result.save(path, output_format, names=names)
        assert path.read_text() == text.replace(" ", "\t").replace("/", "\n")
        assert sparse_ap.compare(None, path, result, names=names).verdict == "identical"
    with pytest.raises(ValueError, match="names"):
        result.save(path, "lines", names=NAMES[1:])


def test_new_points_beyond_the_threshold_get_no_cluster():
    X = np.array([[0.0], [1], [2], [50], [51], [52]])
    new = np.array([[4], [54.1], [49]])
    model = AffinityPropagation(affinity="l2", n_clusters=2).fit(X)
    assert model.predict(new, within=3).tolist() == [0, -1, 1]
    model = AffinityPropagation(affinity="precomputed_distance", n_clusters=2).fit(abs(X - X.T))
    assert model.predict(abs(new - X.T), within=3).tolist() == [0, -1, 1]


def test_other_programs_read_unassigned_points_as_missing(tmp_path):
    (tmp_path / "pairs").write_text("m\tm\nz\tz\n")
    (tmp_path / "new").write_text("u m 1\nv z 7\n")
    for name in ("out.parquet", "out.csv", "out.mat"):
        line = f"assign new --result pairs --similarities --within 5 -o {name}"
        script = "import sys, sparse_ap._native as n; sys.exit(n.command(sys.argv))"
        subprocess.run([sys.executable, "-c", script, *line.split()], cwd=tmp_path, check=True)
    for table in (pd.read_parquet(tmp_path / "out.parquet"), pd.read_csv(tmp_path / "out.csv")):
        assert table.isna().to_numpy().tolist() == [[False, True, True, True], [False] * 4]
        assert table.iloc[1].tolist() == ["v", "z", 1, 7]
    np.testing.assert_equal(loadmat(tmp_path / "out.mat")["cluster"].ravel(), [np.nan, 1])
