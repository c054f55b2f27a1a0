"""Near-duplicates by cosine among the embeddings of `--rows`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import Setup, head, ours, row, timed

Rows = NDArray[np.float32]
THRESHOLDS, USUAL = (0.99, 0.95, 0.9, 0.8), 0.95
# Beyond so many rows, the quadratic search and semhash take several minutes.
MOST_SLOW_ROWS = 250_000
PEER_RECALL, NEAR_COPIES, NEW_SHARE = 0.99, 100_000, 0.05


def covered(setup: Setup, path: Path, within: float, *flags: object, **more: int) -> dict[str, Any]:
    options = "--points", "--metric", "cosine", "--within", within, *flags
    return ours(setup, "cluster", path, *options, **more)


def unit_rows(path: Path) -> Rows:
    X: Rows = np.load(path).astype(np.float32, copy=False)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return X


def distinct_rows(path: Path) -> Rows:
    """Copies would flood a range search, so the peer is spared them."""
    X = unit_rows(path)
    keys = X @ np.random.default_rng(0).random(X.shape[1], np.float32)
    return X[np.sort(np.unique(keys + 1j * X[:, 0], return_index=True)[1])]


def cells_of(X: Rows, cells: int) -> Any:
    import faiss

    index = faiss.index_factory(X.shape[1], f"IVF{cells},Flat", faiss.METRIC_INNER_PRODUCT)
    index.train(X[: 40 * cells])
    index.add(X)
    return index


def probes_for(X: Rows, cells: int) -> int:
    """The fewest probes with which a sample finds its share of the close pairs."""
    index, sample = cells_of(X, cells), X[:: len(X) // 4000]
    parts = np.array_split(sample, 40)
    wanted = sum(np.sum(part @ X.T > USUAL) for part in parts) - len(sample)
    while len(index.range_search(sample, USUAL)[1]) - len(sample) < PEER_RECALL * wanted:
        index.nprobe += 1
    return int(index.nprobe)


def by_faiss(path: Path, cells: int, probes: int) -> int:
    """How many rows are left when each one that is kept removes its neighbours."""
    X = distinct_rows(path)
    index, is_removed, kept = cells_of(X, cells), np.zeros(len(X), bool), 0
    index.nprobe = probes
    starts, _, neighbours = index.range_search(X, USUAL)
    for i in range(len(X)):
        if not is_removed[i]:
            is_removed[neighbours[starts[i] : starts[i + 1]]], kept = True, kept + 1
    return kept


def by_semhash(path: Path) -> int:
    from semhash import SemHash

    X = distinct_rows(path)
    index = SemHash.from_embeddings(X, [*map(str, range(len(X)))], model=None)
    return len(index.self_deduplicate(USUAL).selected)


def duplicates(setup: Setup) -> None:
    """The default search beside `--exact`, from file to file."""
    head("rows", "within", "s", "MB", "exemplars", "`recall`", "exact, s", "more than exact")
    for path in setup.rows:
        for within in THRESHOLDS:
            run, exact = covered(setup, path, within), ["", ""]
            if run["points"] <= MOST_SLOW_ROWS and "recall" in run:
                other = covered(setup, path, within, "--exact")
                exact = [other["wall"], f"{run['clusters'] / other['clusters'] - 1:+.3%}"]
            found = f"{run['clusters']:,}", f"{run.get('recall', 1):.6f}"
            row(path.stem, within, run["wall"], run["mb"], *found, *exact)


def duplicate_peers(setup: Setup) -> None:
    """At 0.95, beside faiss with a greedy pass, at its best number of cells, and semhash."""
    head("rows", "ours, s", "faiss, s", "it keeps", "semhash, s", "it keeps")
    for path in setup.rows:
        run, X = covered(setup, path, USUAL, repeats=3), distinct_rows(path)
        counts = [int(share * len(X) ** 0.5) for share in (1, 2, 4)]
        tries = [timed(partial(by_faiss, path, cells, probes_for(X, cells))) for cells in counts]
        peers = [min(tries, key=lambda tried: tried[1])]
        peers += [timed(partial(by_semhash, path))] if len(X) <= MOST_SLOW_ROWS else []
        cells = [(seconds, f"{kept / run['clusters'] - 1:+.1%}") for kept, seconds in peers]
        row(path.stem, run["wall"], *(cell for pair in cells for cell in pair))


def collections(setup: Setup) -> None:
    """At 0.95: a tenth of the rows, 100,000 near-copies among them, and an update by 5%."""
    head("rows", "s", "a tenth, s", "with a clump, s", "update, s", "stay", "more than afresh")
    other, earlier = setup.work / "rows.npy", setup.work / "earlier.tsv"
    for path in setup.rows:
        X, rng, best_of = unit_rows(path), np.random.default_rng(0), {"repeats": 3}
        whole = covered(setup, path, USUAL, **best_of)
        np.save(other, X[: len(X) // 10])
        tenth = covered(setup, other, USUAL, **best_of)
        noise = rng.standard_normal((NEAR_COPIES, X.shape[1]), np.float32)
        np.save(other, rng.permutation(np.vstack([X, X[0] + 0.14 * noise / X.shape[1] ** 0.5])))
        clump = covered(setup, other, USUAL, **best_of)
        old = int(len(X) / (1 + NEW_SHARE))
        np.save(other, X[:old])
        covered(setup, other, USUAL)
        (setup.work / "out.tsv").rename(earlier)
        update = covered(setup, path, USUAL, "--keep", earlier, **best_of)
        tables = earlier, setup.work / "out.tsv"
        before, after = (np.genfromtxt(table, names=True)["cluster"][:old] for table in tables)
        shares = np.mean(before == after), update["clusters"] / whole["clusters"] - 1
        seconds = (run["wall"] for run in (whole, tenth, clump, update))
        row(path.stem, *seconds, *(f"{share:.2%}" for share in shares))
