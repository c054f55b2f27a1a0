"""The `sparse-ap` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # Python's own handler would hold Ctrl-C back until the command ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["sparse-ap", *sys.argv[1:]])
