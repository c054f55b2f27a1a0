"""Runs benchmarks beside their peers, and prints their tables in Markdown."""

import argparse
from pathlib import Path

import against
import choosing
import covers
import duplicates
import features
import groups
import languages
import location
import metacells
import most
import paths
import points
import ranks
import reading
import report
import sense
import shapes
import sizes
import solver
from harness import Setup

# Those behind docs/benchmarks.md.
PUBLISHED = [
    *(solver.kernel, languages.r_package, solver.headline, solver.scale, points.all_pairs),
    *(choosing.medoids, sizes.sizes, paths.paths, location.location, sizes.capacities),
    *(covers.representatives, points.sparse_features, duplicates.duplicate_peers),
    *(groups.networks, groups.labelled, groups.cells, groups.families, groups.communities),
    *(features.features, sense.sense, ranks.two_ranks, ranks.many_ranks, location.cliffs),
]
FURTHER = [
    *(solver.small, solver.quality, solver.formats, reading.reading, shapes.shapes),
    *(covers.hard, most.most, sizes.million_sizes, choosing.repeated, paths.long_paths),
    *(duplicates.duplicates, duplicates.collections, against.against),
    *(points.uneven, points.growth, points.million, points.neighbours),
    *(groups.further, metacells.metacells, metacells.million_cells),
    *(report.report, languages.r_features, languages.octave),
]

by_name = {benchmark.__name__: benchmark for benchmark in PUBLISHED + FURTHER}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "names",
    nargs="*",
    default=[benchmark.__name__ for benchmark in PUBLISHED],
    help=f"by default those of the manual: {', '.join(by_name)}",
)
parser.add_argument("--work", type=Path, default=Path("target/bench"), help="where inputs are kept")
parser.add_argument("--data", type=Path, default=Path("data"), help="public data sets")
parser.add_argument("--only", nargs="+", default=[], help="the graphs or shapes to use")
parser.add_argument("--sets", nargs="+", type=Path, default=[], help="folders of labelled graphs")
parser.add_argument("--rows", nargs="+", type=Path, default=[], help="embeddings, as .npy or .npz")
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
setup = Setup(arguments.work, arguments.data, arguments.only, arguments.sets, arguments.rows)
for name in arguments.names:
    print(f"\n## {name}\n\n{by_name[name].__doc__}")
    try:
        by_name[name](setup)
    except FileNotFoundError as error:
        print(f"\nThe rest is left out: {error}")
