"""Long lists by name give one graph, however they are stored and on any number of threads."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sparse_ap
from sparse_ap._inputs import read

ROWS = 140_000


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    stems = ["p", "é", "a rather long name for a protein ", "", "7", "0", "12345678"]
    names = np.array([f"{stems[i % 7]}{i}x"[: None if i % 5 else -1] for i in range(9000)], object)
    sources = np.repeat(rng.integers(0, 9000, ROWS // 10), 10)
    ends = {"source": names[sources], "target": names[rng.integers(0, 9000, ROWS)]}
    return pa.table(ends | {"similarity": -rng.random(ROWS)})


@pytest.fixture(scope="module")
def expected(table):
    names, edges = {}, {}
    for source, target, value in zip(*table.to_pydict().values(), strict=True):
        pair = names.setdefault(source, len(names)), names.setdefault(target, len(names))
        edges[pair] = max(edges.get(pair, value), value)
    return [*names], {pair: value for pair, value in edges.items() if pair[0] != pair[1]}


def graph_of(content, threads):
    data = read("read_graph", content, {"points": False, "directed": True}, threads)
    (values, columns, offsets), _ = data.rows()
    rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets.astype(int)))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return data.ids(), dict(zip(pairs, values.tolist(), strict=True))


def required(table):
    return table.cast(pa.schema([field.with_nullable(False) for field in table.schema]))


def in_parts(table, path):
    path.mkdir()
    for part, start in enumerate(range(0, ROWS, 9000)):
        pq.write_table(table[start : start + 9000], path / f"part-{part}.parquet")


def writer(**options):
    return lambda table, path: pq.write_table(table, path, data_page_size=9000, **options)


WRITERS = {
    "one group": writer(),
    "many groups": writer(row_group_size=5000, compression="zstd"),
    "a full dictionary": writer(dictionary_pagesize_limit=30_000),
    "plain": writer(use_dictionary=False),
    "version 2": writer(data_page_version="2.0", write_page_index=True),
    "deltas": writer(use_dictionary=False, column_encoding={"target": "DELTA_BYTE_ARRAY"}),
    "required": lambda table, path: writer()(required(table), path),
    "polars": lambda table, path: pl.from_arrow(table).write_parquet(path, data_page_size=9000),
    "parts": in_parts,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_parquet_numbers_names_as_they_appear(kind, table, expected, tmp_path):
    WRITERS[kind](table, tmp_path / "a.parquet")
    for threads in (1, 5):
        assert graph_of(tmp_path / "a.parquet", threads) == expected


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind != "required"])
def test_parquet_tells_its_first_fault(kind, table, tmp_path):
    frame = table.to_pandas()
    frame.loc[[41_233, 41_234, 65_000], "target"] = None
    frame.loc[[41_240, 69_000], "source"] = None
    for row, message in [(None, "row 41234: an id is missing"), (41_232, "row 41233: the value")]:
        if row:
            frame.loc[row, "similarity"] = np.nan
        WRITERS[kind](pa.Table.from_pandas(frame), tmp_path / f"{row}.parquet")
        for threads in (1, 5):
            with pytest.raises(ValueError, match=message):
                graph_of(tmp_path / f"{row}.parquet", threads)


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False}, {"data_page_version": "2.0"}])
def test_null_labels_keep_their_rows(options, tmp_path):
    rng = np.random.default_rng(2)
    labels = [f"c{k}" if k < 5 else None for k in np.repeat(rng.integers(0, 8, 4000), 5)]
    labels[:3000:7] = [None] * len(labels[:3000:7])
    features = pa.table({"x": rng.choice([0.5, 1.5], len(labels)), "kind": labels})
    writer(**options)(features, tmp_path / "a.parquet")
    data = read("cluster", tmp_path / "a.parquet", {"points": True, "label_column": "kind"}, 4)
    found, _ = data.cluster({"clusters": 1}, 4)
    assert found["classes"] == [label or "" for label in labels]


def with_ends(kind):
    return lambda table: table.to_pandas().astype({"source": kind, "target": kind})


def with_numpy_texts(table):
    frame = with_ends(object)(table)
    frame.loc[ROWS - 5, "target"] = np.str_(frame.loc[ROWS - 5, "target"])
    return frame


def with_unused_levels(table):
    names = {"", "*", "unused", *table[0].to_pylist(), *table[1].to_pylist()} - {None}
    return with_ends(pd.CategoricalDtype(sorted(names)))(table)


def encoded(table, rows):
    for place in (0, 1):
        parts = [table[place].chunk(0)[start : start + rows] for start in range(0, ROWS, rows)]
        column = pa.chunked_array([part.dictionary_encode() for part in parts])
        table = table.set_column(place, table.column_names[place], column)
    return table


def in_chunks(table):
    return pa.Table.from_batches(table.to_batches(3001))


FRAMES = {
    "object": with_ends(object),
    "not all str": with_numpy_texts,
    "python strings": with_ends("string[python]"),
    "arrow strings": with_ends("string[pyarrow]"),
    "category": with_ends("category"),
    "unused levels": with_unused_levels,
    "polars": pl.from_arrow,
    "polars categorical": lambda table: pl.from_arrow(table).cast({pl.String: pl.Categorical}),
    "chunks": in_chunks,
    "one dictionary": lambda table: in_chunks(encoded(table, ROWS)),
    "many dictionaries": lambda table: encoded(table, 8000),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_number_names_as_they_appear(kind, table, expected):
    for threads in (1, 5):
        assert graph_of(FRAMES[kind](table), threads) == expected


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_tell_their_first_missing_id(kind, table):
    for place, rows in enumerate([[50_001], [50_000, 60_000]]):
        ids = table[place].to_numpy()
        ids[rows] = None
        table = table.set_column(place, table.column_names[place], pa.array(ids))
    with pytest.raises(ValueError, match=r'row 50001: the id in column 2 \("target"\) is missing'):
        sparse_ap.cluster(FRAMES[kind](table), directed=True)


def test_a_null_among_the_levels_of_an_arrow_column_is_no_name():
    source = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2]), pa.array(["a", None, "c"]))
    table = pa.table({"source": source, "target": ["c", "a", "a"], "similarity": [-1.0, -2, -3]})
    for frame in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        with pytest.raises(ValueError, match="row 2"):
            sparse_ap.cluster(frame)


def test_a_lone_surrogate_is_named():
    source = pd.Series(["a", "\udc80"], dtype=object)
    frame = pd.DataFrame({"source": source, "target": ["b", "a"], "similarity": [-1.0, -2]})
    with pytest.raises(ValueError, match="surrogate"):
        sparse_ap.cluster(frame)
