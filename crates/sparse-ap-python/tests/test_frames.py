"""Frames of every library follow the rules of files, in the cases that are easy to misread."""

import json
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.neighbors import kneighbors_graph

import sparse_ap
from sparse_ap import AffinityPropagation

READING = Path(__file__).parents[3] / "fixtures/reading"
CASES = [case for case in json.loads((READING / "cases.json").read_text()) if "frame" in case]
FLAGS = {
    "--distances": {"distances": True},
    "--similarities": {"distances": False},
    "--directed": {"directed": True},
    "--undirected": {"directed": False},
    "--points": {"points": True},
}
KEYWORDS = {"-p": "preference", "--clusters": "n_clusters", "--metric": "affinity"}


class Stream:
    """A table of any other library, which can be read once."""

    def __init__(self, frame):
        self.reader = pa.Table.from_pandas(frame).to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


LIBRARIES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "table": pa.Table.from_pandas,
    "batch": pa.RecordBatch.from_pandas,
    "stream": Stream,
}
in_each_library = pytest.mark.parametrize("convert", LIBRARIES.values(), ids=LIBRARIES)
EDGES = pd.DataFrame({"source": [1, 2, 4, 3], "target": [2, 3, 5, 4], "distance": [1.5, 2, 1, 30]})


def options_of(words):
    options, words = {}, iter(words)
    for flag in words:
        if flag in FLAGS:
            options |= FLAGS[flag]
            continue
        value = next(words)
        value = json.loads(value) if flag in ("-p", "--clusters", "--within") else value
        value = READING / value if flag == "--ids" else value
        options[KEYWORDS.get(flag, flag[2:].replace("-", "_"))] = value
    return options


def frame_of(case):
    path = READING / case["file"]
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(
        path,
        sep={".csv": ",", ".tsv": "\t"}.get(path.suffix, r"\s+"),
        header=None if case["frame"] == "no header" else 0,
        index_col=0 if case["frame"] == "row names" else None,
    )


def check(case, result):
    ids = result.names if result.names is not None else np.arange(len(result.labels)) + 1
    ids = ids.astype(str)
    joined = result.similarities[result.assignment != np.arange(len(ids))]
    found = {
        "groups": sorted(sorted(ids[members]) for members in result.members()),
        "exemplars": sorted(ids[result.exemplars]),
        "ids": sorted(ids),
        "points": len(ids),
        "clusters": len(result.exemplars),
        "dpsim": pytest.approx(result.dpsim),
    }
    for key in found.keys() & case.keys():
        expected = [*map(sorted, case[key])] if key == "groups" else case[key]
        assert found[key] == (sorted(expected) if isinstance(expected, list) else expected)
    assert case.get("includes", ids[0]) in ids
    assert all(joined <= case.get("largest_similarity", np.inf))
    assert all(joined >= case.get("smallest_similarity", -np.inf))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_frame_is_read_as_it_is_meant_or_asks(case):
    def cluster(words):
        options = options_of(words)
        if case["frame"] == "no header" and "columns" in options:
            options["columns"] = [int(number) - 1 for number in options["columns"].split(",")]
        return sparse_ap.cluster(frame_of(case), **options)

    answer = case.get("frame_answer", case.get("answer", "")).split()
    # Features need no option in a frame.
    if answer not in ([], ["--points"]) or "must_ask" in case:
        with pytest.raises(ValueError, match="give "):
            cluster(case["args"])
    if "must_ask" not in case:
        check(case, cluster(case["args"] + answer))


@in_each_library
def test_columns_that_name_two_ids_and_a_value_are_edges(convert):
    pairs = pd.read_csv(READING / "linkage-predictions.csv")
    columns = ["unique_id_l", "unique_id_r", "match_probability"]
    for frame in (pairs, pairs.select_dtypes("number")):
        result = sparse_ap.cluster(convert(frame), columns=columns, within=0.95)
        assert result.names[result.exemplars].tolist() == [101, 105, 109]
    measured = ["match_weight", "match_probability", "gamma_town"]
    assert len(sparse_ap.cluster(convert(pairs), columns=measured).labels) == len(pairs)
    unnamed = pairs.rename(columns={columns[0]: "p", columns[1]: "q"})
    with pytest.raises(ValueError, match="may be the ends of edges"):
        sparse_ap.cluster(convert(unnamed), columns=["p", "q", columns[2]])


