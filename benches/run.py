"""Runs benchmarks beside their peers, and prints Markdown tables."""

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

BENCHMARKS = [
    *(
        solver.headline,
        solver.small,
        solver.kernel,
        solver.quality,
        solver.scale,
        solver.formats,
    ),
    *(location.location, location.cliffs, most.most),
    *(sizes.sizes, sizes.capacities, sizes.million_sizes),
    *(covers.hard, covers.representatives),
    *(duplicates.duplicates, duplicates.duplicate_peers, duplicates.collections, against.against),
    *(features.features, reading.reading, sense.sense),
    *(ranks.two_ranks, ranks.many_ranks),
    report.report,
    *(points.all_pairs, points.uneven, points.growth, points.million),
    *(points.neighbours, points.sparse_features),
    *(choosing.medoids, choosing.repeated, shapes.shapes),
    *(groups.networks, groups.labelled, groups.further, groups.cells, groups.families),
    *(groups.communities, metacells.metacells, metacells.million_cells),
    *(paths.paths, paths.long_paths),
    *(languages.r_package, languages.r_features, languages.octave),
]

by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "names", nargs="*", default=["headline", "small", "kernel"], help=", ".join(by_name)
)
parser.add_argument("--work", type=Path, default=Path("target/bench"), help="where inputs are kept")
parser.add_argument("--data", type=Path, default=Path("data"), help="public data sets")
parser.add_argument("--only", nargs="+", default=[], help="the graphs or shapes to use")
parser.add_argument("--sets", nargs="+", type=Path, default=[], help="folders of labelled graphs")
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
for name in arguments.names:
    print(f"\n{name}: {by_name[name].__doc__}")
    by_name[name](Setup(arguments.work, arguments.data, arguments.only, arguments.sets))
