"""MPI: two ranks beside two threads, and what the busiest of many ranks has to do."""

import graphs
from harness import Setup, head, lead, ours, row


def two_ranks(setup: Setup) -> None:
    """Two ranks of one thread beside one process of two, from text to text."""
    head("graph", "p", "one process s", "two ranks s", "ratio", "netsim", "MB", "MB of a rank")
    for name in setup.chosen(["knn-20m"]):
        _, text = graphs.prepare(name, setup.work, setup.data)
        for rule in ("auto", "median"):
            words = ["cluster", text, "-p", rule, "--threads"]
            alone = ours(setup, *words, 2, repeats=3)
            run = ours(setup, *words, 1, repeats=3, ranks=2)
            times = [alone["wall"], run["wall"], run["wall"] / alone["wall"]]
            row(name, rule, *times, lead(run["netsim"], alone["netsim"]), alone["mb"], run["mb"])


def many_ranks(setup: Setup) -> None:
    """Counts, which need no core for each rank. A single rank stands for one process's visits."""
    sent = ["MB sent in reading", "in solving", "exchanges"]
    head("graph", "ranks", "edge visits, millions", "MB", "ghosts", *sent, "netsim")
    for name in setup.chosen(["knn-20m", "heavy-tailed-20m"]):
        _, text = graphs.prepare(name, setup.work, setup.data)
        words = ["cluster", text, "--threads", 1]
        alone, visits = ours(setup, *words), ours(setup, *words, ranks=1)["busiest_rank"]
        visits = visits["edge_visits"]
        row(name, "one process", visits / 1e6, alone["mb"], *[""] * 5)
        for count in (4, 16):
            run = ours(setup, *words, ranks=count)
            busiest = run["busiest_rank"]
            row(
                name,
                count,
                f"{busiest['edge_visits'] / 1e6:.0f} ({busiest['edge_visits'] / visits:.1%})",
                f"{run['mb']:.0f} ({run['mb'] / alone['mb']:.0%})",
                f"{busiest['ghosts']:,}",
                busiest["bytes_sent_reading"] / 1e6,
                busiest["bytes_sent_solving"] / 1e6,
                f"{busiest['exchanges']:,}",
                lead(run["netsim"], alone["netsim"]),
            )
