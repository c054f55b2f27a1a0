"""`assign --against` beside faiss's exact index."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import Setup, head, ours, row, timed

LARGE, SMALL, THRESHOLD = 200_000, 10_000, 0.95


def by_faiss(new: Path, table: Path) -> NDArray[np.float32]:
    """Each new row's best cosine. A range search would do the same product."""
    import faiss

    queries, rows = np.load(new), np.load(table)
    faiss.normalize_L2(queries)
    faiss.normalize_L2(rows)
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    return np.ravel(index.search(queries, 1)[0])


def against(setup: Setup) -> None:
    """The best row of a table by cosine, from the files of `--rows`."""
    head("embeddings", "new x table", "within", "ours, s", "MB", "faiss, s", "speed-up", "differ")
    large, small = setup.work / "large.npy", setup.work / "small.npy"
    for path in setup.rows:
        X = np.load(path, mmap_mode="r")[: 2 * LARGE].astype(np.float32)
        X = X[X.any(axis=1)]
        np.save(small, X[:SMALL])
        np.save(large, X[SMALL:][:LARGE])
        for new, table in ((large, small), (small, large)):
            best, seconds = timed(partial(by_faiss, new, table))
            for flags in ([], ["--within", THRESHOLD]):
                run = ours(setup, "assign", new, "--against", table, "--metric", "cosine", *flags)
                found = np.genfromtxt(setup.work / "out.tsv", delimiter="\t", skip_header=1)[:, 3]
                # faiss works in single precision, so it may be this far off.
                is_same = np.where(
                    np.isnan(found), best < THRESHOLD + 1e-5, abs(found - best) < 1e-5
                )
                shape = f"{run['points']:,} x {run['clusters']:,}"
                times = run["wall"], run["mb"], seconds, seconds / run["wall"]
                row(path.stem, shape, THRESHOLD if flags else "", *times, np.sum(~is_same))
