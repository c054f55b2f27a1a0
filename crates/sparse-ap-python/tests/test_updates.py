"""`keep` with an earlier result."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import pairwise_distances

import sparse_ap
from sparse_ap import AffinityPropagation

BLOBS = np.random.default_rng(0).normal(size=(4, 40, 2)) + 20 * np.arange(4)[:, None, None]
X = BLOBS.reshape(-1, 2)
FRAME = pd.DataFrame(X, [f"p{i}" for i in range(len(X))], ["x", "y"])
# The first blob goes, the last one comes, and the order turns.
OLD, NEW = FRAME[:120], FRAME[40:][::-1]


def test_numbers_follow_the_ids(tmp_path: Path) -> None:
    old = sparse_ap.cluster(OLD, preference=-200, n_groups="auto")
    new = sparse_ap.cluster(NEW, preference=-200, n_groups="auto", keep=old)
    assert (old.kept, new.kept, new.added, new.dropped) == (None, 2, 1, 1)
    before, after = (pd.DataFrame(result.table()).set_index("point") for result in (old, new))
    columns = ["exemplar", "cluster", "group"]
    assert after.loc[OLD.index[40:], columns].equals(before[columns][40:])
    assert set(after.cluster[:40]) == {3}
    assert after.group[:40].min() == before.group.max() + 1
    for result in (new, pickle.loads(pickle.dumps(new))):
        assert result.cluster_numbers.tolist() == [1, 2, 3]
        assert result.labels[result.exemplars].tolist() == [1, 2, 3]
        assert [members[0] for members in result.members()] == result.exemplars.tolist()
        table = result.exemplar_table()
        assert (result.labels[table["exemplar"]] == table["cluster"]).all()
        again = sparse_ap.cluster(NEW, preference=-200, n_groups="auto", keep=result)
        assert (again.labels == new.labels).all()
        assert (again.groups == new.groups).all()
        sparse_ap.report(result, tmp_path / "report.html")
    cover = sparse_ap.kcenter(NEW, 3, keep=old)
    assert (cover.labels == new.labels).all()
    assert cover.dropped == 1


def test_rows_without_ids_go_by_position() -> None:
    old = sparse_ap.cluster(X[:120], preference=-200)
    new = sparse_ap.cluster(X, preference=-200, keep=old)
    assert (new.labels[:120] == old.labels).all()
    assert set(new.labels[120:]) == {3}
    assert (new.exemplars[new.labels] == new.assignment).all()


@pytest.mark.parametrize("n_groups", [None, 3])
def test_an_estimator_predicts_the_kept_numbers(n_groups: int | None) -> None:
    old = AffinityPropagation(preference=-200, n_groups=n_groups).fit(OLD)
    new = AffinityPropagation(preference=-200, n_groups=n_groups, keep=old).fit(NEW)
    assert (new.labels_[::-1][:80] == old.labels_[40:]).all()
    assert set(new.labels_[:40]) == {3}
    assert (new.predict(NEW) == new.labels_).all()
    assert (new.labels_[new.cluster_centers_indices_] == new.cluster_numbers_).all()
    assert (clone(new).fit(NEW).labels_ == new.labels_).all()
    with pytest.raises(ValueError, match="give its result_"):
        new.set_params(keep=clone(old)).fit(NEW)


def test_an_estimator_can_update_itself() -> None:
    model = AffinityPropagation(preference=-200).fit(OLD)
    assert set(model.set_params(keep=model).fit(NEW).labels_) == {1, 2, 3}
    assert "keep=<" in repr(model)
    assert (clone(model.set_params(effort=2)).fit(NEW).labels_ == model.labels_).all()


def test_an_estimator_on_a_graph_predicts_them_too() -> None:
    old = sparse_ap.cluster(OLD, preference=-200)
    distances = pd.DataFrame(pairwise_distances(NEW), NEW.index, NEW.index)
    new = AffinityPropagation(preference=-60, affinity="precomputed_distance", keep=old)
    assert set(new.fit(distances).labels_) == {1, 2, 3}
    assert (new.predict(distances.to_numpy()) == new.labels_).all()