@pytest.mark.filterwarnings("ignore::UserWarning")
@in_each_library
def test_edges_are_edges_in_every_library(convert):
    result = sparse_ap.cluster(convert(EDGES), within=2)
    assert (result.names.tolist(), result.dpsim) == ([1, 2, 3, 4, 5], -4.5)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_numbers_alone_are_edges_or_features_by_their_data():
    named = EDGES.set_axis(["patient", "donor", "distance"], axis=1)
    assert sparse_ap.cluster(named, within=2).dpsim == -4.5
    with pytest.raises(ValueError, match="may be the ends of edges"):
        sparse_ap.cluster(named.rename(columns={"distance": "thing"}))
    wine = load_wine(as_frame=True).frame.astype({"magnesium": int, "proline": int})
    columns = ["magnesium", "proline", "hue"]
    expected = sparse_ap.cluster(wine[columns].to_numpy()).netsim
    assert sparse_ap.cluster(wine, columns=columns).netsim == expected


def test_tuples_of_integers_are_ids_or_vectors():
    grid = nx.to_pandas_edgelist(nx.grid_2d_graph(3, 3))
    assert {*sparse_ap.cluster(grid).names} == {str((i, k)) for i in range(3) for k in range(3)}
    cells = pd.DataFrame({"name": [*"abc"], "at": [(0, 0), (1, 2), (4, 2)]})
    assert sparse_ap.cluster(cells, n_clusters=1).dpsim == -14


@pytest.mark.parametrize("name", [None, "cell"])
@pytest.mark.parametrize("width", [2, 6, 70])
def test_a_stored_index_is_no_feature(name, width):
    X = np.random.default_rng(0).normal(size=(7, width))
    index = pd.Index([900, 5, 300, 1, 7000, 40, 8], name=name)
    table = pa.Table.from_pandas(pd.DataFrame(X, index).add_prefix("m"))
    expected = sparse_ap.cluster(X, n_clusters=2).dpsim
    for frame in [table, *table.to_batches(), *([] if name else [pl.from_arrow(table)])]:
        assert sparse_ap.cluster(frame, n_clusters=2).dpsim == pytest.approx(expected)
        model = AffinityPropagation(n_clusters=2).fit(frame)
        assert model.dpsim_ == pytest.approx(expected)
        assert model.predict(frame).tolist() == model.labels_.tolist()


@in_each_library
@pytest.mark.parametrize(
    ("last", "names"),
    [("é".encode(), ["a", "00ff", "é"]), (b"\x00\xff", ["61", "30306666", "00ff"])],
)
def test_binary_ids_are_all_text_or_all_hex(convert, last, names, tmp_path):
    frame = pd.DataFrame({"source": [b"a", b"00ff"], "target": [b"00ff", last], "sim": [0.5, 0.7]})
    frame.to_parquet(tmp_path / "edges.parquet")
    for X in (convert(frame), tmp_path / "edges.parquet"):
        assert sparse_ap.cluster(X).names.tolist() == names


def test_binary_names_of_rows_and_nodes_are_saved_as_text(tmp_path):
    for X in (pd.DataFrame({"x": [0.5, 1.5]}, [b"a", b"b"]), nx.Graph([(b"a", b"b")])):
        result = sparse_ap.cluster(X, n_clusters=1, preferences={b"a": -9, b"b": -1})
        result.save(tmp_path / "out.tsv", "lines")
        assert (tmp_path / "out.tsv").read_text() == "b\ta\n"


def test_a_weight_of_none_is_an_unknown_pair():
    edges = [(0, 1, 0.3), (1, 2, None), (2, 3, 0.4)]
    by_networkx = nx.Graph()
    by_networkx.add_weighted_edges_from(edges)
    for graph in (igraph.Graph.TupleList(edges, weights=True), by_networkx):
        result = sparse_ap.cluster(graph, within=0.1)
        assert (result.labels.tolist(), result.dpsim) == ([0, 0, 1, 1], pytest.approx(0.7))


