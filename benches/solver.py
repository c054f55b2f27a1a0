"""The solver on graphs, beside naffprop and R's apcluster."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import graphs
import sparse_ap
from harness import PROGRAMS, Setup, head, lead, measured, ours, row, serial_seconds, timed
from sparse_ap._inputs import read

HERE = Path(__file__).parent
LARGE = ["knn-1m", "knn-2d-1m", "knn-64d-1m", "knn-cloud-1m", "knn-3m", "heavy-tailed-2m"]
LARGE += ["families-2m", "twitter", "full-2m", "full-2d-2m"]


def peer(
    setup: Setup, arrays: Path, preference: float, maxits: int = 1000
) -> tuple[float, int, float, float]:
    """naffprop's seconds, iterations and peak megabytes, and the net similarity of its result."""
    result = setup.work / "peer.npy"
    output, _, mb = measured(sys.executable, HERE / "peer.py", arrays, preference, maxits, result)
    netsim, _ = graphs.netsim(sparse.load_npz(arrays), preference, np.load(result))
    return json.loads(output)["seconds"], json.loads(output)["iterations"], mb, netsim


def headline(setup: Setup) -> None:
    """The default preset beside naffprop at its defaults."""
    head("graph", "p", "peer s", "peer MB", "ours s", "speed-up", "from text", "MB", "netsim")
    ratios = []
    for name in setup.chosen(LARGE):
        if name == "twitter" and not setup.data.exists():
            continue
        arrays, text = graphs.prepare(name, setup.work, setup.data)
        graph = sparse.load_npz(arrays)
        for rule in ("auto", "median", "min"):
            fit = partial(sparse_ap.cluster, graph, affinity="precomputed", preference=rule)
            result, own = timed(fit, 5)
            preference = result.preferences[0]
            seconds, _, mb, theirs = peer(setup, arrays, preference)
            netsim, orphans = graphs.netsim(graph, preference, result.assignment)
            assert orphans == 0
            command = ours(setup, "cluster", text, "-p", rule, repeats=3)
            ratios.append(seconds / own)
            row(
                name,
                rule,
                seconds,
                mb,
                own,
                ratios[-1],
                seconds / command["wall"],
                command["mb"],
                lead(netsim, theirs),
            )
    print(f"\nGeometric mean {geometric_mean(ratios):.0f}, least {min(ratios):.0f}")


def small(setup: Setup) -> None:
    """Small graphs, beside naffprop and R."""
    head("graph", "p", "naffprop s", "R s", "R MB", "ours s", "netsim over naffprop", "over R")
    for name, preference in [
        ("digits", -417),
        ("digits", -2410),
        ("digits", -100000),
        ("knn-100k", -7),
    ]:
        arrays, text = graphs.prepare(name, setup.work, setup.data)
        graph = sparse.load_npz(arrays)
        seconds, _, _, theirs = peer(setup, arrays, preference)
        result, own = timed(
            partial(sparse_ap.cluster, graph, affinity="precomputed", preference=preference), 3
        )
        netsim, _ = graphs.netsim(graph, preference, result.assignment)
        r_seconds, r_mb, r_netsim = np.nan, np.nan, np.nan
        if shutil.which("Rscript"):
            output, _, r_mb = measured(
                "Rscript", HERE / "peer.R", text, preference, setup.work / "r.txt"
            )
            r_netsim, _ = graphs.netsim(
                graph, preference, np.loadtxt(setup.work / "r.txt", dtype=int) - 1
            )
            r_seconds = float(output)
        row(
            name,
            preference,
            seconds,
            r_seconds,
            r_mb,
            own,
            lead(netsim, theirs),
            lead(netsim, r_netsim),
        )


def kernel(setup: Setup) -> None:
    """The MATLAB preset per iteration, set-up included, and its use of memory bandwidth."""
    head("graph", "p", "iterations", "peer ns/edge", "ours ns/edge", "speed-up", "GB/s")
    for name in setup.chosen(["knn-1m"]):
        arrays, text = graphs.prepare(name, setup.work, setup.data)
        graph = sparse.load_npz(arrays)
        iterations = 300 if graph.nnz < 10_000_000 else 60
        rates = json.loads(measured(PROGRAMS / "kernel", text)[0])
        for rule, preference in [("median", np.median(graph.data)), ("min", graph.data.min())]:
            seconds, done, _, _ = peer(setup, arrays, preference, iterations)
            options = ["--preset", "matlab", "-p", rule, "--maxits", iterations]
            run = ours(setup, "cluster", text, *options)
            theirs, own = seconds / done, run["seconds"]["solve"] / run["iterations"]
            share = "{kernel_gb_per_s:.0f} of {stream_gb_per_s:.0f}".format(**rates)
            each = [1e9 * seconds / graph.nnz for seconds in (theirs, own)]
            row(name, rule, iterations, *each, theirs / own, share if rule == "min" else "")


