"""Representatives of the fingerprints in an FPS file, beside FPSim2's search for their pairs."""

import argparse
from functools import partial
from pathlib import Path

import tables
from FPSim2 import FPSim2Engine
from FPSim2.io.backends.pytables import create_db_file, sort_db_file
from FPSim2.io.chem import process_fp
from rdkit import DataStructs

from harness import Setup, head, ours, row, timed


def peer_of(path: Path, work: Path) -> FPSim2Engine:
    """FPSim2 with these fingerprints in memory. It builds a database only from molecules, so
    that of one molecule gets its rows replaced."""
    lines = [line.split()[0] for line in path.read_text().splitlines() if line[0] != "#"]
    prints, database = [*map(DataStructs.CreateFromFPSText, lines)], str(work / "prints.h5")
    create_db_file([["C", 0]], database, "smiles", "Morgan", {"fpSize": len(prints[0])})
    with tables.open_file(database, "a") as file:
        file.root.fps.append([process_fp(bits, number) for number, bits in enumerate(prints)])
        file.root.fps.remove_row(0)
    sort_db_file(database)
    return FPSim2Engine(database)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path, help="fingerprints in the FPS format")
parser.add_argument("--within", nargs="+", type=float, default=[0.95, 0.8, 0.6, 0.4])
parser.add_argument("--work", type=Path, default=Path("target/bench"), help="where files are kept")
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
setup, peer = Setup(arguments.work, Path(), [], [], []), peer_of(arguments.file, arguments.work)
head("Tanimoto", "pairs", "FPSim2's search s", "ours, file to result s", "ratio", "MB", "exemplars")
for within in arguments.within:
    # FPSim2 crashed in each long search on several threads, so both sides get one.
    pairs, seconds = timed(partial(peer.symmetric_distance_matrix, within, n_workers=1))
    run = ours(setup, "cluster", arguments.file, "--within", within, "--threads", 1)
    times = seconds, run["wall"], seconds / run["wall"]
    row(within, f"{pairs.nnz // 2:,}", *times, run["mb"], f"{run['clusters']:,}")