@in_each_library
@pytest.mark.parametrize("spelling", [list, json.dumps, lambda row: str(np.array(row))])
def test_a_number_beside_vectors_is_no_feature(convert, spelling, tmp_path):
    X = np.random.default_rng(0).normal(size=(9, 30)).round(3)
    frame = pd.DataFrame({"id": [*"abcdefghi"], "tokens": np.arange(9) ** 4 % 500})
    frame["vector"] = [*map(spelling, X.tolist())]
    frame.to_parquet(tmp_path / "vectors.parquet")
    expected = pytest.approx(sparse_ap.cluster(X, n_clusters=3).dpsim)
    assert sparse_ap.cluster(convert(frame), n_clusters=3).dpsim == expected
    assert sparse_ap.cluster(convert(frame[["id", "vector"]]), n_clusters=3).dpsim == expected
    assert (
        sparse_ap.cluster(tmp_path / "vectors.parquet", points=True, n_clusters=3).dpsim == expected
    )
    model = AffinityPropagation(n_clusters=3).fit(convert(frame))
    assert model.predict(convert(frame)).tolist() == model.labels_.tolist()
    with pytest.raises(ValueError, match=r"holds vectors.*columns"):
        sparse_ap.cluster(convert(frame.assign(other=frame["vector"])), id_column="id")

    frame.loc[4, "vector"] = None
    frame.to_parquet(tmp_path / "vectors.parquet")
    for missing in (convert(frame), tmp_path / "vectors.parquet"):
        with pytest.raises(ValueError, match=r'point "e" in row 5.* missing.*drop the row'):
            sparse_ap.cluster(missing, id_column="id")


def test_index_base_numbers_the_rows_of_features(tmp_path):
    X = np.array([[0.5, 1], [1, 1], [5, 5.5]])
    np.save(tmp_path / "x.npy", X)
    assert sparse_ap.cluster(tmp_path / "x.npy", points=True).names.tolist() == [0, 1, 2]
    assert sparse_ap.cluster(tmp_path / "x.npy", points=True, index_base=1).names[0] == 1
    assert sparse_ap.cluster(X, index_base=1).names.tolist() == [1, 2, 3]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("dimensions", [2, 50])
def test_the_estimator_tells_a_square_graph_from_square_features(dimensions):
    rng = np.random.default_rng(0)
    lists = kneighbors_graph(rng.normal(size=(200, dimensions)), 8, mode="distance")
    for graph in (-lists, -lists.maximum(lists.T)):
        model = AffinityPropagation().fit(graph)
        assert not hasattr(model, "cluster_centers_")
        assert model.netsim_ == sparse_ap.cluster(graph).netsim
    for doubtful in (sparse.triu(lists), lists.multiply(rng.random(lists.shape) < 0.8).tocsr()):
        doubtful.eliminate_zeros()
        with pytest.raises(ValueError, match=r"may be a graph.*precomputed.*sqeuclidean"):
            AffinityPropagation().fit(doubtful)
    assert AffinityPropagation(affinity="sqeuclidean").fit(lists).cluster_centers_.shape[1] == 200
    # Words by Zipf's law, in documents of many lengths.
    for size in (6, 30, 200):
        rates = np.outer(rng.uniform(1, 9, size), 1 / rng.permutation(np.arange(1, size + 1)))
        counts = sparse.csr_array(rng.poisson(rates))
        assert AffinityPropagation().fit(counts).cluster_centers_.shape[1] == size


POINTS = np.random.default_rng(0).normal(size=(60, 4))
NAMES = np.array([f"p{point}" for point in range(60)])
NEAREST = kneighbors_graph(POINTS[:, :2], 6, mode="distance").tocoo()
NUMBERED = pd.DataFrame({"source": NEAREST.row, "target": NEAREST.col, "distance": NEAREST.data})
NAMED = NUMBERED.assign(source=NAMES[NEAREST.row], target=NAMES[NEAREST.col])


