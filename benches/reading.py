"""Reading one graph as different tools write it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import graphs
from harness import Setup, head, ours, row, timed


def hits(named: pd.DataFrame) -> pd.DataFrame:
    """BLAST's twelve fields, and the two lengths."""
    rng, rows = np.random.default_rng(0), len(named)
    counts = {
        "length": (100, 300),
        "mismatch": (0, 50),
        "gapopen": (0, 5),
        "qstart": (1, 50),
        "qend": (200, 300),
        "sstart": (1, 50),
        "send": (200, 300),
    }
    return named[["i", "k"]].assign(
        pident=rng.uniform(20, 100, rows).round(1),
        **{name: rng.integers(*span, rows) for name, span in counts.items()},
        evalue=10.0 ** -rng.integers(3, 22, rows),
        bitscore=rng.uniform(30, 500, rows).round(1),
        qlen=300,
        slen=300,
    )


def reading(setup: Setup) -> None:
    """From the text of 2M edges to the finished graph."""
    text = graphs.prepare("knn-2m", setup.work, setup.data)[1]
    plain = pd.read_csv(text, sep=" ", names=["i", "k", "s"])
    named = plain.assign(**{end: "protein_" + plain[end].astype(str) for end in "ik"})
    conditions = [f"--where={name}>=80" for name in ("pident", "qcovhsp", "scovhsp")]
    tables = {
        "integer ids": (plain, []),
        "17 digits": (plain.assign(s=plain.s * np.pi), []),
        "names": (named, []),
        "hits": (hits(named), []),
        "hits with three conditions": (hits(named), conditions),
    }
    head("table", "one thread s", "all threads s", "pandas.read_csv s")
    path = setup.work / "reading.tsv"
    for name in setup.chosen(tables):
        table, options = tables[name]
        style = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, style)
        seconds = [
            min(
                ours(setup, "cluster", path, *options, "--threads", threads)["seconds"]["read"]
                for _ in range(3)
            )
            for threads in (1, 0)
        ]
        row(name, *seconds, timed(lambda: pd.read_csv(path, sep="\t", header=None))[1])