def scale(setup: Setup) -> None:
    """From a text file to labels, as graphs grow."""
    head("graph", "p", "file to labels s", "read s", "bytes per edge", "serial share")
    for name in setup.chosen(["knn-2m", "knn-20m", "heavy-tailed-20m"]):
        _, text = graphs.prepare(name, setup.work, setup.data)
        for rule in ("auto", "median", "min"):
            words = ["cluster", text, "-p", rule]
            run = ours(setup, *words, repeats=1 if name == "knn-200m" else 3)
            share = serial_seconds(setup, *words) / ours(setup, *words, "--threads", 1)["wall"]
            size = 1e6 * run["mb"] / run["edges"]
            row(name, rule, run["wall"], run["seconds"]["read"], size, f"{share:.1%}")


def named_table(graph: sparse.csr_array) -> pa.Table:
    edges, names = graph.tocoo(), pa.array([f"protein_{i + 1}" for i in range(graph.shape[0])])
    ends = {"source": names.take(edges.row), "target": names.take(edges.col)}
    return pa.table(ends | {"similarity": edges.data})


def named_frames(table: pa.Table) -> Iterator[tuple[str, object]]:
    yield "pyarrow", table
    yield "polars", pl.from_arrow(table)
    for kind in ("string[pyarrow]", "category", "object"):
        yield f"pandas, {kind}", table.to_pandas().astype({"source": kind, "target": kind})


def formats(setup: Setup) -> None:
    """20M edges with integer ids, with names, stored, and from Python."""
    arrays, text = graphs.prepare("knn-20m", setup.work, setup.data)
    named, stored = setup.work / "named.txt", setup.work / "knn-20m.sap"
    if not named.exists():
        named.write_text(measured("awk", '{print "protein_" $1, "protein_" $2, $3}', text)[0])
    measured(PROGRAMS / "sparse-ap", "convert", text, stored)
    table = named_table(sparse.load_npz(arrays))
    files = {"integer ids": text, "names": named, ".sap": stored}
    for name, rows in [("Parquet", None), ("Parquet, one row group", len(table))]:
        files[f"names in {name}"] = path = setup.work / f"named-{rows or 'groups'}.parquet"
        parquet.write_table(table, path, row_group_size=rows)
    head("input", "read s", "solve s", "whole command s")
    for name, path in files.items():
        run = ours(setup, "cluster", path, repeats=3)
        row(name, run["seconds"]["read"], run["seconds"]["solve"], run["wall"])
    for name, frame in named_frames(table):
        reading = timed(partial(read, "cluster", frame, {}, None), 3)[1]
        row(f"names in {name}", reading, "", timed(partial(sparse_ap.cluster, frame))[1])
    estimator = sparse_ap.AffinityPropagation(affinity="precomputed")
    graph = sparse.load_npz(arrays).sorted_indices()
    row("Python `fit` on CSR", "", timed(partial(estimator.fit, graph), 3)[1], "")


def optimum(graph: sparse.csr_array, preference: float) -> float:
    """By integer programming, with a variable for each exemplar and each edge.

    If the solver runs out of time this is its bound, which can only make us look worse.
    """
    edges, points = graph.tocoo(), graph.shape[0]
    of_row, of_column = (
        sparse.csr_array(
            (np.ones(edges.nnz), (ends, np.arange(edges.nnz))), shape=(points, edges.nnz)
        )
        for ends in (edges.row, edges.col)
    )
    one_each = LinearConstraint(sparse.hstack([sparse.eye_array(points), of_row]), 1, 1)
    only_exemplars = LinearConstraint(
        sparse.hstack([-of_column.T, sparse.eye_array(edges.nnz)]), ub=0
    )
    costs = -np.r_[np.full(points, preference), edges.data]
    whole = np.arange(len(costs)) < points
    solved = milp(
        costs,
        constraints=[one_each, only_exemplars],
        integrality=whole,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0, "time_limit": 8},
    )
    return -float(solved.mip_dual_bound)


def quality(setup: Setup) -> None:
    """The distance from the optimum on small graphs, and the proven gap on large ones."""
    head("preference", "mean distance from the optimum", "worst")
    samples = [graphs.knn(np.random.default_rng(seed).random((300, 2)), 10) for seed in range(8)]
    for factor in (1, 2, 4, 8):
        gaps = []
        for graph in samples:
            preference = factor * np.median(graph.data)
            netsim = sparse_ap.cluster(graph, affinity="precomputed", preference=preference).netsim
            gaps.append(abs(netsim / optimum(graph, preference) - 1))
        row(f"{factor} x median", f"{np.mean(gaps):.4%}", f"{max(gaps):.4%}")
    head("graph", "proven gap at the median", "s")
    for name in ["knn-1m", "knn-2d-1m", "knn-64d-1m", "knn-3m"]:
        run = ours(
            setup,
            "cluster",
            graphs.prepare(name, setup.work, setup.data)[1],
            "-p",
            "median",
            "--certify",
        )
        row(name, f"{run['gap']:.3%}", run["seconds"]["solve"])
