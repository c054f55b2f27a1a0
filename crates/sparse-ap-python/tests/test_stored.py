"""What a release pickled still works. Run this file under a new release to store its objects."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import sparse_ap
from sparse_ap import AffinityPropagation, cluster, kcenter

STORED = Path(__file__).parents[3] / "fixtures/stored"

PLACES = np.arange(12)
X = np.column_stack([PLACES // 4 * 9 + PLACES**2 % 7 / 4, PLACES**3 % 11 / 3 + 1])
DISTANCES = cdist(X, X)
NEAREST = np.argsort(DISTANCES, kind="stable")[:, :6]
LISTS = NEAREST, np.take_along_axis(DISTANCES, NEAREST, 1)
NAMES = np.array([f"p{place}" for place in PLACES])
TABLE = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "name": NAMES.tolist()})
INDEXED = pd.DataFrame(X, PLACES[::-1], ["x", "y"])
ENDS = np.nonzero(np.triu(DISTANCES < 10, 1))
EDGES = pd.DataFrame({"from": 2 * ENDS[0], "to": 2 * ENDS[1], "cost": DISTANCES[ENDS]})
WEIGHTS = {key: key % 5 + 1 for key in range(24)}


def fitted(**options):
    return lambda data: AffinityPropagation(n_clusters=3, **options).fit(data)


def clustered(**options):
    return lambda data: cluster(data, **options)


# Each object's input, and what makes it of that.
SINCE_FIRST = {
    "result": (X, clustered(n_clusters=4, details=True, certify=True)),
    "cover": (X, lambda data: kcenter(data, 4)),
    "model of features": (X, fitted(affinity="manhattan")),
    "model of similarities": (-DISTANCES, fitted(affinity="precomputed")),
    "model of distances": (DISTANCES, fitted(affinity="precomputed_distance")),
    "model of lists": (LISTS, fitted()),
}
CASES = SINCE_FIRST | {
    "model of a table": (TABLE, fitted(n_groups=2)),
    "model of paths": (LISTS, fitted(paths=True, n_groups=2)),
    "table": (TABLE, clustered(columns="x,y", id_column="name", standardize=True, n_clusters=3)),
    "neighbours": (X, clustered(n_neighbors=5, links="union", labels=PLACES // 4, n_groups=2)),
    "representatives": (X, clustered(affinity="l2", within=2, distinct=True, priority={1, 5})),
    "weights": (X, clustered(sample_weight=PLACES + 1, preference=-30.0 - PLACES)),
    "weights by index": (INDEXED, clustered(sample_weight=WEIGHTS, preference=-30)),
    "weights by id": (EDGES, clustered(sample_weight=WEIGHTS, preference=-9, where="cost < 9")),
    "preferences": (EDGES, clustered(preference=-9, preferences={2: 0})),
    "cover of edges": (EDGES[["from", "to"]], lambda data: kcenter(data, 3)),
}


def others():
    """The objects that only hold values."""
    result = cluster(X, n_clusters=4)
    made = {
        "sweep": sparse_ap.sweep(X, [-30, -1]),
        "comparison": sparse_ap.compare(X, PLACES // 4 * 4, result),
    }
    if sparse_ap.__version__ != "0.1.0":
        made["merge"] = sparse_ap.merge(X, result, 3)
        made["graph"] = sparse_ap.read_graph(EDGES)
    return made


def answers(stored, data):
    """What a release says about its own object, and every later one must say too."""
    result = getattr(stored, "result_", stored)
    found = {"labels": result.labels.tolist()}
    if stored is not result:
        found["predicted"] = stored.predict(data).tolist()
    if sparse_ap.__version__ == "0.1.0":
        return found
    found["points"] = result.table()["point"].tolist()
    found["sizes"] = result.exemplar_table()["size"].tolist()
    found["groups"] = sparse_ap.merge(data, result, 3).groups.tolist()
    if hasattr(stored, "groups_"):
        found["group centres"] = stored.group_centers_indices_.tolist()
    if result._origin.has_features:
        found["silhouette"] = sparse_ap.silhouette(data, result)
    if isinstance(result, sparse_ap.Result):
        found["netsim"] = sparse_ap.compare(data, result.assignment, result).their_netsim
    return found


def load(release):
    return pickle.loads((STORED / f"python-{release}.pickle").read_bytes())


pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("name", SINCE_FIRST)
def test_objects_of_the_first_release_are_whole(name):
    (stored, expected), (data, make) = load("0.1.0")[name], CASES[name]
    result = getattr(stored, "result_", stored)
    assert result.table()["cluster"].tolist() == expected["labels"]
    assert all(hasattr(stored, field) for field in vars(make(data)) if field[0] != "_")
    if stored is not result:
        assert stored.predict(data).tolist() == expected["predicted"]
        assert stored.get_params() == make(data).get_params()


def test_a_model_of_lists_from_the_first_release_takes_distances():
    model, _ = load("0.1.0")["model of lists"]
    assert model.predict(DISTANCES).tolist() == model.labels_.tolist()


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
@pytest.mark.parametrize("name", CASES)
def test_objects_of_later_releases_give_their_answers(release, name, tmp_path):
    (stored, expected), (data, make) = load(release)[name], CASES[name]
    # `merge` finds its groups afresh, and so by the present method.
    fresh = sparse_ap.merge(data, getattr(made := make(data), "result_", made), 3)
    expected = expected | {"groups": fresh.groups.tolist()}
    for own in (stored, pickle.loads(pickle.dumps(stored))):
        found = answers(own, data)
        assert found == {key: pytest.approx(value) for key, value in expected.items()}
    sparse_ap.report(stored, tmp_path / "report.html", X=data, title=name)
    assert name in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_sweeps_and_comparisons_keep_their_values(release):
    stored, fresh = load(release), others()
    assert [row.clusters for row in stored["sweep"]] == [row.clusters for row in fresh["sweep"]]
    assert "<svg" in sparse_ap.plot_sweep(stored["sweep"]).svg()
    assert stored["comparison"].verdict == fresh["comparison"].verdict


def test_merges_and_graphs_keep_their_values():
    stored = load("0.2.0")
    assert stored["merge"].groups.tolist() == (PLACES // 4).tolist()
    assert stored["merge"].groups[stored["merge"].centers].tolist() == [0, 1, 2]
    upper = sparse.triu(stored["graph"].matrix).toarray()
    assert np.allclose(-upper[ENDS], EDGES["cost"])
    assert cluster(stored["graph"]).names.tolist() == [str(2 * place) for place in PLACES]


if __name__ == "__main__":
    objects = others()
    for name, (data, make) in (SINCE_FIRST if sparse_ap.__version__ == "0.1.0" else CASES).items():
        made = make(data)
        objects[name] = made, answers(made, data)
    (STORED / f"python-{sparse_ap.__version__}.pickle").write_bytes(pickle.dumps(objects, 4))
