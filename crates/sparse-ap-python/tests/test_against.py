"""`assign`, against SciPy's distances."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import sparse_ap

rng = np.random.default_rng(0)
X, TEST = (rng.random((rows, 40)) * (rng.random((rows, 40)) < 0.3) for rows in (200, 90))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(("affinity", "metric"), [("cosine", "cosine"), ("jaccard", "jaccard")])
def test_each_row_gets_the_first_of_its_best(form, affinity, metric):
    new, old = (X > 0, TEST > 0) if metric == "jaccard" else (X, TEST)
    similarities = 1 - cdist(new, old, metric)
    found = sparse_ap.assign(form(new), form(old), affinity=affinity)
    assert found.assignment.tolist() == similarities.argmax(1).tolist()
    assert np.allclose(found.similarities, similarities.max(1))
    least = np.median(similarities.max(1)) + 1e-6
    near = sparse_ap.assign(form(new), form(old), affinity=affinity, within=least)
    assert near.unassigned.tolist() == np.flatnonzero(similarities.max(1) < least).tolist()


def test_columns_go_by_heading_in_frames_and_files(tmp_path):
    test = pd.DataFrame({"name": ["b", "a"], "x": [4.0, 0.0], "y": [0.0, 0.0]})
    train = pd.DataFrame({"y": [1.0, 30.0], "extra": [9, 9], "x": [0.0, 4.0], "name": ["m", "n"]})
    test.to_csv(tmp_path / "test.csv", index=False)
    for found in [
        sparse_ap.assign(train, test, id_column="name", within=4),
        sparse_ap.assign(train, tmp_path / "test.csv", id_column="name", within=4),
        sparse_ap.assign(train.set_index("name"), test.set_index("name"), within=4),
    ]:
        table = found.table()
        assert (table["point"].tolist(), table["exemplar"].tolist()) == (["m", "n"], ["a", None])
    with pytest.raises(ValueError, match='no column "y"'):
        sparse_ap.assign(train[["x", "extra"]], test)


def test_errors_say_which_table_is_at_fault():
    with pytest.raises(ValueError, match=r"the table to compare with: .* zero vector"):
        sparse_ap.assign(X, 0 * TEST, affinity="cosine")
    with pytest.raises(ValueError, match="40"):
        sparse_ap.assign(X[:, :30], TEST)
    with pytest.raises(TypeError, match="give affinity"):
        sparse_ap.assign(X, TEST, metric="cosine")