@pytest.mark.parametrize("affinity", ["precomputed", "triples"])
@pytest.mark.parametrize(
    ("heading", "warning"), [("v", "taken as similarities"), ("distance", "smaller is better")]
)
def test_precomputed_wins_unless_a_name_denies_it(affinity, heading, warning, tmp_path):
    frame = NAMED.rename(columns={"distance": heading})
    frame.to_csv(tmp_path / "edges.csv", index=False)
    expected = sparse_ap.cluster(NAMED, distances=heading == "distance", n_clusters=20).dpsim
    for X in (frame, tmp_path / "edges.csv"):
        with pytest.warns(UserWarning, match=warning):
            result = sparse_ap.cluster(X, affinity=affinity, n_clusters=20)
        with pytest.warns(UserWarning, match=warning):
            model = AffinityPropagation(affinity=affinity, n_clusters=20).fit(X)
        assert [result.dpsim, model.dpsim_] == pytest.approx([expected] * 2)


@pytest.mark.parametrize(("size", "power"), [(10, 1), (60, 1), (60, 2)])
def test_a_file_with_a_distance_matrix_is_one_under_precomputed(size, power, tmp_path):
    D = np.linalg.norm(POINTS[:size, None] - POINTS[:size], axis=2) ** power
    np.save(tmp_path / "m.npy", D)
    with pytest.warns(UserWarning, match="smaller is better"):
        result = sparse_ap.cluster(tmp_path / "m.npy", affinity="precomputed", n_clusters=1)
    assert result.dpsim == pytest.approx(-D.sum(0).min())


def test_the_estimator_asks_for_an_affinity_that_answers():
    karate = nx.karate_club_graph()
    frame = nx.to_pandas_edgelist(karate).set_axis([*"abv"], axis=1)
    frame = frame.assign(a=NAMES[frame["a"]], b=NAMES[frame["b"]])
    with pytest.raises(ValueError, match='give affinity="precomputed"') as question:
        AffinityPropagation().fit(frame)
    assert "distances=" not in str(question.value)
    for X in (frame, karate):
        expected = sparse_ap.cluster(X, distances=False).netsim
        assert AffinityPropagation(affinity="precomputed").fit(X).netsim_ == expected
    with pytest.raises(ValueError, match=r'zero vector.*give affinity="sqeuclidean"'):
        AffinityPropagation(affinity="cosine").fit(POINTS * np.arange(60)[:, None])


def test_the_estimator_warns_of_features_that_may_be_a_graph():
    directed = sparse.random_array((60, 60), density=0.1, rng=0).tolil()
    directed.setdiag(0)
    for X in (NUMBERED, directed.tocsr()):
        with pytest.warns(UserWarning, match="may be a graph"):
            assert AffinityPropagation().fit(X).cluster_centers_.shape[1] == X.shape[1]


@in_each_library
@pytest.mark.parametrize("row", [0, 7])
@pytest.mark.parametrize("length", [0, 3, 5])
def test_an_odd_vector_is_named(convert, row, length, tmp_path):
    vectors = POINTS.tolist()
    vectors[row] = [0.5] * length
    frame = pd.DataFrame({"id": NAMES, "tokens": np.arange(60) ** 3 % 500, "vector": vectors})
    with pytest.raises(ValueError, match=f'point "p{row}" has .* no vector of 4'):
        sparse_ap.cluster(convert(frame), id_column="id")
    frame.to_parquet(tmp_path / "vectors.parquet")
    with pytest.raises(ValueError, match=f"row {row + 1}:"):
        sparse_ap.cluster(tmp_path / "vectors.parquet", id_column="id")


@in_each_library
def test_lists_without_a_usual_length_are_left_out(convert):
    tokens = [[*range(2 + row % 7)] for row in range(60)]
    frame = pd.DataFrame({"id": NAMES, "vector": POINTS.tolist(), "tokens": tokens})
    assert sparse_ap.cluster(convert(frame)).netsim == sparse_ap.cluster(POINTS).netsim


