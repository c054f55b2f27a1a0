"""What the benchmarks share: timing calls and commands, and printing tables."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
PROGRAMS = Path(__file__).parent.parent / "target" / "release"


@dataclass(frozen=True)
class Setup:
    work: Path
    """Where generated inputs are kept between runs."""
    data: Path
    """Public data sets. Rows that need a missing one are left out."""
    only: list[str]
    sets: list[Path]
    """Further folders of labelled graphs."""
    rows: list[Path]
    """Real embeddings, as .npy, or as .npz if they are sparse."""

    def chosen(self, names: Iterable[str]) -> list[str]:
        return self.only or list(names)


def timed(call: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """A result, and the shortest of the times that it took."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return result, min(seconds)


def measured(*words: object, repeats: int = 1) -> tuple[str, float, float]:
    """A command's output, its shortest time, and the peak megabytes of its largest process."""

    def run() -> subprocess.CompletedProcess[str]:
        line = ["/usr/bin/time", "-f", "\n%M", *map(str, words)]
        return subprocess.run(line, capture_output=True, text=True)

    done, seconds = timed(run, repeats)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout, seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def ours(setup: Setup, *words: object, repeats: int = 1, ranks: int = 0) -> dict[str, Any]:
    """The summary of a run that writes `out.tsv`, with its `wall` seconds and peak `mb`."""
    launcher = [os.environ.get("MPIRUN", "mpirun"), "-n", ranks, PROGRAMS / "sparse-ap-mpi"]
    program = launcher if ranks else [PROGRAMS / "sparse-ap"]
    outputs = ["-q", "-o", setup.work / "out.tsv", "--summary", setup.work / "summary.json"]
    _, wall, mb = measured(*program, *words, *outputs, repeats=repeats)
    return {**json.loads((setup.work / "summary.json").read_text()), "wall": wall, "mb": mb}


def serial_seconds(setup: Setup, *words: object) -> float:
    """For how long at most one of eight threads of a run has work. It needs Linux."""
    line = [PROGRAMS / "sparse-ap", *words, "--threads", 8, "-q", "-o", setup.work / "out.tsv"]
    child, serial, last = subprocess.Popen(list(map(str, line))), 0.0, time.perf_counter()
    while child.poll() is None:
        with suppress(OSError):
            tasks = Path(f"/proc/{child.pid}/task").glob("*/stat")
            running = sum(task.read_text().rpartition(")")[2].split()[0] == "R" for task in tasks)
            now = time.perf_counter()
            serial, last = serial + (now - last) * (running < 2), now
        time.sleep(0.0005)
    return serial


def head(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: object) -> None:
    """A row of a Markdown table, with numbers in about three digits."""

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
        return str(cell)

    print("|", " | ".join(map(text, cells)), "|", flush=True)


def lead(netsim: float, other: float) -> str:
    """By how much a net similarity exceeds another."""
    return f"{round(100 * (netsim - other) / abs(other), 9) + 0:+.3f}%"
