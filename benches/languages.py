"""The R package and the MATLAB functions. They need `sparseap` installed, and Octave."""

from pathlib import Path

import numpy as np

import graphs
from harness import PROGRAMS, Setup, head, lead, measured, ours, row

HERE = Path(__file__).parent


def cells(*words: object) -> list[list[str]]:
    return [line.split("\t") for line in measured(*words)[0].splitlines()]


def r_package(setup: Setup) -> None:
    """`apcluster(s)` from both packages, and the solve alone as the command reports it."""
    head("input", "apcluster s", "ours s", "speed-up", "solve s", "call / solve", "netsim")
    for name in setup.chosen(["knn-1m", "full-3000"]):
        if name == "full-3000":
            matrix = graphs.full(graphs.blobs(3_000, 4, seed=9)).toarray()
            for_r, for_command = setup.work / f"{name}.bin", setup.work / f"{name}.npy"
            matrix.T.tofile(for_r)
            np.save(for_command, matrix)
        else:
            for_r = for_command = graphs.prepare(name, setup.work, setup.data)[1]
        [timings] = cells("Rscript", HERE / "package.R", "peer", for_r)
        theirs, own, their_netsim, netsim = map(float, timings)
        runs = [ours(setup, "cluster", for_command, "-p", "median") for _ in range(9)]
        solve = min(run["seconds"]["solve"] for run in runs)
        row(name, theirs, own, theirs / own, solve, own / solve, lead(netsim, their_netsim))


def r_features(setup: Setup) -> None:
    """Each input and question with no further option, on points and their 15-NN graphs."""
    head("call", "10,000 points, s", "100,000 points, s")
    timings = []
    for points in (10_000, 100_000):
        np.savetxt(setup.work / "points.csv", graphs.blobs(points, 5, seed=10), "%.6f", ",")
        timings.append(cells("Rscript", HERE / "package.R", "features", setup.work / "points.csv"))
    for (name, small), (_, large) in zip(*timings, strict=True):
        row(name, float(small), float(large))


def octave(setup: Setup) -> None:
    """Each function on triples, with the files that it writes and reads."""
    names = setup.chosen(["digits", "knn-1m"])
    head("call", *(f"{name}, s" for name in names))
    program = ["env", f"SPARSE_AP={PROGRAMS / 'sparse-ap'}", "octave", "--no-gui", "--quiet"]
    texts = [graphs.prepare(name, setup.work, setup.data)[1] for name in names]
    timings = [cells(*program, HERE / "toolbox.m", text) for text in texts]
    for lines in zip(*timings, strict=True):
        row(lines[0][0], *(float(seconds) for _, seconds in lines))