@in_each_library
def test_vectors_as_bytes_are_refused(convert):
    frame = pd.DataFrame({"tokens": POINTS[:, 0], "vector": [row.tobytes() for row in POINTS]})
    with pytest.raises(ValueError, match="holds bytes"):
        sparse_ap.cluster(convert(frame))


def test_a_blank_corner_heads_an_index():
    frame = pl.DataFrame({"": np.arange(60) ** 3 % 997} | dict(zip("abcd", POINTS.T, strict=True)))
    for X in (frame, frame.to_arrow()):
        assert AffinityPropagation().fit(X).netsim_ == sparse_ap.cluster(POINTS).netsim


@in_each_library
def test_numbers_held_as_text_are_numbers(convert):
    for values in (NAMED["distance"], (NAMED["distance"] * 9).astype(int)):
        edges = NAMED[["source", "target"]].assign(d=values)
        expected = sparse_ap.cluster(edges, distances=True).netsim
        assert sparse_ap.cluster(convert(edges.astype(str)), distances=True).netsim == expected
    features = pd.DataFrame(POINTS, columns=["p", "q", "r", "t"]).astype({"r": str})
    assert sparse_ap.cluster(convert(features)).netsim == sparse_ap.cluster(POINTS).netsim
    model = AffinityPropagation().fit(convert(features))
    assert model.predict(convert(features)).tolist() == model.labels_.tolist()
    edges = NAMED.astype(str)
    edges.loc[7, "distance"] = "n/a"
    with pytest.raises(ValueError, match='row 8: "n/a"'):
        sparse_ap.cluster(convert(edges))


def test_ends_in_an_index_or_a_melted_matrix_ask():
    both = NUMBERED.assign(rank=NEAREST.col % 6).set_index(["source", "target"])
    for X in (NUMBERED.set_index("source"), NAMED.set_index("source"), both):
        with pytest.raises(ValueError, match="reset_index"):
            sparse_ap.cluster(X)
    S = -np.linalg.norm(POINTS[:, None] - POINTS, axis=2)
    melted = pd.DataFrame(S).reset_index().melt("index")
    for options in ({}, {"columns": ["index", "variable", "value"]}):
        with pytest.raises(ValueError, match="may be the ends of edges"):
            sparse_ap.cluster(melted, **options)
    result = sparse_ap.cluster(melted, format="edges", n_clusters=1)
    assert result.dpsim == pytest.approx(S.sum(0).max())


@pytest.mark.parametrize("columns", [["speed", "dist"], ["feature1", "feature2"]])
def test_chosen_measurements_are_features(columns):
    X = np.random.default_rng(0).integers(0, 50, (50, 2))
    frame = pd.DataFrame(X, columns=columns)
    assert sparse_ap.cluster(frame, columns=columns).netsim == sparse_ap.cluster(X).netsim


def test_made_up_headings_are_none():
    plain = NUMBERED.set_axis(range(3), axis=1)
    by_polars = pl.from_pandas(plain.set_axis(["column_1", "column_2", "column_3"], axis=1))
    for X in (by_polars, pa.Table.from_pandas(plain.add_prefix("f"))):
        assert sparse_ap.cluster(X).netsim == sparse_ap.cluster(NUMBERED).netsim


def test_a_text_column_is_shown_beside_the_ids() -> None:
    texts = ["same", "same", None, "NA", "two\nlines", "12"]
    frame = pd.DataFrame({"words": texts, "x": [0.0, 0.5, 10, 10.5, 20, 20.5]})
    expected = np.array([text or "" for text in texts], object)
    result = sparse_ap.cluster(frame, text_column="words", within=1)
    matches = sparse_ap.assign(frame, frame[::-1], text_column="words")
    for found in (result, sparse_ap.kcenter(frame, 2, text_column="words")):
        assert found.table()["text"].tolist() == expected.tolist()
        assert (found.table()["exemplar_text"] == expected[found.assignment]).all()
        assert (
            found.exemplar_table()["text"] == expected[found.exemplar_table()["exemplar"]]
        ).all()
    assert matches.table()["exemplar_text"].tolist() == expected.tolist()
